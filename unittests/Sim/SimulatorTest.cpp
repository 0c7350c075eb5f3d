//===- SimulatorTest.cpp - Tests of the simulator's interface -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/Simulator.h"
#include "tile/Target/Assembler.h"
#include "llvm/ADT/SmallString.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace tile;

static constexpr StringLiteral Source = R"(
  .cpu "tpu-v4"
  .buffer step, smem, size=4, type="i32"
  .contents step
  .long 5
  .entry main(smem)
  sld s1, [s0] #0
  sld s2, [&step] @step
  { sadd s1, s1, s2; ret }
  { sst s1, [s0]; print "done" }
  .location 0, file="a.py", line=1
)";

/// Runs the program on the number 2, and returns what it prints and stores.
static Expected<std::string> run(StringRef Program) {
  std::string Printed;
  raw_string_ostream OS(Printed);
  Expected<Simulator> Sim =
      Simulator::load({Program, "program"}, {"", 100, HostISA::Portable, &OS});
  if (!Sim)
    return Sim.takeError();
  uint8_t Bytes[] = {2, 0, 0, 0};
  HostArray Array{"array", {HostType::Signed, 4, {1}}, Bytes, nullptr};
  if (Error Failure = Sim->setArguments(Array))
    return Failure;
  if (Error Failure = Sim->setResultCount(1))
    return Failure;
  if (Error Failure = Sim->run().takeError())
    return Failure;
  Sim->readResult(0, Bytes);
  return Printed + " " + std::to_string(Bytes[0]);
}

static SmallString<0> makeObject() {
  SmallString<0> Object;
  raw_svector_ostream OS(Object);
  cantFail(assemble({Source, "source"}, cantFail(Machine::get(DefaultCPU)),
                    ProgramForm::Object, OS));
  return Object;
}

TEST(SimulatorTest, RunsAssemblyAndObjectsFromMemory) {
  EXPECT_EQ(cantFail(run(Source)), "done 7");
  EXPECT_EQ(cantFail(run(makeObject())), "done 7");
}

TEST(SimulatorTest, ADamagedObjectRunsOrGetsALocatedError) {
  const SmallString<0> Object = makeObject();
  size_t NumErrors = 0;
  for (size_t Index = 0; Index != Object.size(); ++Index) {
    SmallString<0> Damaged = Object;
    Damaged[Index] ^= 1 << Index % 8;
    if (Error Failure = run(Damaged).takeError()) {
      EXPECT_NE(toString(std::move(Failure)).find(": error: "),
                std::string::npos);
      ++NumErrors;
    }
  }
  EXPECT_GT(NumErrors, Object.size() / 4);
}
