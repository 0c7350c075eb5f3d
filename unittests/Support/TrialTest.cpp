//===- TrialTest.cpp - Tests of readers in a child process ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Trial.h"
#include "gtest/gtest.h"
#include <csignal>

using namespace llvm;
using namespace tile;

static std::string tryReader(function_ref<Error()> Read) {
  return toString(tryInChildProcess(/*InputBytes=*/0, Read));
}

TEST(TrialTest, ReturnsTheReadersVerdictAndNothingElse) {
  bool HasRun = false;
  EXPECT_EQ(tryReader([&] {
              HasRun = true;
              return Error::success();
            }),
            "");
  EXPECT_FALSE(HasRun);
  std::string Long(1 << 20, 'x');
  EXPECT_EQ(tryReader([&] { return createStringError(Long); }), Long);
}

TEST(TrialTest, SurvivesACrashAndAHang) {
  for (int Signal : {SIGABRT, SIGSEGV})
    EXPECT_EQ(tryReader([=] {
                std::raise(Signal);
                return Error::success();
              }),
              "its structure is damaged");
  EXPECT_EQ(tryReader([] {
              for (volatile bool Spins = true; Spins;)
                ;
              return Error::success();
            }),
            "its structure is damaged");
}
