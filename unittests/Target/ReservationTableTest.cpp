//===- ReservationTableTest.cpp - Slots and ports -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/ReservationTable.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace llvm::Tile;

namespace {
struct ReservationTableTest : testing::Test {
  uint8_t getResource(StringRef Name) const {
    const MCSchedModel &Model = Target.getSubtargetInfo().getSchedModel();
    uint8_t Index = 1;
    while (!StringRef(Model.getProcResource(Index)->Name).ends_with(Name))
      ++Index;
    return Index;
  }

  tile::Machine Target = cantFail(tile::Machine::get("tpu-v5e"));
  ReservationTable Table{Target};
};
} // namespace

TEST_F(ReservationTableTest, FillsASlotAndFreesIt) {
  Demand Load;
  Load.Slots.push_back({getResource("SlotLoad"), 1});
  for (int Expected : {5, 5, 5, 6}) {
    ASSERT_EQ(Table.findCycle(Load, 5), Expected);
    Table.reserve(Load, Expected);
  }
  Table.release(Load, 5);
  EXPECT_EQ(Table.findCycle(Load, 5), 5);
}

TEST_F(ReservationTableTest, KeepsEachUnitsPortForTheInterval) {
  Demand Push;
  Push.Port = getResource("PortMxu");
  Push.Interval = 8;
  Table.reserve(Push, 10);
  EXPECT_EQ(Table.findCycle(Push, 2), 2);
  EXPECT_EQ(Table.findCycle(Push, 3), 18);

  Demand OnOtherUnit = Push;
  OnOtherUnit.Unit = 3;
  EXPECT_EQ(Table.findCycle(OnOtherUnit, 10), 10);
}

TEST_F(ReservationTableTest, SharesEqualImmediates) {
  std::array<Demand, 4> Wide;
  for (auto [Index, D] : enumerate(Wide))
    D.Immediates.add(0x12345678 + Index, 2);
  for (const Demand &D : ArrayRef(Wide).drop_back())
    Table.reserve(D, 0);
  EXPECT_TRUE(Table.fits(Wide[1], 0));
  EXPECT_FALSE(Table.fits(Wide[3], 0));
  Table.release(Wide[0], 0);
  EXPECT_TRUE(Table.fits(Wide[3], 0));
}
