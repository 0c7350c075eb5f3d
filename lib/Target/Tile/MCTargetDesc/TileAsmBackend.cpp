//===- TileAsmBackend.cpp - Resolution of code addresses ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// No linker knows Tile, so an object is a whole program without relocations.
///
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileEncoding.h"
#include "MCTargetDesc/TileObjectEmission.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAssembler.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCELFObjectWriter.h"
#include "llvm/MC/MCSection.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/MC/MCValue.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace {

struct TileELFObjectWriter : MCELFObjectTargetWriter {
  TileELFObjectWriter()
      : MCELFObjectTargetWriter(/*Is64Bit=*/true, /*OSABI=*/0, Tile::ELFMachine,
                                /*HasRelocationAddend=*/true) {}

  unsigned getRelocType(const MCFixup &, const MCValue &, bool) const override {
    llvm_unreachable("every fixup is resolved");
  }
};

class TileAsmBackend : public MCAsmBackend {
public:
  TileAsmBackend() : MCAsmBackend(endianness::little) {}

  std::unique_ptr<MCObjectTargetWriter>
  createObjectTargetWriter() const override {
    return std::make_unique<TileELFObjectWriter>();
  }
  std::optional<bool> evaluateFixup(const MCFragment &, MCFixup &Fixup,
                                    MCValue &Target, uint64_t &Value) override;
  void applyFixup(const MCFragment &, const MCFixup &Fixup, const MCValue &,
                  uint8_t *Data, uint64_t Value, bool IsResolved) override;
  bool writeNopData(raw_ostream &, uint64_t Count,
                    const MCSubtargetInfo *) const override {
    return Count == 0;
  }

private:
  uint64_t getAddress(const MCSymbol *Symbol, SMLoc Loc) const;
};

} // namespace

uint64_t TileAsmBackend::getAddress(const MCSymbol *Symbol, SMLoc Loc) const {
  if (!Symbol)
    return 0;
  if (Symbol->isInSection() && Symbol->getSection().isText())
    return Tile::CodeBase + Asm->getSymbolOffset(*Symbol);
  getContext().reportError(Loc, "'" + Symbol->getName() +
                                    "' is not a function or a label");
  return 0;
}

std::optional<bool> TileAsmBackend::evaluateFixup(const MCFragment &Fragment,
                                                  MCFixup &Fixup,
                                                  MCValue &Target,
                                                  uint64_t &Value) {
  Value = getAddress(Target.getAddSym(), Fixup.getLoc()) -
          getAddress(Target.getSubSym(), Fixup.getLoc()) + Target.getConstant();
  // DWARF counts from the start of the section, as the symbol table does.
  if (Target.getAddSym() && !Target.getSubSym() &&
      Fragment.getParent()->getName().starts_with(".debug_"))
    Value -= Tile::CodeBase;
  return true;
}

void TileAsmBackend::applyFixup(const MCFragment &, const MCFixup &Fixup,
                                const MCValue &, uint8_t *Data, uint64_t Value,
                                bool) {
  unsigned Bits = getFixupKindInfo(Fixup.getKind()).TargetSize;
  if (!isIntN(Bits, Value) && !isUIntN(Bits, Value))
    getContext().reportError(Fixup.getLoc(), "the value does not fit in " +
                                                 Twine(Bits) + " bits");
  for (unsigned Byte = 0; Byte != Bits / 8; ++Byte)
    Data[Byte] = Value >> (8 * Byte);
}

MCAsmBackend *llvm::createTileAsmBackend() { return new TileAsmBackend; }
