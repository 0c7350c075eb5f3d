//===- Trace.cpp - Tracing a pass's decisions -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Trace.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

static std::optional<Regex> &getPattern() {
  static std::optional<Regex> Pattern;
  return Pattern;
}

Error tile::enableTracing(StringRef Pattern) {
  std::string Fault;
  if (Pattern.empty() || getPattern().emplace(Pattern).isValid(Fault))
    return Error::success();
  getPattern().reset();
  return createStringError("in -trace-passes: " + Fault);
}

bool tile::isTracing(StringRef Pass) {
  return getPattern() && getPattern()->match(Pass);
}

void tile::writeTrace(StringRef Pass, const formatv_object_base &Line) {
  errs() << Pass << ": " << Line << '\n';
}
