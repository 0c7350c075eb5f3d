//===- TraceChanges.cpp - What each pass rewrote --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "tile/Driver/Pipelines.h"
#include "tile/Support/Trace.h"
#include <map>

using namespace mlir;

namespace {
class ChangeTracer : public PassInstrumentation {
public:
  void runBeforePass(Pass *Next, Operation *Root) override {
    if (tile::isTracing(Next->getArgument()))
      count(Root, -1);
  }
  void runAfterPass(Pass *Done, Operation *Root) override {
    if (!tile::isTracing(Done->getArgument()))
      return;
    count(Root, 1);
    for (auto [Name, Change] : std::exchange(Changes, {}))
      if (Change != 0)
        tile::writeTrace(
            Done->getArgument(),
            llvm::formatv("{0}{1} {2}", Change > 0 ? "+" : "", Change, Name));
  }

private:
  void count(Operation *Root, int64_t Sign) {
    Root->walk(
        [&](Operation *Op) { Changes[Op->getName().getStringRef()] += Sign; });
  }

  std::map<StringRef, int64_t> Changes;
};
} // namespace

void tile::traceChanges(PassManager &Passes) {
  Passes.addInstrumentation(std::make_unique<ChangeTracer>());
}
