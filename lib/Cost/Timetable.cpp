//===- Timetable.cpp - Software pipelines over rows -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/Timetable.h"
#include "tile/Cost/Tuning.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <tuple>

using namespace llvm;
using namespace tile::nest;

/// About a third of the estimated instructions need a slot of the vector ALU.
static int64_t getCyclesToIssue(int64_t Cost, const PipelineMachine &Machine) {
  return divideCeilSigned(Cost, 3 * Machine.VectorSlots);
}

int64_t tile::nest::estimatePlainCycles(const Task &Plain,
                                        const PipelineMachine &Machine,
                                        const Workload &Work) {
  int64_t Strips = Work.Repeats * divideCeilSigned(Work.Rows, RegisterHeight);
  return Strips * getCyclesToIssue(Plain.CostPerStrip, Machine) +
         Plain.Latency + Tuning::TripOverhead;
}

Timetable::Timetable(ArrayRef<Task> Tasks, const PipelineMachine &Machine,
                     int64_t Rows, bool WeightsMayStay)
    : Rows(Rows), Plans(Tasks.size()) {
  WeightsMayStay &=
      count_if(Tasks, [](const Task &T) { return T.Product.has_value(); }) == 1;
  for (auto [Next, Plan] : zip_equal(Tasks, Plans)) {
    Cost += Next.CostPerStrip * divideCeilSigned(Rows, RegisterHeight);
    if (!Next.Product)
      continue;
    Plan = MatrixPlan::choose(*Next.Product, Rows, Next.Granule,
                              Machine.MatrixUnits, WeightsMayStay);
    WeightsStay = WeightsMayStay && Plan.getNumPasses() == 1;
    if (!WeightsStay)
      Cost += Plan.getNumJobs() * Next.Product->CostToStage;
  }
  placePasses(Tasks);
  int64_t Issue = getCyclesToIssue(Cost, Machine);
  // Without a product, the vector ALUs set the pace.
  if (Period == 0)
    Period = Issue;
  Stall = std::max(Stall, Issue - Period);
  placeTasks(Tasks, Machine);
  if (Tasks.size() > 1)
    Overlapped = std::min(Issue, Period);
}

/// Later products come first in a trip. They lag most, so the weights that the
/// loop's last trip stages for its successor are of use while it drains.
void Timetable::placePasses(ArrayRef<Task> Tasks) {
  SmallVector<std::pair<unsigned, int64_t>> Passes;
  for (unsigned Number : reverse(seq<unsigned>(Tasks.size())))
    for (int64_t Pass :
         seq(Tasks[Number].Product ? Plans[Number].getNumPasses() : 0))
      Passes.emplace_back(Number, Pass);

  for (auto [Index, Current] : enumerate(Passes)) {
    auto [Number, Pass] = Current;
    const MatrixPlan &Plan = Plans[Number];
    const Task &Next = Tasks[Passes[(Index + 1) % Passes.size()].first];
    int64_t Cycles = std::max(Plan.getCyclesToPush(),
                              WeightsStay ? 0 : Next.Product->CyclesToStage);
    for (int64_t Row = 0; Row < Plan.getSpan(); Row += Tasks[Number].Granule)
      Events.push_back({Event::Push, Number, Pass, Row,
                        Period + Cycles * Row / Plan.getSpan(), 0,
                        StripsPerTrip + Row / RegisterHeight});
    Period += Cycles;
    // Weights that have no cycle to spare are often late.
    if (!WeightsStay)
      Stall +=
          std::max<int64_t>(Next.Product->CyclesToStage * 5 / 4 - Cycles, 0);
    StripsPerTrip += Plan.getSpan() / RegisterHeight;
  }
}

/// The cycles from a push to its pop. They are the same for all, so results
/// leave in order.
int64_t Timetable::choosePopDelay(ArrayRef<Task> Tasks,
                                  const PipelineMachine &Machine) const {
  int64_t Longest = 0;
  for (const Task &Next : Tasks)
    if (Next.Product)
      Longest = std::max(Longest, Next.Granule / Next.Product->RowsPerPush *
                                      Next.Product->CyclesPerPush);
  int64_t Delay = Machine.MatrixLatency + 2 * Longest;

  // A result must be popped before the push that would overfill its unit.
  int64_t Count = std::ssize(Events);
  for (int64_t First : seq(Count)) {
    int64_t Strips = 0;
    for (int64_t Later = First;; ++Later) {
      const Event &Push = Events[Later % Count];
      int64_t Distance =
          Push.Cycle + Later / Count * Period - Events[First].Cycle;
      Strips += Tasks[Push.Task].Granule / RegisterHeight;
      if (Strips > Machine.MatrixCapacity)
        Delay = std::min(Delay, Distance - 1);
      if (Distance > Delay)
        break;
    }
  }
  return Delay;
}

