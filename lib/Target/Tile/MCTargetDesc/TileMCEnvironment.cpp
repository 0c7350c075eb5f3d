//===- TileMCEnvironment.cpp - An MCContext for one program ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileMCEnvironment.h"
#include "MCTargetDesc/TileInstPrinter.h"
#include "MCTargetDesc/TileMCTargetDesc.h"
#include "MCTargetDesc/TileObjectEmission.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormattedStream.h"

using namespace llvm;

static const Target &getRegisteredTarget() {
  initializeTileMC();
  return getTheTileTarget();
}

TileMCEnvironment::TileMCEnvironment(const tile::Machine &Machine,
                                     const SourceMgr *Sources)
    : Machine(Machine), TheTarget(getRegisteredTarget()),
      TheTriple(tile::TargetTriple),
      RegisterInfo(TheTarget.createMCRegInfo(TheTriple)),
      AsmInfo(TheTarget.createMCAsmInfo(*RegisterInfo, TheTriple, Options)),
      Context(TheTriple, AsmInfo.get(), RegisterInfo.get(),
              &Machine.getSubtargetInfo(), Sources, &Options) {
  ObjectFileInfo.initMCObjectFileInfo(Context, /*PIC=*/false);
  Context.setObjectFileInfo(&ObjectFileInfo);
}

std::unique_ptr<MCStreamer>
TileMCEnvironment::createStreamer(tile::ProgramForm Form,
                                  raw_pwrite_stream &OS) {
  if (Form != tile::ProgramForm::Object) {
    Options.ShowMCEncoding = Form == tile::ProgramForm::AssemblyWithEncodings;
    Context.setUseNamesOnTempLabels(true);
    return std::unique_ptr<MCStreamer>(TheTarget.createAsmStreamer(
        Context, std::make_unique<formatted_raw_ostream>(OS),
        std::make_unique<TileInstPrinter>(*AsmInfo, Tile::getInstrInfo(),
                                          *RegisterInfo),
        nullptr, nullptr));
  }
  std::unique_ptr<MCAsmBackend> Backend(createTileAsmBackend());
  std::unique_ptr<MCObjectWriter> Writer = Backend->createObjectWriter(OS);
  return std::unique_ptr<MCStreamer>(TheTarget.createMCObjectStreamer(
      TheTriple, Context, std::move(Backend), std::move(Writer),
      std::unique_ptr<MCCodeEmitter>(createTileMCCodeEmitter()),
      Machine.getSubtargetInfo()));
}
