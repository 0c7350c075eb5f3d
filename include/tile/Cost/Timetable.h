//===- Timetable.h - Software pipelines over rows ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tasks that depend on each other row by row can work on different chunks of
// rows at once. One trip of their loop holds every task's work for one chunk,
// as events in the order of their estimated cycles. An event that falls after
// the end of its chunk's trip *lags*: it runs in a later trip.
//
// The passes of all products take turns on the matrix units and fill the trip.
// Everything else goes where its operands are ready.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_COST_TIMETABLE_H
#define TILE_COST_TIMETABLE_H

#include "tile/Cost/MatrixPlan.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <optional>

namespace tile::nest {

struct PipelineMachine {
  int64_t MatrixUnits, MatrixLatency;
  /// The strips of 8 rows of results that a matrix unit can hold.
  int64_t MatrixCapacity;
  IssueRates Rates;
  /// Whether they are numbered accumulators, rather than a queue.
  bool HasAccumulators = false;
};

struct Task {
  struct Need {
    unsigned Earlier;
    /// Whether it is enough that a product's rows have been pushed.
    bool OnlyPushes;
    /// Whether a product needs it only as its results are popped.
    bool AtPops = false;

    bool operator==(const Need &) const = default;
  };

  /// The rows of one event.
  int64_t Granule;
  /// The statements, for 8 rows. A product's follow its pops.
  Effort PerStrip;
  /// For a task with a slow operation, the cycles that this takes.
  int64_t Latency = 0;
  std::optional<ProductShape> Product = std::nullopt;
  llvm::SmallVector<Need, 4> Needs = {};
};

struct Event {
  /// A product has pushes and pops, and another task has runs.
  enum KindTy : uint8_t { Push, Pop, Run };

  KindTy Kind;
  unsigned Task;
  /// For a pop, the first of its round.
  int64_t Pass;
  /// Counted from the start of the chunk, or of each group in a product.
  int64_t Row;
  /// Trip `t` runs the event for chunk `t - Lag`, at about this cycle.
  int64_t Cycle, Lag = 0;
  /// A unit holds a product's results in place `chunk * getStripsPerTrip() +
  /// Strip`, modulo its capacity.
  int64_t Strip = 0;
};

/// The rows that a pipeline covers.
struct Workload {
  int64_t Rows;
  /// How often it covers them, each time with other weights.
  int64_t Repeats;
  /// How much more than usual its code counts, in a kernel that has much.
  double Thrift = 1;
  /// Whether a chunk may have all the rows of several repeats.
  bool MayGroup = false;
};

/// The cycles of a task without a product, in a loop of its own.
int64_t estimatePlainCycles(const Task &Plain, const PipelineMachine &Machine,
                            const Workload &Work);

/// The rows that a chunk must be a multiple of.
int64_t getGranule(llvm::ArrayRef<Task> Tasks);

/// \p Cycles, with a charge for \p Code instructions.
double weigh(int64_t Cycles, int64_t Code, double Thrift);

class Timetable {
public:
  /// Plans chunks of \p Rows rows from each of some \p Matrices.
  Timetable(llvm::ArrayRef<Task> Tasks, const PipelineMachine &Machine,
            int64_t Rows, bool WeightsMayStay, int64_t Matrices = 1);
  /// The same, with weights that stay where \p Work lets them.
  Timetable(llvm::ArrayRef<Task> Tasks, const PipelineMachine &Machine,
            int64_t Rows, const Workload &Work, int64_t Matrices = 1)
      : Timetable(Tasks, Machine, std::min(Rows, Work.Rows),
                  Work.Repeats == 1 && Rows < Work.Rows, Matrices) {}
  /// Chooses the size of a chunk.
  static Timetable choose(llvm::ArrayRef<Task> Tasks,
                          const PipelineMachine &Machine, const Workload &Work);

  llvm::ArrayRef<Task> getTasks() const { return Tasks; }
  const PipelineMachine &getMachine() const { return Machine; }
  int64_t getRows() const { return Height; }
  int64_t getMatrices() const { return Matrices; }
  /// Events number the rows of a chunk's matrices this far apart.
  int64_t getPitch() const { return Rows / Matrices; }
  int64_t getPeriod() const { return Period; }
  int64_t getMaxLag() const { return MaxLag; }
  int64_t getStripsPerTrip() const { return StripsPerTrip; }
  /// The places in a unit that the results of one chunk go through.
  int64_t getNumStrips() const { return NumStrips; }
  /// Whether the weights are staged once, because one pass holds them all.
  bool doWeightsStay() const { return WeightsStay; }
  llvm::ArrayRef<Event> getEvents() const { return Events; }
  const MatrixPlan &getPlan(unsigned Task) const { return Plans[Task]; }
  /// The instructions of one of a task's pushes, or of one of its other events.
  Effort countEvent(unsigned Task, bool OfPushes) const;

  /// The instructions, with those that fill and drain the loop.
  int64_t estimateCode(const Workload &Work) const;
  /// Whether those are few enough to compile quickly.
  bool isAffordable(const Workload &Work) const;
  int64_t estimateCycles(const Workload &Work) const;
  /// Those cycles, with a charge for the code.
  double weigh(const Workload &Work) const;

private:
  class Readiness;

  Effort countTrip(unsigned Task, bool OfPushes) const;
  void placePasses();
  /// For each push, the most cycles until its result must have left the unit.
  llvm::SmallVector<int64_t, 0> findPopDeadlines() const;
  llvm::SmallVector<int64_t, 0> choosePopDelays();
  /// These turn the readiness of a task's operands into that of its results.
  void placeRuns(unsigned Number, Readiness &Ready);
  void placeProduct(llvm::ArrayRef<Event> Pushes,
                    llvm::ArrayRef<int64_t> PopDelays, int64_t Granule,
                    const Readiness &ToPush, Readiness &Ready,
                    Readiness &Pushed);
  void placeTasks();

  llvm::SmallVector<Task, 0> Tasks;
  PipelineMachine Machine;
  int64_t Height, Matrices, Rows;
  int64_t Period = 0, MaxLag = 0, NumStrips = 0, StripsPerTrip = 0;
  /// The instructions of a trip.
  int64_t Cost = 0;
  double PopMargin = 1;
  bool WeightsStay = false;
  llvm::SmallVector<MatrixPlan, 0> Plans;
  llvm::SmallVector<Event, 0> Events;
};

} // namespace tile::nest

#endif // TILE_COST_TIMETABLE_H
