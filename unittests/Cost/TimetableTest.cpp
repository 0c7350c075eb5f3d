//===- TimetableTest.cpp - Tests of matrix plans and timetables -----------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Cost/Timetable.h"
#include "tile/Cost/Rehearsal.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "gtest/gtest.h"
#include <deque>
#include <map>
#include <random>
#include <set>

using namespace llvm;
using namespace tile;
using namespace tile::nest;

namespace {

constexpr IssueRates Rates = {4, 3, 1, 4, 2, 1, 0.5};
constexpr PipelineMachine FourUnits = {4, 131, 128, Rates};

ProductShape makeProduct(int64_t Depths, int64_t Columns) {
  return {Depths, Columns, 16, 16, 65};
}

class TimetableTest : public testing::Test {
protected:
  int64_t draw(int64_t Low, int64_t High) {
    return Low + Random() % (High - Low + 1);
  }

  SmallVector<Task, 0> drawTasks() {
    SmallVector<Task, 0> Tasks;
    for (unsigned Number : seq<unsigned>(draw(1, 6))) {
      Task Next{8 << draw(1, 3), {double(draw(1, 30))}};
      if (Number == 0 || draw(0, 2) == 0)
        Next.Product = makeProduct(draw(1, 5), draw(1, 3));
      else
        Next.Latency = draw(0, 1) * draw(60, 150);
      for (unsigned Earlier : seq(Number))
        if (draw(0, 1))
          Next.Needs.push_back({Earlier, Tasks[Earlier].Product && draw(0, 1),
                                Next.Product && draw(0, 1)});
      Tasks.push_back(Next);
    }
    return Tasks;
  }

  /// Calls \p Visit on each event of a few chunks, in the order of the code.
  static void play(const Timetable &Table,
                   function_ref<void(const Event &, int64_t Chunk)> Visit) {
    constexpr int64_t Chunks = 5;
    for (int64_t Trip : seq(Chunks + Table.getMaxLag()))
      for (const Event &Now : Table.getEvents())
        if (Trip >= Now.Lag && Trip - Now.Lag < Chunks)
          Visit(Now, Trip - Now.Lag);
  }

