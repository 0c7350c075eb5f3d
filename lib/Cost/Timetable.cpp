//===- Timetable.cpp - Software pipelines over rows -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/Timetable.h"
#include "tile/Cost/Rehearsal.h"
#include "tile/Cost/Tuning.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <cmath>
#include <tuple>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

int64_t tile::nest::estimatePlainCycles(const Task &Plain,
                                        const PipelineMachine &Machine,
                                        const Workload &Work) {
  int64_t Strips = Work.Repeats * divideCeilSigned(Work.Rows, RegisterHeight);
  return std::lround(Machine.Rates.getCycles(Plain.PerStrip) * double(Strips) /
                     Tuning::FilledSlots) +
         Plain.Latency + Tuning::EventGap;
}

int64_t nest::getGranule(ArrayRef<Task> Tasks) {
  int64_t Granule = RegisterHeight;
  for (const Task &Next : Tasks)
    Granule = std::max(Granule, Next.Granule);
  return Granule;
}

Timetable::Timetable(ArrayRef<Task> Tasks, const PipelineMachine &Machine,
                     int64_t Height, bool WeightsMayStay, int64_t Matrices)
    : Tasks(Tasks), Machine(Machine), Height(Height), Matrices(Matrices),
      Rows(Matrices > 1 ? Matrices * alignTo(Height, getGranule(Tasks))
                        : Height),
      Plans(Tasks.size()) {
  bool HasOneProduct =
      count_if(Tasks, [](const Task &T) { return T.Product.has_value(); }) == 1;
  WeightsMayStay &= HasOneProduct;
  Effort Total;
  for (auto [Number, Next, Plan] : enumerate(Tasks, Plans)) {
    if (Next.Product) {
      Plan = MatrixPlan::choose(*Next.Product, Rows, Next.Granule,
                                Machine.MatrixUnits, WeightsMayStay, Matrices);
      WeightsStay = WeightsMayStay && Plan.getNumPasses() == 1;
    }
    Total += countTrip(Number, true) + countTrip(Number, false);
  }
  Cost = std::lround(Total.getInstructions());
  placePasses();
  // Events are placed as if all slots were full. If they were given more time
  // than they take, a latency would end after the work that was to hide it.
  if (int64_t Least = std::lround(Machine.Rates.getCycles(Total));
      Least > Period) {
    for (Event &Push : Events)
      Push.Cycle = Push.Cycle * Least / Period;
    Period = Least;
    PopMargin =
        HasOneProduct ? Tuning::LonePopMargin : Tuning::ChainedPopMargin;
  }
  Period = std::max<int64_t>(Period, 1);
  placeTasks();
}

Effort Timetable::countTrip(unsigned Task, bool OfPushes) const {
  const std::optional<ProductShape> &Product = Tasks[Task].Product;
  const MatrixPlan &Plan = Plans[Task];
  if (!OfPushes)
    return Tasks[Task].PerStrip *
               double(divideCeilSigned(Rows, RegisterHeight)) +
           (Product ? Plan.countPops() : Effort());
  if (!Product)
    return {};
  return Plan.countPushes() +
         Product->ToStage * double(WeightsStay ? 0 : Plan.getNumJobs());
}

Effort Timetable::countEvent(unsigned Task, bool OfPushes) const {
  const MatrixPlan &Plan = Plans[Task];
  int64_t Covered = Rows;
  if (Tasks[Task].Product)
    Covered = Plan.getSpan() * Plan.getNumPasses() /
              (OfPushes ? 1 : Plan.getPassesPerRound());
  return countTrip(Task, OfPushes) *
         (1.0 / double(divideCeilSigned(Covered, Tasks[Task].Granule)));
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

void Timetable::placePasses() {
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
    if ((Pass + 1) % Plan.getPassesPerRound() == 0)
      NumStrips += Plan.getSpan() / RegisterHeight;
  }
}

SmallVector<int64_t, 0> Timetable::findPopDeadlines() const {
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
SmallVector<int64_t, 0> Timetable::choosePopDelays() {
  int64_t Longest = 0;
  for (const Task &Next : Tasks)
    if (Next.Product)
      Longest = std::max(Longest, Next.Granule / Next.Product->RowsPerPush *
                                      Next.Product->CyclesPerPush);
  int64_t Delay =
      std::lround(double(Machine.MatrixLatency + 2 * Longest) * PopMargin);
  // Numbers that are the same in every trip take no scalar arithmetic.
  StripsPerTrip = Machine.HasAccumulators ? 0 : NumStrips;
  SmallVector<int64_t, 0> Delays = findPopDeadlines();
  auto IsShort = [&](int64_t Deadline) { return Deadline < Delay; };
  if (Machine.HasAccumulators && NumStrips % Machine.MatrixCapacity != 0 &&
      any_of(Delays, IsShort)) {
    StripsPerTrip = NumStrips;
    Delays = findPopDeadlines();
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
    int64_t Use =
        std::lround(Machine.Rates.getCycles(countTrip(Push.Task, false)) * 2) *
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

void Timetable::placeRuns(unsigned Number, Readiness &Ready) {
  const Task &Plain = Tasks[Number];
  // Leaving half of the slots to others keeps the matrix units fed.
  int64_t Step =
      std::min(Period * Plain.Granule / Rows,
               std::lround(Machine.Rates.getCycles(Plain.PerStrip) * 2 *
                           double(Plain.Granule) / RegisterHeight));
  int64_t Latency = Plain.Latency + (Plain.Latency ? Tuning::EventGap : 0);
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

void Timetable::placeTasks() {
  SmallVector<int64_t, 0> PopDelays = choosePopDelays();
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
      placeRuns(Number, Ready);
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
  int64_t Chunks = Work.Repeats / Matrices * (Work.Rows / Height);
  double Cycles = rehearse(*this, Chunks);
  // A short chunk pushes fewer rows, but stages as many weights.
  if (int64_t Rest = Work.Rows % Height) {
    double Trip = rehearse(*this, Chunks + 1) - Cycles;
    Cycles += double(Work.Repeats) * Trip * double(Height + Rest) /
              double(2 * Height);
    Cycles += Work.Repeats > 1 ? Tuning::PipelineOverhead : 0;
  }
  return std::lround(Cycles);
}

double nest::weigh(int64_t Cycles, int64_t Code, double Thrift) {
  return double(Cycles) *
         (1 + Thrift * Tuning::MinGainPerInstruction * double(Code));
}

double Timetable::weigh(const Workload &Work) const {
  return nest::weigh(estimateCycles(Work), estimateCode(Work), Work.Thrift);
}

Timetable Timetable::choose(ArrayRef<Task> Tasks,
                            const PipelineMachine &Machine,
                            const Workload &Work) {
  int64_t Granule = getGranule(Tasks);
  Timetable Best(Tasks, Machine, Granule, Work);
  double BestWeight = Best.isAffordable(Work) ? Best.weigh(Work) : HUGE_VAL;
  // Returns whether still larger chunks are worth a try.
  auto Try = [&](int64_t Rows, int64_t Matrices) {
    Timetable Larger(Tasks, Machine, Rows, Work, Matrices);
    bool Fits = Larger.Cost <= Tuning::MaxTripCost;
    if (!Larger.isAffordable(Work))
      return Fits;
    if (double Weight = Larger.weigh(Work);
        Weight < (1 - Tuning::MinGain) * BestWeight)
      std::tie(Best, BestWeight) = std::pair(std::move(Larger), Weight);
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
