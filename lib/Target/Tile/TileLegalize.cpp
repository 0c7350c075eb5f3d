//===- TileLegalize.cpp - The pass that legalises IR ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// After an error diagnostic the pass empties the module, so that the passes
// after it can still run.
//
//===----------------------------------------------------------------------===//

#include "Legalize/Legalize.h"
#include "Tile.h"
#include "TileTargetMachine.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/Pass.h"

using namespace llvm;
using namespace tile::legalize;

namespace {

class TileLegalize : public ModulePass {
public:
  static char ID;

  TileLegalize() : ModulePass(ID) {}

  StringRef getPassName() const override { return "Tile IR legalisation"; }
  bool runOnModule(Module &M) override;
};

} // namespace

char TileLegalize::ID = 0;

INITIALIZE_PASS(TileLegalize, "tile-legalize", "Tile IR legalisation", false,
                false)

ModulePass *llvm::createTileLegalizePass() { return new TileLegalize; }

bool TileLegalize::runOnModule(Module &M) {
  // The pass is added before the configuration is, so it cannot require it.
  auto &TM =
      getAnalysisIfAvailable<TargetPassConfig>()->getTM<TileTargetMachine>();
  if (legalizeModule(M, TM.getMachine()))
    return true;
  for (Function &F : M)
    F.deleteBody();
  for (GlobalVariable &Global : make_early_inc_range(M.globals())) {
    Global.replaceAllUsesWith(PoisonValue::get(Global.getType()));
    Global.eraseFromParent();
  }
  return true;
}
