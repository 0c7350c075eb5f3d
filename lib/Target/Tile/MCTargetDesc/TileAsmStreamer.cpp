//===- TileAsmStreamer.cpp - Programs as assembly text --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileEncoding.h"
#include "MCTargetDesc/TileInstPrinter.h"
#include "MCTargetDesc/TileObjectEmission.h"
#include "MCTargetDesc/TileTargetStreamer.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCFixup.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace tile;

namespace {

class TileAsmStreamer : public TileTargetStreamer {
public:
  using TileTargetStreamer::TileTargetStreamer;

  void emitMachine(const tile::Machine &Machine) override;
  void emitSlice(SliceSize Size) override;
  uint32_t emitBuffer(const BufferInfo &Buffer) override;
  void emitContents(uint32_t Buffer) override;
  void emitData(StringRef Bytes) override;
  void
  emitFunction(MCSymbol *Symbol,
               std::optional<std::vector<std::string>> Parameters) override;
  void finish() override;
  /// Sections are implied by .contents, .function and .entry.
  void changeSection(const MCSection *, MCSection *, uint32_t,
                     raw_ostream &) override {}

private:
  void emitOperations(ArrayRef<TileOperation> Bundle) override;
  void printOperation(const TileOperation &Op);
  void printEncoding(MCInst Inst, bool EndsBundle);
  std::string makeLabel(StringRef Name);
  void endLine() {
    Streamer.emitRawText(Line);
    Line.clear();
  }

  SmallString<128> Line;
  raw_svector_ostream OS{Line};
  std::vector<std::string> BufferLabels;
  StringSet<> UsedLabels;
};

} // namespace

static void printValue(raw_ostream &OS, const std::string &Value) {
  Tile::printQuoted(OS, Value);
}
static void printValue(raw_ostream &OS, std::optional<uint64_t> Value) {
  OS << *Value;
}

template <typename T>
static void printFields(raw_ostream &OS, const T &Record) {
  T::forEachField(Record, [&]<typename Field>(StringRef Key, const Field &F) {
    if (F == Field())
      return;
    OS << ", " << Key << '=';
    printValue(OS, F);
  });
}

static bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

static void printWord(raw_ostream &OS, StringRef Word) {
  if (!Word.empty() && !isDigit(Word[0]) && all_of(Word, isWordCharacter))
    OS << Word;
  else
    Tile::printQuoted(OS, Word);
}

void TileAsmStreamer::emitMachine(const tile::Machine &Machine) {
  TileTargetStreamer::emitMachine(Machine);
  OS << ".format " << ProgramFormatVersion << "\n.cpu \"" << getInfo().CPU
     << '"';
  if (!getInfo().Features.empty())
    OS << ", \"" << getInfo().Features << '"';
  endLine();
}

void TileAsmStreamer::emitSlice(SliceSize Size) {
  TileTargetStreamer::emitSlice(Size);
  if (Size.isOneCore())
    return;
  OS << ".slice " << Size.Devices << ", " << Size.Cores;
  endLine();
}

/// A short identifier like \p Name that no other buffer has.
std::string TileAsmStreamer::makeLabel(StringRef Name) {
  std::string Label = Name.take_front(24).str();
  std::replace_if(Label.begin(), Label.end(), std::not_fn(isWordCharacter),
                  '_');
  if (Label.empty() || isDigit(Label[0]))
    Label.insert(0, "_");
  if (!UsedLabels.insert(Label).second)
    Label += "." + utostr(BufferLabels.size());
  return Label;
}

uint32_t TileAsmStreamer::emitBuffer(const BufferInfo &Buffer) {
  BufferLabels.push_back(makeLabel(Buffer.Name));
  BufferInfo Shown = Buffer;
  if (Shown.Name == BufferLabels.back())
    Shown.Name.clear();
  OS << ".buffer " << BufferLabels.back() << ", "
     << getSpaceKeyword(Buffer.Space);
  // Left out, these would get other values from the assembler.
  if (Buffer.Address == 0)
    OS << ", address=0";
  if (Buffer.Name.empty())
    OS << ", name=\"\"";
  printFields(OS, Shown);
  endLine();
  return TileTargetStreamer::emitBuffer(Buffer);
}

