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

/// Loads, stores and pops have slots of their own, so about half of the
/// estimated instructions need one of the vector ALU.
static int64_t getCyclesToIssue(int64_t Cost, const PipelineMachine &Machine) {
  return divideCeilSigned(Cost, 2 * Machine.VectorSlots);
}

/// Events are placed as if all slots were full. If they were given more time
/// than they take, a latency would end after the work that was to hide it.
static int64_t getLeastCycles(int64_t Cost, const PipelineMachine &Machine) {
  return divideCeilSigned(Cost, 3 * Machine.VectorSlots);
}

int64_t tile::nest::estimatePlainCycles(const Task &Plain,
                                        const PipelineMachine &Machine,
                                        const Workload &Work) {
  int64_t Strips = Work.Repeats * divideCeilSigned(Work.Rows, RegisterHeight);
  return Strips * getCyclesToIssue(Plain.CostPerStrip, Machine) +
         Plain.Latency + Tuning::TripOverhead;
}

static int64_t getGranule(ArrayRef<Task> Tasks) {
  int64_t Granule = RegisterHeight;
  for (const Task &Next : Tasks)
    Granule = std::max(Granule, Next.Granule);
  return Granule;
}

Timetable::Timetable(ArrayRef<Task> Tasks, const PipelineMachine &Machine,
                     int64_t Height, bool WeightsMayStay, int64_t Matrices)
    : Height(Height), Matrices(Matrices),
      Rows(Matrices > 1 ? Matrices * alignTo(Height, getGranule(Tasks))
                        : Height),
      Plans(Tasks.size()) {
  WeightsMayStay &=
      count_if(Tasks, [](const Task &T) { return T.Product.has_value(); }) == 1;
  for (auto [Next, Plan] : zip_equal(Tasks, Plans)) {
    Cost += Next.CostPerStrip * divideCeilSigned(Rows, RegisterHeight);
    if (!Next.Product)
      continue;
    Plan = MatrixPlan::choose(*Next.Product, Rows, Next.Granule,
                              Machine.MatrixUnits, WeightsMayStay, Matrices);
    WeightsStay = WeightsMayStay && Plan.getNumPasses() == 1;
    if (!WeightsStay)
      Cost += Plan.getNumJobs() * Next.Product->CostToStage;
  }
  placePasses(Tasks);
  int64_t Issue = getCyclesToIssue(Cost, Machine);
  if (Tasks.size() > 1)
    Overlapped = std::min(Issue, Period);
  Stall = std::max(Stall, Issue - Period);
  if (int64_t Least = getLeastCycles(Cost, Machine); Least > Period) {
    for (Event &Push : Events)
      Push.Cycle = Push.Cycle * Least / Period;
    Stall -= Least - std::exchange(Period, Least);
  }
  Period = std::max<int64_t>(Period, 1);
  placeTasks(Tasks, Machine);
}

/// Products that push the results of others come first in a trip. They lag
/// most, so the weights that the loop's last trip stages for its successor are
/// of use while it drains. Those that only add to one sum keep their order.
static SmallVector<unsigned> orderPasses(ArrayRef<Task> Tasks) {
  // The longest chain of products before each task starts, and before it ends.
  SmallVector<int> Before, After;
  for (const Task &Next : Tasks) {
    int Start = 0, End = 0;
    for (const Task::Need &Need : Next.Needs) {
      Start = std::max(Start, (Need.AtPops ? Before : After)[Need.Earlier]);
      End = std::max(End, After[Need.Earlier]);
    }
    Before.push_back(Start);
    After.push_back(std::max(End, Start + Next.Product.has_value()));
  }
  auto Order = to_vector(seq<unsigned>(Tasks.size()));
  sort(Order, [&](unsigned First, unsigned Second) {
    return std::pair(Before[Second], First) < std::pair(Before[First], Second);
  });
  return Order;
}

