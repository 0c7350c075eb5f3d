//===- TileObjectReader.cpp - Programs from objects -----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Disassembler/TileObjectReader.h"
#include "MCTargetDesc/TileEncoding.h"
#include "MCTargetDesc/TileOperands.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace llvm::Tile;

using Word = support::ulittle32_t;

std::optional<uint32_t> TileProgram::findBundle(uint32_t Address) const {
  auto Found = partition_point(
      Bundles, [Address](const Bundle &B) { return B.Address < Address; });
  if (Address != (Found == Bundles.end() ? EndAddress : Found->Address))
    return std::nullopt;
  return Found - Bundles.begin();
}

/// Returns false if the bytes at \p Cursor are not an operation.
static bool decodeOperation(const DataExtractor &Code,
                            DataExtractor::Cursor &Cursor, MCInst &Inst) {
  uint64_t Bits = Code.getU64(Cursor);
  unsigned Encoding = Bitfield::get<EncodingField>(Bits);
  const InstrRecord *Record = lookupInstrByEncoding(Encoding);
  if (Encoding == 0 || !Record)
    return false;
  Inst.setOpcode(Record->Opcode);
  Inst.setFlags(Bitfield::get<EndOfBundleField>(Bits) ? EndOfBundleFlag : 0);

  uint64_t Codes = Bits >> FirstOperandBit;
  for (const MCOperandInfo &Info : getOperandInfos(Record->Opcode)) {
    uint8_t Byte = std::exchange(Codes, Codes >> 8);
    MCRegister Reg = getRegisterOfCode(Byte);
    if (isInlineNumber(Info.OperandType))
      Inst.addOperand(MCOperand::createImm(Byte));
    else if (Byte == LiteralCode && acceptsImmediate(Info))
      Inst.addOperand(MCOperand::createImm(Code.getU32(Cursor)));
    else if (Reg && acceptsRegister(Info, Reg))
      Inst.addOperand(MCOperand::createReg(Reg));
    else
      return false;
  }

  unsigned Guard = Bitfield::get<GuardField>(Bits);
  bool Negate = Bitfield::get<NegateField>(Bits);
  Inst.addOperand(MCOperand::createReg(
      Guard == NoGuard ? MCRegister()
                       : getRegisterOfCode(PredicateCode + Guard)));
  Inst.addOperand(MCOperand::createImm(Negate));
  return Codes == 0 && !(Guard == NoGuard && Negate);
}