/// The cycle from which each strip of a chunk is ready.
class Timetable::Readiness {
public:
  explicit Readiness(int64_t Rows)
      : Cycles(divideCeilSigned(Rows, RegisterHeight), 0) {}

  int64_t get(int64_t Row, int64_t Count) const {
    int64_t Latest = 0;
    for (int64_t Strip : getStrips(Row, Count))
      Latest = std::max(Latest, Cycles[Strip]);
    return Latest;
  }
  void delay(int64_t Row, int64_t Count, int64_t Cycle) {
    for (int64_t Strip : getStrips(Row, Count))
      Cycles[Strip] = std::max(Cycles[Strip], Cycle);
  }
  void delay(const Readiness &Other, int64_t Offset) {
    for (auto [Mine, Theirs] : zip_equal(Cycles, Other.Cycles))
      Mine = std::max(Mine, Theirs + Offset);
  }

private:
  iota_range<int64_t> getStrips(int64_t Row, int64_t Count) const {
    int64_t End =
        std::min<int64_t>((Row + Count) / RegisterHeight, std::ssize(Cycles));
    return seq(std::min(Row / RegisterHeight, End), End);
  }

  SmallVector<int64_t, 32> Cycles;
};

void Timetable::placeRuns(const Task &Plain, unsigned Number, Readiness &Ready,
                          const PipelineMachine &Machine) {
  // Leaving half of the slots to others keeps the matrix units fed.
  int64_t Step = std::min(Period * Plain.Granule / Rows,
                          Plain.CostPerStrip * Plain.Granule / RegisterHeight /
                              std::max<int64_t>(Machine.VectorSlots / 2, 1));
  int64_t Latency = Plain.Latency;
  if (Latency > 0)
    Stall = std::max(Stall, Latency + Step * Rows / Plain.Granule / 2 - Period);
  if (Latency >= Period)
    Latency = 0;
  else if (Latency > 0)
    Step = std::min(Step, (Period - Latency) * Plain.Granule / Rows);

  for (int64_t Row = 0, Cycle = 0; Row < Rows;
       Row += Plain.Granule, Cycle += Step) {
    Cycle = std::max(Cycle, Ready.get(Row, Plain.Granule));
    // What has been started does not survive the end of a trip.
    if (Cycle % Period + Latency >= Period)
      Cycle += Period - Cycle % Period;
    if (Latency > 0)
      Events.push_back({Event::Start, Number, 0, Row, Cycle});
    Events.push_back({Event::Run, Number, 0, Row, Cycle + Latency});
    Ready.delay(Row, Plain.Granule, Cycle + Latency + 1);
  }
}

/// Puts off all of a product's pushes by whole trips until they are ready.
void Timetable::placeProduct(ArrayRef<Event> Pushes, int64_t Granule,
                             int64_t PopDelay, Readiness &Ready) {
  const MatrixPlan &Plan = Plans[Pushes.front().Task];
  int64_t Trips = 0;
  for (const Event &Push : Pushes)
    for (const MatrixJob &Job : Plan.getJobs(Push.Pass)) {
      int64_t Cycle = Ready.get(Job.Group * Plan.getSpan() + Push.Row, Granule);
      Trips = std::max(Trips, divideCeilSigned(Cycle - Push.Cycle, Period));
    }

  for (Event Push : Pushes) {
    Push.Cycle += Trips * Period;
    Push.Strip += Trips * StripsPerTrip;
    Event Pop = Push;
    Pop.Kind = Event::Pop;
    Pop.Cycle += PopDelay;
    Events.append({Push, Pop});
    for (const MatrixJob &Job : Plan.getJobs(Push.Pass))
      Ready.delay(Job.Group * Plan.getSpan() + Push.Row, Granule,
                  Pop.Cycle + 1);
  }
}

