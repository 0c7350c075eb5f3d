//===- TileTargetMachine.cpp - Tile's pass pipeline -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TileTargetMachine.h"
#include "MCTargetDesc/TileMCTargetDesc.h"
#include "Tile.h"
#include "TileMachineFunctionInfo.h"
#include "TileTargetTransformInfo.h"
#include "tile/Target/CodeGen.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetLoweringObjectFileImpl.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/InitializePasses.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Transforms/Scalar.h"
#include "llvm/Transforms/Utils.h"
#include <mutex>

using namespace llvm;

static TargetMachine *createFromNames(const Target &, const Triple &,
                                      StringRef CPU, StringRef Features,
                                      const TargetOptions &Options,
                                      std::optional<Reloc::Model>,
                                      std::optional<CodeModel::Model>,
                                      CodeGenOptLevel Level, bool) {
  std::optional<tile::Machine> Machine =
      expectedToOptional(tile::Machine::get(CPU, Features));
  return Machine ? new TileTargetMachine(*Machine, Options, Level) : nullptr;
}

static void registerCodeGen() {
  initializeTileMC();
  TargetRegistry::RegisterTargetMachine(getTheTileTarget(), createFromNames);
  registerTileAsmPrinter();

  PassRegistry &Registry = *PassRegistry::getPassRegistry();
  initializeCore(Registry);
  initializeCodeGen(Registry);
  initializeScalarOpts(Registry);
  initializeTransformUtils(Registry);
  initializeTarget(Registry);
  initializeTileLegalizePass(Registry);
  initializeTilePreparePass(Registry);
  initializeTilePlaceBuffersPass(Registry);
  initializeTileISelPass(Registry);
  initializeTileJoinBlocksPass(Registry);
  initializeTileFoldOperandsPass(Registry);
  initializeTileSchedulePass(Registry);
  initializeTileRebaseAccessesPass(Registry);
  initializeTileLayoutBlocksPass(Registry);
  initializeTileBundlePass(Registry);
}

void tile::initializeCodeGen() {
  static std::once_flag Once;
  std::call_once(Once, registerCodeGen);
}

std::unique_ptr<TargetMachine>
tile::createTargetMachine(const Machine &Target, CodeGenOptLevel Level) {
  initializeCodeGen();
  TargetOptions Options;
  Options.MCOptions.AsmVerbose = true;
  // Running off the end of a function must not run into the next.
  Options.TrapUnreachable = true;
  Options.NoTrapAfterNoreturn = true;
  return std::make_unique<TileTargetMachine>(Target, Options, Level);
}

Pass *tile::createPass(StringRef Name, TargetMachine &TM) {
  if (Name == "tile-isel")
    return createTileISelPass(static_cast<TileTargetMachine &>(TM));
  const PassInfo *Info = PassRegistry::getPassRegistry()->getPassInfo(Name);
  return Info && Info->getNormalCtor() ? Info->createPass() : nullptr;
}

TileTargetMachine::TileTargetMachine(const tile::Machine &Machine,
                                     const TargetOptions &Options,
                                     CodeGenOptLevel Level)
    : CodeGenTargetMachineImpl(getTheTileTarget(), tile::DataLayoutString,
                               Triple(tile::TargetTriple),
                               Machine.getGeneration().Name,
                               Machine.getFeatureString(), Options,
                               Reloc::Static, CodeModel::Small, Level),
      ObjectFile(std::make_unique<TargetLoweringObjectFileELF>()),
      Subtarget(*this, Machine) {
  initAsmInfo();
}

TargetTransformInfo
TileTargetMachine::getTargetTransformInfo(const Function &F) const {
  return TargetTransformInfo(std::make_unique<TileTTIImpl>(*this, F));
}

MachineFunctionInfo *TileTargetMachine::createMachineFunctionInfo(
    BumpPtrAllocator &Allocator, const Function &,
    const TargetSubtargetInfo *) const {
  return new (Allocator) TileMachineFunctionInfo;
}

namespace {
class TilePassConfig : public TargetPassConfig {
public:
  TilePassConfig(TileTargetMachine &TM, PassManagerBase &PM)
      : TargetPassConfig(TM, PM) {
    // Tile's own passes schedule, before and after register allocation.
    disablePass(&MachineSchedulerID);
    // Sharing a tail adds a branch, which costs more than the tail's bundles.
    setEnableTailMerge(false);
  }

  void addLegalization() { addPass(createTileLegalizePass()); }
  void addIRPasses() override;
  // It takes quadratic time on long blocks, and TileFoldOperands does what this
  // machine needs of it.
  void addCodeGenPrepare() override {}
  bool addPreISel() override;
  bool addInstSelector() override;
  void addPreRegAlloc() override;
  // The fast allocator never reuses a spill slot, and a slot takes 4 KiB of
  // VMEM.
  void addFastRegAlloc() override { addOptimizedRegAlloc(); }
  void addPreSched2() override;
  void addBlockPlacement() override { addPass(createTileLayoutBlocksPass()); }
  void addPreEmitPass2() override { addPass(createTileBundlePass()); }

private:
  bool isOptimizing() const { return getOptLevel() != CodeGenOptLevel::None; }
};
} // namespace

TargetPassConfig *TileTargetMachine::createPassConfig(PassManagerBase &PM) {
  auto *Config = new TilePassConfig(*this, PM);
  // The first hook, addIRPasses, comes after passes that would turn memcpy into
  // a loop over bytes and take some vectors apart.
  if (BuildsWholePipeline)
    Config->addLegalization();
  return Config;
}

bool TileTargetMachine::addPassesToEmitFile(
    PassManagerBase &PM, raw_pwrite_stream &Out, raw_pwrite_stream *DwoOut,
    CodeGenFileType FileType, bool DisableVerify,
    MachineModuleInfoWrapperPass *MachineInfo) {
  SaveAndRestore Whole(BuildsWholePipeline, true);
  return CodeGenTargetMachineImpl::addPassesToEmitFile(
      PM, Out, DwoOut, FileType, DisableVerify, MachineInfo);
}

void TilePassConfig::addIRPasses() {
  addPass(createTilePlaceBuffersPass());
  if (isOptimizing()) {
    addPass(createEarlyCSEPass());
    addPass(createLICMPass());
    addPass(createDeadCodeEliminationPass());
  }
  TargetPassConfig::addIRPasses();
}

bool TilePassConfig::addPreISel() {
  addPass(createTilePreparePass());
  return false;
}

bool TilePassConfig::addInstSelector() {
  addPass(createTileISelPass(getTM<TileTargetMachine>()));
  addPass(createTileJoinBlocksPass());
  addPass(createTileFoldOperandsPass());
  return false;
}

void TilePassConfig::addPreRegAlloc() {
  addPass(createTileSchedulePass());
  if (isOptimizing()) {
    addPass(createTileRebaseAccessesPass());
    addPass(&DeadMachineInstructionElimID);
    addPass(&OptimizePHIsLegacyID);
    addPass(&DeadMachineInstructionElimID);
  }
}

void TilePassConfig::addPreSched2() {
  if (isOptimizing())
    addPass(&IfConverterID);
}