static Error decodeBundles(StringRef Text, TileProgram &Program) {
  if (Text.size() > UINT32_MAX - CodeBase)
    return createStringError("the code is too large");
  DataExtractor Code(Text, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  DataExtractor::Cursor Cursor(0);
  bool StartsBundle = true;
  while (!Code.eof(Cursor) || !StartsBundle) {
    uint32_t Address = CodeBase + Cursor.tell();
    if (StartsBundle)
      Program.Bundles.push_back(
          {Address, uint32_t(Program.Operations.size()), 0});
    ++Program.Bundles.back().NumOperations;
    MCInst &Inst = Program.Operations.emplace_back().Inst;
    bool IsValid = decodeOperation(Code, Cursor, Inst);
    if (errorToBool(Cursor.takeError()))
      return createStringError("the code ends within a bundle");
    if (!IsValid)
      return createStringError(
          formatv("invalid instruction at address {0:x}", Address));
    StartsBundle = Inst.getFlags() & EndOfBundleFlag;
  }
  Program.EndAddress = CodeBase + Text.size();
  return Cursor.takeError();
}

static Expected<ArrayRef<Word>> getWords(const StringMap<StringRef> &Sections,
                                         StringRef Name, size_t Count) {
  StringRef Bytes = Sections.lookup(Name);
  if (Bytes.size() != Count * sizeof(Word))
    return createStringError("section " + Name + " has the wrong size");
  return ArrayRef(reinterpret_cast<const Word *>(Bytes.data()), Count);
}

static bool hasValidReferences(const TileOperation &Op,
                               const TileProgram &Program) {
  auto IsIn = [](uint32_t Index, const auto &Table) {
    return Index == tile::NoIndex || Index < Table.size();
  };
  const tile::ProgramInfo &Info = Program.Info;
  for (auto [Operand, Kind] :
       zip(Op.Inst, getOperandInfos(Op.Inst.getOpcode())))
    if ((Kind.OperandType == OPERAND_TEXT &&
         uint64_t(Operand.getImm()) >= Info.Texts.size()) ||
        (Kind.OperandType == OPERAND_LABEL &&
         !Program.findBundle(Operand.getImm())))
      return false;
  return IsIn(Op.Location, Info.Locations) &&
         IsIn(Op.Buffers[0], Info.Buffers) && IsIn(Op.Buffers[1], Info.Buffers);
}

static Error readAnnotations(const StringMap<StringRef> &Sections,
                             TileProgram &Program) {
  Expected<ArrayRef<Word>> Words =
      getWords(Sections, AnnotationsSection, 3 * Program.Operations.size());
  if (!Words)
    return Words.takeError();
  for (auto [Index, Op] : enumerate(Program.Operations)) {
    const Word *Fields = &(*Words)[3 * Index];
    Op.Location = Fields[0];
    Op.Buffers = {Fields[1], Fields[2]};
    if (!hasValidReferences(Op, Program))
      return createStringError(formatv(
          "operation {0} refers to a bundle or table entry that does not exist",
          Index));
  }
  return Error::success();
}

static Error readFunctions(const StringMap<StringRef> &Sections,
                           TileProgram &Program) {
  Expected<ArrayRef<Word>> Addresses =
      getWords(Sections, FunctionsSection, Program.Info.Functions.size());
  if (!Addresses)
    return Addresses.takeError();
  StringSet<> Names;
  for (auto [Function, Address] : zip(Program.Info.Functions, *Addresses)) {
    std::optional<uint32_t> Start = Program.findBundle(Address);
    if (!Start || Function.Name.empty() || !Names.insert(Function.Name).second)
      return createStringError("function '" + Function.Name +
                               "' has no name of its own or no valid address");
    Program.FunctionStarts.push_back(*Start);
  }
  return Error::success();
}

static Error readBuffers(const StringMap<StringRef> &Sections,
                         TileProgram &Program) {
  for (auto [Index, Buffer] : enumerate(Program.Info.Buffers)) {
    if (Error Failure =
            checkBufferFits(Buffer, Program.Machine.getGeneration()))
      return Failure;
    auto Found = Sections.find((ContentsSectionPrefix + Twine(Index)).str());
    if (Found == Sections.end())
      continue;
    if (Found->second.size() > Buffer.Size)
      return createStringError(
          formatv("buffer '{0}' has {1} bytes of contents, but a size of {2}",
                  Buffer.Name, Found->second.size(), Buffer.Size));
    Program.Contents[Index] = Found->second;
  }
  return Error::success();
}

static Expected<StringMap<StringRef>> readSections(StringRef Object) {
  if (!Object.starts_with(ELF::ElfMagic))
    return createStringError("not an ELF object");
  auto File = object::ELF64LEFile::create(Object);
  if (!File)
    return File.takeError();
  const auto &Header = File->getHeader();
  if (Header.getFileClass() != ELF::ELFCLASS64 ||
      Header.e_machine != ELFMachine)
    return createStringError("the object is for another machine than Tile");
  if (Header.e_flags != tile::ProgramFormatVersion)
    return createStringError(formatv(
        "the object has format version {0}, but this tool reads version {1}",
        uint32_t(Header.e_flags), tile::ProgramFormatVersion));
  auto Headers = File->sections();
  if (!Headers)
    return Headers.takeError();
  StringMap<StringRef> Sections;
  for (const auto &Section : *Headers) {
    Expected<StringRef> Name = File->getSectionName(Section);
    if (!Name)
      return Name.takeError();
    Expected<ArrayRef<uint8_t>> Bytes = File->getSectionContents(Section);
    if (!Bytes)
      return Bytes.takeError();
    Sections[*Name] = toStringRef(*Bytes);
  }
  return Sections;
}

Expected<TileProgram> llvm::readTileObject(MemoryBufferRef Object) {
  Expected<StringMap<StringRef>> Sections = readSections(Object.getBuffer());
  if (!Sections)
    return Sections.takeError();
  Expected<tile::ProgramInfo> Info =
      tile::parseProgramInfo(Sections->lookup(TablesSection));
  if (!Info)
    return createStringError("malformed section " + TablesSection + ": " +
                             toString(Info.takeError()));
  Expected<tile::Machine> Machine =
      tile::Machine::get(Info->CPU, Info->Features);
  if (!Machine)
    return Machine.takeError();
  if (Error Failure = Machine->getGeneration().checkSlice(Info->Slice))
    return Failure;
  TileProgram Program{*Machine, std::move(*Info)};
  if (Error Failure = decodeBundles(Sections->lookup(".text"), Program))
    return Failure;
  for (auto *Read : {readAnnotations, readFunctions, readBuffers})
    if (Error Failure = Read(*Sections, Program))
      return Failure;
  return Program;
}
