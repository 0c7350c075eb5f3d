//===- MachineTest.cpp - Generations and features -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Target/Machine.h"
#include "MCTargetDesc/TileBaseInfo.h"
#include "llvm/ADT/Twine.h"
#include "gtest/gtest.h"
#include <cmath>

using namespace llvm;
using namespace tile;

TEST(MachineTest, MatchesPublishedPeaks) {
  struct Chip {
    StringRef CPU;
    unsigned Cores;
    double Teraflops;
  };
  for (auto [CPU, Cores, Published] :
       {Chip{"tpu-v2", 2, 46}, Chip{"tpu-v3", 2, 123}, Chip{"tpu-v4", 2, 275},
        Chip{"tpu-v5e", 1, 197}, Chip{"tpu-v5p", 2, 459},
        Chip{"tpu-v6e", 1, 920}, Chip{"tpu-7x", 2, 2310}}) {
    Machine Target = cantFail(Machine::get(CPU));
    const Generation &Gen = Target.getGeneration();
    double RowsPerCycle = 8.0 / Target.getTiming("mxu.push.f32").Interval;
    double Peak = 2e-6 * Cores * Gen.MatrixUnits * Gen.MatrixEdge *
                  Gen.MatrixEdge * RowsPerCycle * Gen.Megahertz;
    EXPECT_NEAR(Peak, Published, Published * 0.005) << CPU.str();
  }
}

TEST(MachineTest, QueuesHoldWhatTheirLatencyNeeds) {
  for (const Generation &Gen : getGenerations()) {
    Machine Target = cantFail(Machine::get(Gen.Name));
    auto GetDepth = [](double Results) {
      return std::max<uint64_t>(16, PowerOf2Ceil(std::ceil(Results)));
    };
    Timing Transpose = Target.getTiming("xlu.transpose");
    unsigned Longest =
        std::max(Transpose.Latency, Target.getTiming("xlu.add.f32").Latency);
    EXPECT_EQ(Gen.CrossLaneQueueDepth,
              GetDepth(double(Longest) / Transpose.Interval))
        << Gen.Name;

    // The fastest type sets the rate, unless pops cannot keep up with it.
    Timing Push = Target.getTiming("mxu.push.f32");
    double Rate = (Target.has(Feature::MxuInt4) ? 4.0 : 1.0) * Gen.MatrixEdge /
                  NumLanes / Push.Interval;
    Rate = std::min(Rate, 1.0 / Target.getTiming("mxu.pop").Interval);
    EXPECT_EQ(Gen.MatrixQueueDepth,
              GetDepth(Rate * (Push.Latency + Gen.FarMatrixLatency)))
        << Gen.Name;
  }
}

TEST(MachineTest, LastChangeToAFeatureWins) {
  Machine Target =
      cantFail(Machine::get("jellyfish", "+mxu-int8,valu-bf16,-mxu-int8"));
  EXPECT_FALSE(Target.has(Feature::MxuInt8));
  EXPECT_TRUE(Target.has(Feature::ValuBF16));
  EXPECT_EQ(Target.getFeatureString(), "+valu-bf16");
}

TEST(MachineTest, NamesTheGenerationsThatHaveAFeature) {
  EXPECT_EQ(cantFail(Machine::get("tpu-7x"))
                .describeMissing(Feature::MxuInt8, "this matmul"),
            "this matmul needs the feature mxu-int8, which tpu-7x lacks "
            "(native on tpu-v5e, tpu-v5p, tpu-v6e)");
}

TEST(MachineTest, CountsImmediates) {
  EXPECT_EQ(Tile::getImmediateCost(-1, 16), 0U);
  EXPECT_EQ(Tile::getImmediateCost(-32768, 16), 1U);
  EXPECT_EQ(Tile::getImmediateCost(65535, 16), 1U);
  EXPECT_EQ(Tile::getImmediateCost(0x3f800000, 16), 1U);
  EXPECT_EQ(Tile::getImmediateCost(65537, 16), 2U);
  EXPECT_EQ(Tile::getImmediateCost(65537, 20), 1U);
}
