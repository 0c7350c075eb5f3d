//===- TilePlaceBuffers.cpp - Gives each global an address ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A program is never linked, so the compiler can know every data address. They
// then fold into immediates like any other constant.
//
//===----------------------------------------------------------------------===//

#include "Legalize/PlaceVariables.h"
#include "Tile.h"
#include "TileTargetMachine.h"
#include "tile/Target/Buffers.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/Support/MathExtras.h"
#include <array>

using namespace llvm;

#define DEBUG_TYPE "tile-place-buffers"

bool tile::isBuffer(const GlobalVariable &GV) {
  return GV.getSection() != "llvm.metadata" &&
         !GV.getName().starts_with("llvm.");
}

static std::optional<uint64_t> findAddress(const GlobalVariable &GV) {
  uint64_t Address = 0;
  if (GV.getAttribute(tile::buffer_attr::Address)
          .getValueAsString()
          .getAsInteger(0, Address))
    return std::nullopt;
  return Address;
}

uint64_t tile::getBufferAddress(const GlobalVariable &GV) {
  return findAddress(GV).value_or(0);
}

namespace {
class TilePlaceBuffers : public ModulePass {
public:
  static char ID;
  TilePlaceBuffers() : ModulePass(ID) {}

  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<TargetPassConfig>();
    AU.setPreservesAll();
  }
  bool runOnModule(Module &M) override;

private:
  Error reserve(const GlobalVariable &GV, uint64_t Address);
  Error place(Module &M);

  const tile::Generation *Gen = nullptr;
  /// The end of the highest buffer in each address space.
  std::array<uint64_t, 4> Tops{};
};
} // namespace

char TilePlaceBuffers::ID;
INITIALIZE_PASS_BEGIN(TilePlaceBuffers, DEBUG_TYPE, "Tile buffer placement",
                      false, false)
INITIALIZE_PASS_DEPENDENCY(TargetPassConfig)
INITIALIZE_PASS_END(TilePlaceBuffers, DEBUG_TYPE, "Tile buffer placement",
                    false, false)

ModulePass *llvm::createTilePlaceBuffersPass() { return new TilePlaceBuffers; }

static Error makeError(const GlobalVariable &GV, const Twine &Problem) {
  return createStringError("global '" + GV.getName() + "' " + Problem);
}

static Error check(const GlobalVariable &GV) {
  if (GV.getAddressSpace() > tile::Semaphores)
    return makeError(GV, "is in an unknown address space");
  if (GV.isThreadLocal())
    return makeError(GV, "is thread-local, but the core has no threads");
  if (!GV.getValueType()->isSized() ||
      (GV.isDeclaration() && !GV.hasAttributes()))
    return makeError(GV, "is not defined");
  if (GV.hasAttribute(tile::buffer_attr::Address) && !findAddress(GV))
    return makeError(GV, "has an address that is not a number");
  return Error::success();
}

Error TilePlaceBuffers::reserve(const GlobalVariable &GV, uint64_t Address) {
  auto Space = static_cast<tile::AddressSpace>(GV.getAddressSpace());
  uint64_t Size = GV.getDataLayout().getTypeAllocSize(GV.getValueType());
  uint64_t End = SaturatingAdd(Address, std::max<uint64_t>(Size, 1));
  if (End > Gen->getMemoryBytes(Space))
    return makeError(GV, "does not fit: it would end at byte " + Twine(End) +
                             " of " + tile::getMemoryName(Space) +
                             ", which holds " +
                             Twine(Gen->getMemoryBytes(Space)));
  Tops[Space] = std::max(Tops[Space], End);
  return Error::success();
}

/// Whether \p GV may be the end of a DMA. The smallest SMEM has only 16
/// granules.
static bool mayBeCopied(const GlobalVariable &GV) {
  if (GV.getAddressSpace() == tile::SMEM)
    return GV.hasAttributes() || !tile::legalize::hasOnlyScalarUses(GV);
  return GV.getAddressSpace() != tile::Semaphores;
}

Error TilePlaceBuffers::place(Module &M) {
  // Address 0 is the null pointer.
  Tops.fill(1);
  SmallVector<GlobalVariable *> Unplaced;
  for (GlobalVariable &GV : M.globals()) {
    if (!tile::isBuffer(GV) ||
        (GV.use_empty() && GV.isDeclaration() && !GV.hasAttributes()))
      continue;
    if (Error E = check(GV))
      return E;
    if (std::optional<uint64_t> Address = findAddress(GV)) {
      if (Error E = reserve(GV, *Address))
        return E;
    } else {
      Unplaced.push_back(&GV);
    }
  }

  for (GlobalVariable *GV : Unplaced) {
    unsigned Space = GV->getAddressSpace();
    // No two buffers in VMEM may share a row.
    uint64_t Least = mayBeCopied(*GV) ? Gen->DmaGranule : 4;
    if (Space == tile::VMEM)
      Least = std::max<uint64_t>(Least, tile::RowBytes);
    uint64_t Address =
        alignTo(Tops[Space], std::max(Align(Least),
                                      M.getDataLayout().getPreferredAlign(GV)));
    if (Error E = reserve(*GV, Address))
      return E;
    GV->addAttribute(tile::buffer_attr::Address, utostr(Address));
  }
  return Error::success();
}

bool TilePlaceBuffers::runOnModule(Module &M) {
  Gen = &getAnalysis<TargetPassConfig>()
             .getTM<TileTargetMachine>()
             .getMachine()
             .getGeneration();
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  if (Error E = place(M))
    M.getContext().emitError(toString(std::move(E)));
  return true;
}