void TileAsmStreamer::emitContents(uint32_t Buffer) {
  TileTargetStreamer::emitContents(Buffer);
  OS << ".contents " << BufferLabels[Buffer];
  endLine();
}

void TileAsmStreamer::emitData(StringRef Bytes) {
  constexpr size_t LineBytes = 3 << 10;
  if (Bytes.size() < LineBytes)
    return Streamer.emitBytes(Bytes);
  for (; !Bytes.empty(); Bytes = Bytes.substr(LineBytes)) {
    OS << "\t.base64\t\"" << encodeBase64(Bytes.take_front(LineBytes)) << '"';
    endLine();
  }
}

void TileAsmStreamer::emitFunction(
    MCSymbol *Symbol, std::optional<std::vector<std::string>> Parameters) {
  TileTargetStreamer::emitFunction(Symbol, Parameters);
  OS << (Parameters ? "\n.entry " : "\n.function ");
  printWord(OS, Symbol->getName());
  if (Parameters) {
    ListSeparator Comma;
    OS << '(';
    for (StringRef Type : *Parameters)
      printWord(OS << Comma, Type);
    OS << ')';
  }
  endLine();
  // The directive stands for the label, so define that without printing it.
  Streamer.MCStreamer::emitLabel(Symbol);
}

void TileAsmStreamer::printOperation(const TileOperation &Op) {
  constexpr size_t AnnotationColumn = 52;
  Tile::printInstruction(OS, Op.Inst, getInfo().Texts,
                         getContext().getAsmInfo());
  auto [Target, Source] = Op.Buffers;
  if (Op.Location == NoIndex && Target == NoIndex && Source == NoIndex)
    return;
  if (Line.size() < AnnotationColumn)
    Line.resize(AnnotationColumn, ' ');
  if (Op.Location != NoIndex)
    OS << " #" << Op.Location;
  if (Target != NoIndex)
    OS << " @" << BufferLabels[Target];
  if (Source != NoIndex)
    OS << (Target == NoIndex ? " @? @" : " @") << BufferLabels[Source];
}

/// As in llvm-mc, an A stands for a byte of an address that is not known yet.
void TileAsmStreamer::printEncoding(MCInst Inst, bool EndsBundle) {
  Inst.setFlags(EndsBundle ? Tile::EndOfBundleFlag : 0);
  SmallString<32> Bytes;
  SmallVector<MCFixup> Fixups;
  std::unique_ptr<MCCodeEmitter>(createTileMCCodeEmitter())
      ->encodeInstruction(Inst, Bytes, Fixups,
                          getMachine()->getSubtargetInfo());
  OS << " // encoding: [";
  ListSeparator Comma(",");
  for (size_t Offset : seq(Bytes.size())) {
    OS << Comma;
    if (any_of(Fixups, [&](const MCFixup &Fixup) {
          return Offset - Fixup.getOffset() < sizeof(uint32_t);
        }))
      OS << 'A';
    else
      OS << format_hex(uint8_t(Bytes[Offset]), 4);
  }
  OS << ']';
}

void TileAsmStreamer::emitOperations(ArrayRef<TileOperation> Bundle) {
  for (const TileOperation &Op : Bundle) {
    OS << (&Op == &Bundle.front() ? "  { " : "    ");
    printOperation(Op);
    if (&Op == &Bundle.back())
      OS << " }";
    if (getContext().getTargetOptions()->ShowMCEncoding)
      printEncoding(Op.Inst, &Op == &Bundle.back());
    endLine();
  }
}

void TileAsmStreamer::finish() {
  for (auto [Index, Location] : enumerate(getInfo().Locations)) {
    OS << (Index == 0 ? "\n" : "") << ".location " << Index;
    printFields(OS, Location);
    endLine();
  }
}

MCTargetStreamer *llvm::createTileAsmTargetStreamer(MCStreamer &S) {
  return new TileAsmStreamer(S);
}
