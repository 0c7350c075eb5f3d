//===- OrderCheckTest.cpp - Wrong schedules are caught --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Verify/OrderCheck.h"
#include "tile/Target/CodeGen.h"
#include "tile/Target/Machine.h"
#include "llvm/CodeGen/MIRParser/MIRParser.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/Support/MemoryBuffer.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace llvm::Tile;

/// Returns what \p Body breaks if its instructions, over and over, issue in
/// \p Bundles. Phis take a number too.
static std::string findFault(StringRef Body, ArrayRef<int> Bundles,
                             std::optional<int> Waiting = 0) {
  std::unique_ptr<TargetMachine> TM = tile::createTargetMachine(
      cantFail(tile::Machine::get("tpu-v5e", "")), CodeGenOptLevel::Default);
  LLVMContext Context;
  std::unique_ptr<MIRParser> Parser = createMIRParser(
      MemoryBuffer::getMemBufferCopy(("---\nname: f\ntracksRegLiveness: " +
                                      toStringRef(Body.contains("PHI")) +
                                      "\nbody: |\n  bb.0:\n" + Body + "\n...\n")
                                         .str()),
      Context);
  std::unique_ptr<Module> M = Parser->parseIRModule();
  MachineModuleInfo MMI(TM.get());
  if (Parser->parseMachineFunctions(*M, MMI))
    return "bad MIR";

  SmallVector<const MachineInstr *> Instrs;
  for (const MachineInstr &MI :
       MMI.getMachineFunction(*M->getFunction("f"))->back())
    if (!MI.isTerminator())
      Instrs.push_back(&MI);
  SmallVector<Issue> Issues;
  for (int Index : seq<int>(Bundles.size()))
    Issues.push_back({Instrs[Index % Instrs.size()], Bundles[Index],
                      100 * Bundles[Index] + Index});
  Occupancy Queues;
  Queues.fill(Waiting);
  std::string Message = toString(checkOrder(Issues, Queues));
  return StringRef(Message).split("through ").second.split('\n').first.str();
}

TEST(OrderCheck, Registers) {
  StringRef Body = R"(
    $s1 = SADD $s0, 1, $noreg, 0
    $s2 = SADD $s1, 1, $noreg, 0
    $s1 = SMOV 5, $noreg, 0
    $s2 = SMOV 6, $noreg, 0)";
  EXPECT_EQ(findFault(Body, {0, 1, 1, 2}), "");
  EXPECT_EQ(findFault(Body, {0, 0, 1, 2}), "a register that it reads");
  EXPECT_EQ(findFault(Body, {0, 2, 1, 3}), "a register that it overwrites");
  EXPECT_EQ(findFault(Body, {0, 1, 1, 1}), "a register that both write");
}

TEST(OrderCheck, Memory) {
  StringRef Body = R"(
    VST $v0, $s0, 0, 1, -1, $noreg, 0
    $v1 = VLD $s0, 4096, 1, -1, $noreg, 0
    $v2 = VLD $s0, 3584, 1, -1, $noreg, 0
    $v3 = VLD $s1, 4096, 1, -1, $noreg, 0
    SEM_WAIT 4, 1, $noreg, 0)";
  EXPECT_EQ(findFault(Body, {1, 0, 2, 2, 3}), "");
  EXPECT_EQ(findFault(Body, {1, 0, 1, 2, 3}), "memory");
  EXPECT_EQ(findFault(Body, {1, 0, 2, 0, 3}), "memory");
  EXPECT_EQ(findFault(Body, {1, 0, 2, 2, 2}), "a DMA, a wait or a fence");
}

TEST(OrderCheck, Queues) {
  StringRef Body = R"(
    EUP_RCP_F32 $v0, $noreg, 0
    $v1 = EUP_POP $noreg, 0
    EUP_RCP_F32 $v2, $noreg, 0
    $v3 = EUP_POP $noreg, 0)";
  EXPECT_EQ(findFault(Body, {0, 2, 1, 3}), "");
  EXPECT_EQ(findFault(Body, {1, 0, 2, 3}), "the order of a queue");
  EXPECT_EQ(findFault(Body, {1, 3, 0, 4}), "the order of a queue");
  EXPECT_EQ(findFault(Body, {0, 2, 1, 3}, /*Waiting=*/15),
            "the depth of a queue");
  EXPECT_EQ(findFault(Body, {0, 2, 1, 3}, std::nullopt),
            "the depth of a queue");
}

TEST(OrderCheck, AcrossTrips) {
  // Each trip loads what the one before the last stored.
  StringRef Body = R"(
    %0:sr = SMOV 512, $noreg, 0
  bb.1:
    %1:sr = PHI %0, %bb.0, %2, %bb.1
    %2:sr = SADD %1, 4096, $noreg, 0
    %3:vr = VLD %1, 0, 1, -1, $noreg, 0
    VST %3, %1, 8192, 1, -1, $noreg, 0
    BR %bb.1, $noreg, 0)";
  EXPECT_EQ(findFault(Body, {0, 1, 1, 5, 0, 2, 2, 6, 0, 3, 6, 7}), "");
  EXPECT_EQ(findFault(Body, {0, 1, 1, 5, 0, 2, 2, 6, 0, 3, 4, 7}), "memory");
  EXPECT_EQ(findFault(Body, {0, 1, 1, 5, 0, 2, 1, 6, 0, 3, 6, 7}),
            "a register that it reads");
}
