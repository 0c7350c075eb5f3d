//===- TileMCTargetDesc.cpp - Registers the MC layer ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileMCTargetDesc.h"
#include "MCTargetDesc/TileBaseInfo.h"
#include "MCTargetDesc/TileInstPrinter.h"
#include "MCTargetDesc/TileObjectEmission.h"
#include "MCTargetDesc/TileOperands.h"
#include "MCTargetDesc/TileTargetStreamer.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfoELF.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include <mutex>

using namespace llvm;

#define GET_INSTRINFO_MC_DESC
#include "TileGenInstrInfo.inc"

#define GET_REGINFO_MC_DESC
#include "TileGenRegisterInfo.inc"

#define GET_SUBTARGETINFO_MC_DESC
#include "TileGenSubtargetInfo.inc"

namespace {
struct TileMCAsmInfo : MCAsmInfoELF {
  TileMCAsmInfo() {
    CommentString = "//";
    HasDotTypeDotSizeDirective = false;
    HasSingleParameterDotFile = false;
    HasFunctionAlignment = false;
    HasIdentDirective = false;
    UseAtForSpecifier = false;
    PreserveAsmComments = false;
  }

  bool isValidUnquotedName(StringRef Name) const override {
    return MCAsmInfo::isValidUnquotedName(Name) && !isDigit(Name[0]) &&
           Name[0] != '$' && !Tile::looksLikeRegister(Name);
  }

  MCSection *getStackSection(MCContext &, bool) const override {
    return nullptr;
  }
};
} // namespace

Target &llvm::getTheTileTarget() {
  static Target TheTarget;
  return TheTarget;
}

static MCInstrInfo *createInstrInfo() {
  auto *Info = new MCInstrInfo();
  InitTileMCInstrInfo(Info);
  return Info;
}

static MCRegisterInfo *createRegisterInfo(const Triple &) {
  auto *Info = new MCRegisterInfo();
  InitTileMCRegisterInfo(Info, Tile::S29);
  return Info;
}

const MCInstrInfo &Tile::getInstrInfo() {
  static const std::unique_ptr<MCInstrInfo> Info(createInstrInfo());
  return *Info;
}

MCSubtargetInfo *Tile::createSubtargetInfo(StringRef CPU, StringRef Features) {
  if (CPU.empty())
    CPU = tile::DefaultCPU;
  return createTileMCSubtargetInfoImpl(Triple(tile::TargetTriple), CPU, CPU,
                                       Features);
}

static void registerEmission(Target &T) {
  TargetRegistry::RegisterMCInstPrinter(
      T,
      [](const Triple &, unsigned, const MCAsmInfo &MAI, const MCInstrInfo &MII,
         const MCRegisterInfo &MRI) -> MCInstPrinter * {
        return new TileInstPrinter(MAI, MII, MRI);
      });
  TargetRegistry::RegisterMCCodeEmitter(
      T, [](auto &, auto &) { return createTileMCCodeEmitter(); });
  TargetRegistry::RegisterMCAsmBackend(
      T, [](auto &, auto &, auto &, auto &) { return createTileAsmBackend(); });
  TargetRegistry::RegisterAsmTargetStreamer(
      T, [](MCStreamer &S, auto &, auto *) {
        return createTileAsmTargetStreamer(S);
      });
  TargetRegistry::RegisterObjectTargetStreamer(
      T, [](MCStreamer &S, auto &) { return createTileELFTargetStreamer(S); });
  TargetRegistry::RegisterNullTargetStreamer(
      T, [](MCStreamer &S) -> MCTargetStreamer * {
        return new TileTargetStreamer(S);
      });
}

static void registerMC() {
  Target &T = getTheTileTarget();
  // Stock LLVM parses Tile's triple as an unknown architecture. Matching that
  // would capture every mistyped triple, so the target is found by name only.
  TargetRegistry::RegisterTarget(T, "tile", "TPU-style VLIW core", "Tile",
                                 [](Triple::ArchType) { return false; });
  TargetRegistry::RegisterMCAsmInfo(
      T,
      [](const MCRegisterInfo &, const Triple &,
         const MCTargetOptions &) -> MCAsmInfo * { return new TileMCAsmInfo; });
  TargetRegistry::RegisterMCInstrInfo(T, createInstrInfo);
  TargetRegistry::RegisterMCRegInfo(T, createRegisterInfo);
  TargetRegistry::RegisterMCSubtargetInfo(
      T, [](const Triple &, StringRef CPU, StringRef Features) {
        return Tile::createSubtargetInfo(CPU, Features);
      });
  registerEmission(T);
}

void llvm::initializeTileMC() {
  static std::once_flag Once;
  std::call_once(Once, registerMC);
}