void Timetable::placePasses(ArrayRef<Task> Tasks) {
  SmallVector<std::pair<unsigned, int64_t>> Passes;
  for (unsigned Number : orderPasses(Tasks))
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
                        NumStrips + Row / RegisterHeight});
    Period += Cycles;
    // Weights that have no cycle to spare are often late.
    if (!WeightsStay)
      Stall +=
          std::max<int64_t>(Next.Product->CyclesToStage * 5 / 4 - Cycles, 0);
    if ((Pass + 1) % Plan.getPassesPerRound() == 0)
      NumStrips += Plan.getSpan() / RegisterHeight;
  }
}

SmallVector<int64_t, 0>
Timetable::findPopDeadlines(ArrayRef<Task> Tasks,
                            const PipelineMachine &Machine) const {
  int64_t Capacity = Machine.MatrixCapacity, Count = std::ssize(Events);
  SmallVector<int64_t, 0> Deadlines(Count, INT32_MAX);
  for (auto [First, Own] : enumerate(Events)) {
    int64_t Round = Plans[Own.Task].getPassesPerRound();
    if ((Own.Pass + 1) % Round != 0)
      continue;
    // A result must be popped before the push that would take its place.
    int64_t Strips = Tasks[Own.Task].Granule / RegisterHeight;
    for (int64_t Later = int64_t(First) + 1;; ++Later) {
      const Event &Push = Events[Later % Count];
      int64_t Begin = Push.Strip + Later / Count * StripsPerTrip - Own.Strip;
      int64_t End = Begin + Tasks[Push.Task].Granule / RegisterHeight;
      if (divideFloorSigned(End - 1, Capacity) ==
              divideFloorSigned(Begin, Capacity) &&
          mod(Begin, Capacity) >= Strips)
        continue;
      Deadlines[First] = Push.Cycle + Later / Count * Period - Own.Cycle - 1;
      break;
    }
  }
  return Deadlines;
}

