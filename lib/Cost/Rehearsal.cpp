//===- Rehearsal.cpp - The cycles of a timetable --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Plays the events as the back end will schedule their code: in order, each in
// the first cycles that have its operands and room for its instructions. That
// shows what totals cannot: a latency that nothing hides, or a stretch of the
// trip that needs only one kind of slot.
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/Rehearsal.h"
#include "tile/Cost/Tuning.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <deque>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

namespace {
/// The slots that are taken, in spans of a few cycles.
class Slots {
public:
  /// Takes slots from \p Start on, and returns when it has all it needs.
  double take(const IssueRates::Cycles &Needed, double Start);

private:
  static constexpr double Span = 16;

  SmallVector<IssueRates::Cycles, 0> Taken;
};

class Rehearsal {
public:
  explicit Rehearsal(const Timetable &Table);

  /// Plays the events that have a chunk in that trip.
  void playTrip(int64_t Trip, int64_t Chunks);
  /// Code after a branch waits for all that is before it.
  double endBlock() { return Floor = End += Tuning::TripOverhead; }

private:
  /// What the events of one task, and of one kind, have in common.
  struct Series {
    IssueRates::Cycles Needed = {};
    double Instructions = 0, Gap = 0;
    /// When the latest of them had its slots.
    double Latest = 0;
  };

  SmallVector<int64_t, 16> getStrips(const Event &Now) const;
  double &getTime(unsigned Task, bool OfPushes, int64_t Chunk, int64_t Strip);
  double findOperands(const Event &Now, int64_t Chunk,
                      ArrayRef<int64_t> Strips);
  double findUnit(const Event &Now, int64_t Chunk);
  void useUnit(const Event &Now, int64_t Chunk, double Start, double Finish);
  double &getPlace(const Event &Now, int64_t Chunk);
  void play(const Event &Now, int64_t Chunk);

  const Timetable &Table;
  ArrayRef<Task> Tasks;
  int64_t NumStrips;
  Slots Room;
  /// For each task, its pushes and then its other events.
  SmallVector<std::array<Series, 2>, 0> Kinds;
  /// When each task has pushed and has finished the strips under way.
  SmallVector<double, 0> Times;
  /// When each place in a matrix unit has its result, or is free again.
  SmallVector<double, 0> Places;
  /// The instructions and the start of the events that can be overtaken.
  std::deque<std::pair<double, double>> Recent;
  double RecentInstructions = 0;
  double Floor = 0, End = 0, UnitsFree = 0, LastLatch = 0, LastPop = 0;
};
} // namespace

double Slots::take(const IssueRates::Cycles &Needed, double Start) {
  constexpr double Room = Span * Tuning::FilledSlots;
  double Left = 1, Longest = std::ranges::max(Needed);
  for (auto Index = size_t(Start / Span);; ++Index) {
    if (Index >= Taken.size())
      Taken.resize(Index + 1, {});
    double Begin = std::max(Start, double(Index) * Span);
    double Time = (double(Index + 1) - Begin / Span) * Room, Share = Left;
    for (auto [Own, Others] : zip(Needed, Taken[Index]))
      if (Own > 0)
        Share = std::min(Share, std::clamp(Room - Others, 0.0, Time) / Own);
    for (auto [Own, Others] : zip(Needed, Taken[Index]))
      Others += Share * Own;
    if (Share == Left)
      return Begin + Share * Longest;
    Left -= Share;
  }
}

Rehearsal::Rehearsal(const Timetable &Table)
    : Table(Table), Tasks(Table.getTasks()),
      NumStrips(divideCeilSigned(Table.getPitch() * Table.getMatrices(),
                                 RegisterHeight)),
      Kinds(Tasks.size()),
      Times(2 * Tasks.size() * (Table.getMaxLag() + 1) * NumStrips),
      Places(Table.getMachine().MatrixCapacity) {
  for (auto [Number, Both] : enumerate(Kinds))
    for (auto [IsResult, Own] : enumerate(Both)) {
      Effort Work = Table.countEvent(Number, /*OfPushes=*/!IsResult);
      Own.Needed = Table.getMachine().Rates.split(Work);
      Own.Instructions = Work.getInstructions();
      Own.Gap = Tuning::EventGap / (Work.Transcendental > 0 ? 1.0 : 2.0);
    }
}

SmallVector<int64_t, 16> Rehearsal::getStrips(const Event &Now) const {
  SmallVector<int64_t, 16> Strips;
  auto Add = [&](int64_t Row) {
    // A product's rows may be padded.
    if (int64_t Strip = Row / RegisterHeight;
        Strip < NumStrips && !is_contained(Strips, Strip))
      for (int64_t Count = Tasks[Now.Task].Granule / RegisterHeight;
           Count > 0 && Strip < NumStrips; --Count)
        Strips.push_back(Strip++);
  };
  const MatrixPlan &Plan = Table.getPlan(Now.Task);
  if (Now.Kind == Event::Run)
    Add(Now.Row);
  else
    for (const MatrixJob &Job : Plan.getJobs(Now.Pass))
      Add(Job.Group * Plan.getSpan() + Now.Row);
  return Strips;
}