void Timetable::placeTasks(ArrayRef<Task> Tasks,
                           const PipelineMachine &Machine) {
  int64_t PopDelay = choosePopDelay(Tasks, Machine);
  // Numbers that are the same in every trip take no scalar arithmetic.
  if (StripsPerTrip % Machine.MatrixCapacity == 0 ||
      (StripsPerTrip < Machine.MatrixCapacity && PopDelay < Period))
    StripsPerTrip = 0;
  SmallVector<Event, 0> Pushes = std::exchange(Events, {});
  ArrayRef<Event> Unplaced = Pushes;
  SmallVector<Readiness, 0> Results;
  for (auto [Number, Next] : enumerate(Tasks)) {
    Readiness Ready(Rows);
    for (auto [Earlier, OnlyPushes] : Next.Needs)
      Ready.delay(Results[Earlier], OnlyPushes ? -PopDelay : 0);
    if (Next.Product) {
      const MatrixPlan &Plan = Plans[Number];
      size_t Count = Plan.getNumPasses() * Plan.getSpan() / Next.Granule;
      placeProduct(Unplaced.take_back(Count), Next.Granule, PopDelay, Ready);
      Unplaced = Unplaced.drop_back(Count);
    } else {
      placeRuns(Next, Number, Ready, Machine);
    }
    Results.push_back(std::move(Ready));
  }

  for (Event &Next : Events) {
    Next.Lag = Next.Cycle / Period;
    Next.Cycle %= Period;
    MaxLag = std::max(MaxLag, Next.Lag);
  }
  sort(Events, [](const Event &First, const Event &Second) {
    return std::tie(First.Cycle, First.Kind, First.Task, First.Row) <
           std::tie(Second.Cycle, Second.Kind, Second.Task, Second.Row);
  });
}

int64_t Timetable::estimateCode(const Workload &Work) const {
  int64_t Chunks = Work.Repeats * divideCeilSigned(Work.Rows, Rows);
  int64_t Copies = MaxLag + 1;
  if (Work.Rows % Rows != 0)
    Copies += Work.Repeats > 1 ? Copies : 1;
  return Cost * std::min(Chunks, Copies);
}

bool Timetable::isAffordable(const Workload &Work) const {
  return Cost <= Tuning::MaxTripCost &&
         estimateCode(Work) <= Tuning::MaxPipelineCost;
}

int64_t Timetable::estimateCycles(const Workload &Work) const {
  int64_t Trip = Period + Stall + Tuning::TripOverhead;
  int64_t Chunks = Work.Repeats * (Work.Rows / Rows);
  int64_t Cycles = Chunks * Trip + Tuning::PipelineOverhead;
  // While the loop fills and drains, the units take turns.
  Cycles += Overlapped * std::min(2 * Chunks, MaxLag) / 2;
  // A short chunk pushes fewer rows, but stages as many weights.
  if (int64_t Rest = Work.Rows % Rows)
    Cycles += Work.Repeats * (Trip + Trip * Rest / Rows) / 2 +
              (Work.Repeats > 1 ? Tuning::PipelineOverhead : 0);
  return Cycles;
}

Timetable Timetable::choose(ArrayRef<Task> Tasks,
                            const PipelineMachine &Machine,
                            const Workload &Work) {
  int64_t Granule = RegisterHeight;
  for (const Task &Next : Tasks)
    Granule = std::max(Granule, Next.Granule);
  auto Plan = [&](int64_t Rows) {
    return Timetable(Tasks, Machine, Rows, Work);
  };

  auto Weigh = [&](const Timetable &Table) {
    return double(Table.estimateCycles(Work)) *
           (1 +
            Tuning::MinGainPerInstruction * double(Table.estimateCode(Work)));
  };

  Timetable Best = Plan(Granule);
  for (int64_t Rows = 2 * Granule;
       Rows < Work.Rows + Granule && Rows <= Tuning::MaxChunkRows;
       Rows += Granule) {
    if (Rows < Work.Rows && Work.Rows % Rows != 0 && !isPowerOf2_64(Rows))
      continue;
    Timetable Larger = Plan(Rows);
    if (Larger.Cost > Tuning::MaxTripCost)
      break;
    if (Larger.isAffordable(Work) &&
        (!Best.isAffordable(Work) ||
         Weigh(Larger) < (1 - Tuning::MinGain) * Weigh(Best)))
      Best = std::move(Larger);
  }
  return Best;
}