  std::mt19937 Random{0};
};

TEST_F(TimetableTest, JobsCoverTheProductOnce) {
  for (int Trial = 0; Trial < 500; ++Trial) {
    ProductShape Product = makeProduct(draw(1, 9), draw(1, 9));
    int64_t Rows = draw(1, 600), Units = draw(1, 4);
    MatrixPlan Plan = MatrixPlan::choose(Product, Rows, 16, Units, false);
    std::set<std::tuple<int64_t, int64_t, int64_t>> Done;
    for (int64_t Pass : seq(Plan.getNumPasses())) {
      ASSERT_LE(std::ssize(Plan.getJobs(Pass)), Units);
      for (auto [Group, Column, Depth] : Plan.getJobs(Pass)) {
        ASSERT_LT(Group * Plan.getSpan(), Rows);
        ASSERT_TRUE(Depth == 0 || Done.contains({Group, Column, Depth - 1}));
        ASSERT_TRUE(Done.emplace(Group, Column, Depth).second);
      }
    }
    ASSERT_EQ(std::ssize(Done), divideCeilSigned(Rows, Plan.getSpan()) *
                                    Product.Depths * Product.Columns);
  }
}

TEST_F(TimetableTest, NoJobSpansTwoMatrices) {
  for (int Trial = 0; Trial < 500; ++Trial) {
    int64_t Height = 16 * draw(1, 12), Matrices = draw(2, 8);
    MatrixPlan Plan =
        MatrixPlan::choose(makeProduct(draw(1, 3), draw(1, 3)),
                           Matrices * Height, 16, draw(1, 4), false, Matrices);
    ASSERT_EQ(Height % Plan.getSpan(), 0);
  }
}

TEST_F(TimetableTest, EveryUnitIsBusyThroughout) {
  for (auto [Depths, Columns] :
       {std::pair(8, 1), {1, 8}, {1, 1}, {3, 1}, {2, 3}}) {
    Task Single{16, {}, 0, makeProduct(Depths, Columns)};
    Timetable Table = Timetable::choose(Single, FourUnits, {4096, 1});
    EXPECT_EQ(Table.getPeriod(), Table.getRows() * Depths * Columns / 4);
  }
}

TEST_F(TimetableTest, ResultsLeaveInOrderAndFit) {
  for (int Trial = 0; Trial < 200; ++Trial) {
    SmallVector<Task, 0> Tasks = drawTasks();
    PipelineMachine Machine{draw(1, 4), draw(60, 220), 16 << draw(0, 3), Rates};
    Timetable Table(Tasks, Machine, draw(1, 300), false);
    std::deque<std::tuple<unsigned, int64_t, int64_t, int64_t>> Queue;
    std::set<int64_t> Places;
    play(Table, [&](const Event &Now, int64_t Chunk) {
      if (Now.Kind != Event::Push && Now.Kind != Event::Pop)
        return;
      for (int64_t Strip : seq(Tasks[Now.Task].Granule / RegisterHeight)) {
        int64_t Place = (Chunk * Table.getStripsPerTrip() + Now.Strip + Strip) %
                        Machine.MatrixCapacity;
        ASSERT_TRUE(Now.Kind == Event::Push ? Places.insert(Place).second
                                            : Places.erase(Place) == 1);
      }
      std::tuple Result(Now.Task, Now.Pass, Now.Row, Chunk);
      if (Now.Kind == Event::Push)
        return Queue.push_back(Result);
      ASSERT_EQ(Queue.front(), Result);
      Queue.pop_front();
    });
    ASSERT_TRUE(Queue.empty());
  }
}

TEST_F(TimetableTest, ProductsThatAddToOneSumDoNotWaitForEachOther) {
  SmallVector<Task, 0> Tasks(8, {16, {4}, 0, makeProduct(2, 2)});
  for (unsigned Number : seq<unsigned>(1, Tasks.size()))
    Tasks[Number].Needs.push_back({Number - 1, false, /*AtPops=*/true});
  EXPECT_EQ(Timetable(Tasks, FourUnits, 128, false).getMaxLag(), 1);
}

TEST_F(TimetableTest, NoRehearsalBeatsTheUnitsOrTheSlots) {
  for (int Trial = 0; Trial < 200; ++Trial) {
    SmallVector<Task, 0> Tasks = drawTasks();
    int64_t Rows = 64 * draw(1, 4), Chunks = draw(1, 30);
    Timetable Table(Tasks, FourUnits, Rows, false);
    ASSERT_GE(rehearse(Table, Chunks),
              0.95 * double(Chunks * Table.getPeriod()));
  }
}

TEST_F(TimetableTest, ARehearsalWaitsForWhatNothingHides) {
  SmallVector<Task, 0> Tasks = {{16, {1}, 0, makeProduct(1, 1)},
                                {8, {1}, 100, std::nullopt, {{0, false}}}};
  Timetable Table(Tasks, FourUnits, 512, false);
  double One = rehearse(Table, 1);
  EXPECT_GT(One, FourUnits.MatrixLatency + 100 + Table.getPeriod());
  // A second leg hides in the first.
  EXPECT_LT(rehearse(Table, {1, 1}), One + 1.5 * double(Table.getPeriod()));
}

TEST_F(TimetableTest, RowsComeAfterWhatTheyNeed) {
  for (int Trial = 0; Trial < 200; ++Trial) {
    SmallVector<Task, 0> Tasks = drawTasks();
    Timetable Table(Tasks, FourUnits, draw(1, 300), false);
    auto GetRows = [&](const Event &Now) {
      const MatrixPlan &Plan = Table.getPlan(Now.Task);
      SmallVector<MatrixJob, 4> Jobs(1);
      if (Tasks[Now.Task].Product)
        Jobs = Plan.getJobs(Now.Pass);
      SmallVector<int64_t> Rows;
      for (const MatrixJob &Job : Jobs)
        for (int64_t Row = 0; Row < Tasks[Now.Task].Granule; Row += 8)
          if (int64_t At = Job.Group * Plan.getSpan() + Now.Row + Row;
              At < Table.getRows())
            Rows.push_back(At);
      return Rows;
    };

    // The rows, by task and chunk, that a later task has begun to use, and
    // whether it needed their pops too.
    std::map<std::tuple<unsigned, int64_t, int64_t>, bool> NeededPops;
    play(Table, [&](const Event &Now, int64_t Chunk) {
      for (int64_t Row : GetRows(Now)) {
        auto Taken = NeededPops.find({Now.Task, Chunk, Row});
        ASSERT_TRUE(Taken == NeededPops.end() ||
                    (Now.Kind == Event::Pop && !Taken->second));
        for (auto [Earlier, OnlyPushes, AtPops] : Tasks[Now.Task].Needs)
          if (!AtPops || Now.Kind == Event::Pop)
            NeededPops[{Earlier, Chunk, Row}] |= !OnlyPushes;
      }
    });
  }
}

} // namespace