double &Rehearsal::getTime(unsigned Task, bool OfPushes, int64_t Chunk,
                           int64_t Strip) {
  int64_t Chunks = Table.getMaxLag() + 1;
  return Times[((2 * Task + OfPushes) * Chunks + Chunk % Chunks) * NumStrips +
               Strip];
}

double Rehearsal::findOperands(const Event &Now, int64_t Chunk,
                               ArrayRef<int64_t> Strips) {
  double Ready = 0;
  for (auto [Earlier, OnlyPushes, AtPops] : Tasks[Now.Task].Needs)
    if (!AtPops || Now.Kind == Event::Pop)
      for (int64_t Strip : Strips)
        Ready = std::max(Ready, getTime(Earlier, OnlyPushes, Chunk, Strip));
  return Ready;
}

double &Rehearsal::getPlace(const Event &Now, int64_t Chunk) {
  return Places[(Chunk * Table.getStripsPerTrip() + Now.Strip) %
                std::ssize(Places)];
}

double Rehearsal::findUnit(const Event &Now, int64_t Chunk) {
  if (Now.Kind == Event::Run)
    return 0;
  if (Now.Kind == Event::Pop)
    return std::max(LastPop, getPlace(Now, Chunk));
  // Weights are staged from one latch to the next, and are seldom quite on
  // time.
  double Staged = 0;
  if (Now.Row == 0 && !(Table.doWeightsStay() && Chunk > 0))
    Staged = LastLatch + double(Tasks[Now.Task].Product->CyclesToStage) *
                             Tuning::LateStaging;
  return std::max(UnitsFree, Staged);
}

void Rehearsal::useUnit(const Event &Now, int64_t Chunk, double Start,
                        double Finish) {
  if (Now.Kind == Event::Pop)
    LastPop = Start;
  if (Now.Kind != Event::Push)
    return;
  const Task &Own = Tasks[Now.Task];
  if (Now.Row == 0)
    LastLatch = Start;
  int64_t Cycles =
      Own.Granule / Own.Product->RowsPerPush * Own.Product->CyclesPerPush;
  UnitsFree = std::max(Start + double(Cycles), Finish);
  getPlace(Now, Chunk) = UnitsFree + double(Table.getMachine().MatrixLatency);
}

void Rehearsal::play(const Event &Now, int64_t Chunk) {
  bool IsPush = Now.Kind == Event::Push;
  Series &Own = Kinds[Now.Task][!IsPush];
  SmallVector<int64_t, 16> Strips = getStrips(Now);
  // Operands can wait in registers for a busy unit.
  double Unit = findUnit(Now, Chunk);
  double Start = std::max({Floor, Own.Latest, findOperands(Now, Chunk, Strips),
                           Unit - (IsPush ? Tuning::EventGap : 0)});
  Own.Latest = Room.take(Own.Needed, Start);
  useUnit(Now, Chunk, std::max(Start, Unit), Own.Latest);
  double Done = Own.Latest;
  if (!IsPush)
    Done += Own.Gap + double(Tasks[Now.Task].Latency);
  for (int64_t Strip : Strips)
    getTime(Now.Task, IsPush, Chunk, Strip) = Done;
  End = std::max(End, Done);

  Recent.emplace_back(Own.Instructions, Start);
  for (RecentInstructions += Own.Instructions;
       RecentInstructions > Tuning::SchedulingWindow; Recent.pop_front()) {
    RecentInstructions -= Recent.front().first;
    Floor = std::max(Floor, Recent.front().second);
  }
}

void Rehearsal::playTrip(int64_t Trip, int64_t Chunks) {
  for (const Event &Now : Table.getEvents())
    if (Trip >= Now.Lag && Trip - Now.Lag < Chunks)
      play(Now, Trip - Now.Lag);
}

double nest::rehearse(const Timetable &Table, ArrayRef<int64_t> Legs) {
  // Two trips stand for those of a loop. Fewer are not rolled.
  int64_t First = std::max<int64_t>(Table.getMaxLag(), 1), Total = 0;
  for (int64_t Chunks : Legs)
    Total += std::min(Chunks, First + 2);
  Rehearsal Play(Table);
  int64_t Trip = 0;
  auto PlayTrips = [&](int64_t Count) {
    for (; Count > 0; --Count)
      Play.playTrip(Trip++, Total);
  };
  double Skipped = 0;
  for (int64_t Chunks : Legs) {
    if (Chunks < First + 2) {
      PlayTrips(Chunks);
      continue;
    }
    std::array<double, 3> Ends;
    for (auto [End, Count] : zip(Ends, std::array<int64_t, 3>{First, 1, 1})) {
      PlayTrips(Count);
      End = Play.endBlock();
    }
    Skipped += (Ends[2] - Ends[1]) * double(Chunks - First - 2);
  }
  PlayTrips(Table.getMaxLag());
  return Play.endBlock() + Skipped;
}