/// The cycles from each push to its pop.
SmallVector<int64_t, 0>
Timetable::choosePopDelays(ArrayRef<Task> Tasks,
                           const PipelineMachine &Machine) {
  int64_t Longest = 0;
  for (const Task &Next : Tasks)
    if (Next.Product)
      Longest = std::max(Longest, Next.Granule / Next.Product->RowsPerPush *
                                      Next.Product->CyclesPerPush);
  int64_t Delay = Machine.MatrixLatency + 2 * Longest;
  // Numbers that are the same in every trip take no scalar arithmetic.
  StripsPerTrip = Machine.HasAccumulators ? 0 : NumStrips;
  SmallVector<int64_t, 0> Delays = findPopDeadlines(Tasks, Machine);
  auto IsShort = [&](int64_t Deadline) { return Deadline < Delay; };
  if (Machine.HasAccumulators && NumStrips % Machine.MatrixCapacity != 0 &&
      any_of(Delays, IsShort)) {
    StripsPerTrip = NumStrips;
    Delays = findPopDeadlines(Tasks, Machine);
  }
  // A queue's results leave in order.
  if (!Machine.HasAccumulators) {
    for (int64_t Deadline : Delays)
      Delay = std::min(Delay, Deadline);
    return SmallVector<int64_t, 0>(Delays.size(), Delay);
  }
  // The results of a long round are spread over the time that their users take.
  for (auto [Push, Own] : zip_equal(Events, Delays)) {
    const MatrixPlan &Plan = Plans[Push.Task];
    int64_t Passes = Plan.getPassesPerRound();
    int64_t Use = getCyclesToIssue(Tasks[Push.Task].CostAfterPops * Rows /
                                       RegisterHeight * 2,
                                   Machine) *
                  Passes / Plan.getNumPasses();
    int64_t Spread = std::clamp<int64_t>(Use - Plan.getCyclesToPush(), 0,
                                         (Passes - 1) * Plan.getCyclesToPush());
    Own = std::min(Own, Delay + Spread * Push.Row / Plan.getSpan());
  }
  return Delays;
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
  void delay(const Readiness &Other) {
    for (auto [Mine, Theirs] : zip_equal(Cycles, Other.Cycles))
      Mine = std::max(Mine, Theirs);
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
  int64_t Latency = Plain.Latency + (Plain.Latency ? Tuning::EventGap : 0);
  if (Latency > 0)
    Stall = std::max(Stall, Latency + Step * Rows / Plain.Granule / 2 - Period);
  if (Latency >= Period)
    Latency = 0;
  else if (Latency > 0)
    Step = std::min(Step, (Period - Latency) * Plain.Granule / Rows);

  for (int64_t Row = 0, Cycle = 0; Row < Rows;
       Row += Plain.Granule, Cycle += Step) {
    Cycle = std::max(Cycle, Ready.get(Row, Plain.Granule));
    // The end of a trip would wait for the slow operation.
    if (Cycle % Period + Latency >= Period)
      Cycle += Period - Cycle % Period;
    Events.push_back({Event::Run, Number, 0, Row, Cycle});
    Ready.delay(Row, Plain.Granule, Cycle + Latency + Tuning::EventGap);
  }
}

/// Puts off all of a product's pushes by whole trips until they are ready.
void Timetable::placeProduct(ArrayRef<Event> Pushes,
                             ArrayRef<int64_t> PopDelays, int64_t Granule,
                             const Readiness &ToPush, Readiness &Ready,
                             Readiness &Pushed) {
  const MatrixPlan &Plan = Plans[Pushes.front().Task];
  int64_t Trips = 0;
  for (auto [Push, Delay] : zip_equal(Pushes, PopDelays))
    for (const MatrixJob &Job : Plan.getJobs(Push.Pass)) {
      int64_t Row = Job.Group * Plan.getSpan() + Push.Row;
      int64_t Cycle = ToPush.get(Row, Granule);
      if ((Push.Pass + 1) % Plan.getPassesPerRound() == 0)
        Cycle = std::max(Cycle, Ready.get(Row, Granule) - Delay);
      Trips = std::max(Trips, divideCeilSigned(Cycle - Push.Cycle, Period));
    }

  for (auto [Planned, Delay] : zip_equal(Pushes, PopDelays)) {
    Event Push = Planned;
    Push.Cycle += Trips * Period;
    Push.Strip += Trips * StripsPerTrip;
    Events.push_back(Push);
    if ((Push.Pass + 1) % Plan.getPassesPerRound() != 0)
      continue;
    Event Pop = Push;
    Pop.Kind = Event::Pop;
    Pop.Pass -= Plan.getPassesPerRound() - 1;
    Pop.Cycle += Delay;
    Events.push_back(Pop);
    for (const MatrixJob &Job : Plan.getJobs(Pop.Pass)) {
      int64_t Row = Job.Group * Plan.getSpan() + Push.Row;
      Ready.delay(Row, Granule, Pop.Cycle + Tuning::EventGap);
      Pushed.delay(Row, Granule, Push.Cycle + 1);
    }
  }
}

void Timetable::placeTasks(ArrayRef<Task> Tasks,
                           const PipelineMachine &Machine) {
  SmallVector<int64_t, 0> PopDelays = choosePopDelays(Tasks, Machine);
  SmallVector<Event, 0> Pushes = std::exchange(Events, {});
  SmallVector<Readiness, 0> Results, Consumed;
  for (auto [Number, Next] : enumerate(Tasks)) {
    Readiness ToPush(Rows), Ready(Rows), Pushed(Rows);
    for (auto [Earlier, OnlyPushes, AtPops] : Next.Needs) {
      const Readiness &Done = (OnlyPushes ? Consumed : Results)[Earlier];
      Ready.delay(Done);
      if (!AtPops)
        ToPush.delay(Done);
    }
    if (Next.Product) {
      const MatrixPlan &Plan = Plans[Number];
      size_t Count = Plan.getNumPasses() * Plan.getSpan() / Next.Granule;
      size_t First =
          find_if(Pushes,
                  [&](const Event &Push) { return Push.Task == Number; }) -
          Pushes.begin();
      placeProduct(ArrayRef(Pushes).slice(First, Count),
                   ArrayRef(PopDelays).slice(First, Count), Next.Granule,
                   ToPush, Ready, Pushed);
    } else {
      placeRuns(Next, Number, Ready, Machine);
    }
    Results.push_back(std::move(Ready));
    Consumed.push_back(std::move(Pushed));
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
  int64_t Chunks =
      Work.Repeats / Matrices * divideCeilSigned(Work.Rows, Height);
  int64_t Copies = MaxLag + 1;
  if (Work.Rows % Height != 0)
    Copies += Work.Repeats > 1 ? Copies : 1;
  return Cost * std::min(Chunks, Copies);
}

bool Timetable::isAffordable(const Workload &Work) const {
  return Cost <= Tuning::MaxTripCost &&
         estimateCode(Work) <= Tuning::MaxPipelineCost;
}

int64_t Timetable::estimateCycles(const Workload &Work) const {
  // Each trip starts and ends with events that nothing overlaps.
  int64_t Trip = Period + Stall + Tuning::TripOverhead +
                 std::min<int64_t>(std::ssize(Plans) - 1, 2) * Tuning::EventGap;
  int64_t Chunks = Work.Repeats / Matrices * (Work.Rows / Height);
  int64_t Cycles = Chunks * Trip + Tuning::PipelineOverhead;
  // While the loop fills and drains, the units take turns.
  Cycles += Overlapped * std::min(2 * Chunks, MaxLag) / 2;
  // A short chunk pushes fewer rows, but stages as many weights.
  if (int64_t Rest = Work.Rows % Height)
    Cycles += Work.Repeats * (Trip + Trip * Rest / Height) / 2 +
              (Work.Repeats > 1 ? Tuning::PipelineOverhead : 0);
  return Cycles;
}

double Timetable::weigh(const Workload &Work) const {
  return double(estimateCycles(Work)) *
         (1 + Work.Thrift * Tuning::MinGainPerInstruction *
                  double(estimateCode(Work)));
}

Timetable Timetable::choose(ArrayRef<Task> Tasks,
                            const PipelineMachine &Machine,
                            const Workload &Work) {
  int64_t Granule = getGranule(Tasks);
  Timetable Best(Tasks, Machine, Granule, Work);
  // Returns whether still larger chunks are worth a try.
  auto Try = [&](int64_t Rows, int64_t Matrices) {
    Timetable Larger(Tasks, Machine, Rows, Work, Matrices);
    bool Fits = Larger.Cost <= Tuning::MaxTripCost;
    if (Larger.isAffordable(Work) &&
        (!Best.isAffordable(Work) ||
         Larger.weigh(Work) < (1 - Tuning::MinGain) * Best.weigh(Work)))
      Best = std::move(Larger);
    return Fits;
  };
  for (int64_t Rows = 2 * Granule;
       Rows < Work.Rows + Granule && Rows <= Tuning::MaxChunkRows;
       Rows += Granule)
    if ((Rows >= Work.Rows || Work.Rows % Rows == 0 || isPowerOf2_64(Rows)) &&
        !Try(Rows, 1))
      return Best;
  // Small matrices each get a unit, and together fill a long latency.
  int64_t Most =
      std::min(Tuning::MaxChunkMatrices, Tuning::MaxChunkRows / Work.Rows);
  for (int64_t Matrices = 2; Work.MayGroup && Matrices <= Most; ++Matrices)
    if (Work.Repeats % Matrices == 0 && !Try(Work.Rows, Matrices))
      break;
  return Best;
}
