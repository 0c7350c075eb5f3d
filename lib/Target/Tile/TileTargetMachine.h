//===- TileTargetMachine.h - Tile's target machine --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILETARGETMACHINE_H
#define TILE_LIB_TARGET_TILE_TILETARGETMACHINE_H

#include "TileSubtarget.h"
#include "llvm/CodeGen/CodeGenTargetMachineImpl.h"

namespace llvm {

/// A whole program runs on one core, so there is one subtarget, whatever the
/// attributes of its functions say.
class TileTargetMachine : public CodeGenTargetMachineImpl {
public:
  TileTargetMachine(const tile::Machine &Machine, const TargetOptions &Options,
                    CodeGenOptLevel Level);

  const tile::Machine &getMachine() const { return Subtarget.getMachine(); }

  const TileSubtarget *getSubtargetImpl(const Function &) const override {
    return &Subtarget;
  }
  TargetLoweringObjectFile *getObjFileLowering() const override {
    return ObjectFile.get();
  }
  TargetTransformInfo getTargetTransformInfo(const Function &F) const override;
  TargetPassConfig *createPassConfig(PassManagerBase &PM) override;
  bool addPassesToEmitFile(PassManagerBase &PM, raw_pwrite_stream &Out,
                           raw_pwrite_stream *DwoOut, CodeGenFileType FileType,
                           bool DisableVerify,
                           MachineModuleInfoWrapperPass *MachineInfo) override;
  MachineFunctionInfo *
  createMachineFunctionInfo(BumpPtrAllocator &Allocator, const Function &F,
                            const TargetSubtargetInfo *STI) const override;
  bool targetSchedulesPostRAScheduling() const override { return true; }

private:
  std::unique_ptr<TargetLoweringObjectFile> ObjectFile;
  TileSubtarget Subtarget;
  /// False while a driver puts together single passes, as for -run-pass.
  bool BuildsWholePipeline = false;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILETARGETMACHINE_H
