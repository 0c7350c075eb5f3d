//===- MachineCode.cpp - Compare assembly and objects ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Text is assembled first, which does away with labels, spellings of numbers
// and expressions. Registers may be renamed, throughout the program.
//
//===----------------------------------------------------------------------===//

#include "Comparisons.h"
#include "Disassembler/TileObjectReader.h"
#include "MCTargetDesc/TileInstPrinter.h"
#include "MCTargetDesc/TileOperands.h"
#include "tile/Support/LocatedError.h"
#include "tile/Target/Assembler.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tile::diff {

namespace {

struct Source {
  Error read(MemoryBufferRef File);
  std::string getPlace(uint32_t Operation) const;

  StringRef Name;
  SmallString<0> Object;
  std::vector<TextPosition> Positions;
  std::optional<TileProgram> Program;
};

class Comparison {
public:
  Comparison(const Both<Source> &Sources, const Options &Opts)
      : Sources(Sources), A(*Sources[0].Program), B(*Sources[1].Program),
        Opts(Opts) {}

  Outcome run();

private:
  using Describer = function_ref<std::string(const TileProgram &)>;

  /// Compares what \p Describe says of each program. \p At is an operation.
  Outcome expect(const Twine &Subject, Describer Describe,
                 uint32_t At = NoIndex) const;
  Outcome compareBuffer(uint32_t Index) const;
  Outcome compareTables() const;
  void pinRegisters();
  bool isSame(Both<MCOperand> Operands, uint8_t Type);
  Outcome compareOperation(uint32_t Index);

  const Both<Source> &Sources;
  const TileProgram &A, &B;
  const Options &Opts;
  Renaming<MCRegister> Registers;
  /// A target moves when code is added before it, so that is reported first.
  Outcome Target;
};

} // namespace

Error Source::read(MemoryBufferRef File) {
  Name = File.getBufferIdentifier();
  if (!File.getBuffer().starts_with(ELF::ElfMagic)) {
    raw_svector_ostream OS(Object);
    if (Error Failure = assemble(File, cantFail(Machine::get(DefaultCPU)),
                                 ProgramForm::Object, OS)
                            .moveInto(Positions))
      return Failure;
    File = MemoryBufferRef(Object, Name);
  }
  if (Error Failure = readTileObject(File).moveInto(Program))
    return makeLocatedError(Name, std::move(Failure));
  return Error::success();
}

std::string Source::getPlace(uint32_t Operation) const {
  if (Operation == NoIndex || Program->Operations.empty())
    return Name.str();
  Operation = std::min<size_t>(Operation, Program->Operations.size() - 1);
  if (Positions.empty())
    return formatv("{0}: operation {1}", Name, Operation);
  return formatv("{0}:{1}:{2}", Name, Positions[Operation].Line,
                 Positions[Operation].Column);
}

Outcome Comparison::expect(const Twine &Subject, Describer Describe,
                           uint32_t At) const {
  std::string First = Describe(A), Second = Describe(B);
  if (First == Second)
    return std::nullopt;
  return Difference{
      Subject.str(),
      {{{Sources[0].getPlace(At), First}, {Sources[1].getPlace(At), Second}}}};
}

static std::string spell(const std::string &Text) {
  return Text.empty() ? "none" : Text;
}
static std::string spell(std::optional<uint64_t> Number) {
  return Number ? utostr(*Number) : "none";
}

static std::string getField(const BufferInfo &Buffer, StringRef Wanted) {
  std::string Found = getSpaceKeyword(Buffer.Space).str();
  BufferInfo::forEachField(Buffer, [&](StringRef Key, const auto &Value) {
    if (Key == Wanted)
      Found = spell(Value);
  });
  return Found;
}

Outcome Comparison::compareBuffer(uint32_t Index) const {
  const BufferInfo &Buffer = A.Info.Buffers[Index];
  SmallVector<StringRef> Keys = {"space"};
  BufferInfo::forEachField(Buffer, [&](StringRef Key, const auto &) {
    if (Key != "name" && Key != "source")
      Keys.push_back(Key);
  });
  for (StringRef Key : Keys)
    if (Outcome D =
            expect("the " + Key + " of buffer " + Buffer.Name, [&](auto &P) {
              return getField(P.Info.Buffers[Index], Key);
            }))
      return D;

  // What follows the listed contents is zero.
  auto GetBytes = [&](const TileProgram &P) {
    return P.Contents.contains(Index) ? P.Contents.at(Index) : "";
  };
  auto GetByte = [](StringRef Bytes, size_t At) -> unsigned {
    return At < Bytes.size() ? Bytes.bytes_begin()[At] : 0;
  };
  StringRef First = GetBytes(A), Second = GetBytes(B);
  size_t At = 0, End = std::max(First.size(), Second.size());
  while (At < End && GetByte(First, At) == GetByte(Second, At))
    ++At;
  return expect(
      "the contents of buffer " + Buffer.Name, [&](auto &P) -> std::string {
        if (!P.Contents.contains(Index))
          return "none";
        return formatv("byte {0} is {1}", At, GetByte(GetBytes(P), At));
      });
}

Outcome Comparison::compareTables() const {
  if (Outcome D = expect("the machine", [](const TileProgram &P) {
        return StringRef(P.Machine.getGeneration().Name +
                         (" " + P.Machine.getFeatureString()))
            .rtrim()
            .str();
      }))
    return D;
  if (Outcome D = expect("the buffer count",
                         [](auto &P) { return utostr(P.Info.Buffers.size()); }))
    return D;
  for (uint32_t Index : seq<uint32_t>(A.Info.Buffers.size()))
    if (Outcome D = compareBuffer(Index))
      return D;
  if (Outcome D = expect("the function count", [](auto &P) {
        return utostr(P.Info.Functions.size());
      }))
    return D;
  for (size_t Index : seq(A.Info.Functions.size()))
    if (Outcome D =
            expect("the type of function " + A.Info.Functions[Index].Name,
                   [&](auto &P) {
                     const auto &Parameters =
                         P.Info.Functions[Index].Parameters;
                     return Parameters ? "(" + join(*Parameters, ", ") + ")"
                                       : "not an entry";
                   }))
      return D;
  return std::nullopt;
}

/// The calling convention gives some registers a meaning of their own.
void Comparison::pinRegisters() {
  for (MCRegister Reg :
       {Tile::ReturnAddress, Tile::VmemStackPointer, Tile::SmemStackPointer})
    Registers.pair(Reg, Reg);
  for (const FunctionInfo &Function : A.Info.Functions) {
    unsigned Scalars = 0, Vectors = 0;
    auto Pin = [&](const Twine &Name) {
      if (MCRegister Reg = Tile::parseRegisterName(Name.str()))
        Registers.pair(Reg, Reg);
    };
    for (StringRef Type :
         Function.Parameters.value_or(std::vector<std::string>())) {
      unsigned Bits = Type == "hbm" ? 64 : 32;
      to_integer(Type.drop_while(isAlpha), Bits, 10);
      if (Type.contains('<'))
        Pin("v" + Twine(Vectors++));
      else
        for (unsigned Bit = 0; Bit < Bits && Scalars < 32; Bit += 32)
          Pin("s" + Twine(Scalars++));
    }
  }
}

bool Comparison::isSame(Both<MCOperand> Operands, uint8_t Type) {
  auto [X, Y] = Operands;
  if (X.isReg() && Y.isReg())
    return X.getReg() && Y.getReg()
               ? Tile::getRegisterClass(X.getReg()) ==
                         Tile::getRegisterClass(Y.getReg()) &&
                     Registers.pair(X.getReg(), Y.getReg())
               : X.getReg() == Y.getReg();
  if (X.isReg() || Y.isReg())
    return false;
  if (Type == Tile::OPERAND_TEXT)
    return A.Info.Texts[X.getImm()] == B.Info.Texts[Y.getImm()];
  return Tile::getImmediate(X, Type) == Tile::getImmediate(Y, Type);
}

static std::string nameOperand(uint8_t Type, size_t Number) {
  switch (Type) {
  case Tile::OPERAND_BASE:
  case Tile::OPERAND_OFFSET:
  case Tile::OPERAND_ROW_OFFSET:
    return "the start";
  case Tile::OPERAND_STRIDE:
    return "the stride";
  case Tile::OPERAND_SUBLANES:
    return "the sublanes";
  case Tile::OPERAND_LABEL:
    return "the target";
  default:
    return "operand " + utostr(Number);
  }
}

/// Moves all of a constant address into its base.
static MCInst mergeAddress(MCInst Inst) {
  for (auto [Number, Info] : enumerate(Tile::getOperandInfos(Inst.getOpcode())))
    if (MCOperand &Base = Inst.getOperand(Number);
        Info.OperandType == Tile::OPERAND_BASE && Base.isImm()) {
      Base.setImm(Base.getImm() + Inst.getOperand(Number + 1).getImm());
      Inst.getOperand(Number + 1).setImm(0);
    }
  return Inst;
}

Outcome Comparison::compareOperation(uint32_t Index) {
  auto Differ = [&](const Twine &Subject) {
    Difference D{Subject.str(), {}};
    for (auto [Side, From] : zip(D.Sides, Sources)) {
      Side.Place = From.getPlace(Index);
      raw_string_ostream OS(Side.Found);
      Tile::printInstruction(OS, From.Program->Operations[Index].Inst,
                             From.Program->Info.Texts, nullptr);
    }
    return D;
  };
  MCInst X = mergeAddress(A.Operations[Index].Inst),
         Y = mergeAddress(B.Operations[Index].Inst);
  if (X.getOpcode() != Y.getOpcode())
    return Differ(A.Operations.size() == B.Operations.size()
                      ? "an operation"
                      : formatv("the operation count, {0} against {1}",
                                A.Operations.size(), B.Operations.size())
                            .str());
  StringRef Mnemonic = Tile::lookupInstr(X.getOpcode())->Mnemonic;
  if (Tile::isGuardNegated(X) != Tile::isGuardNegated(Y) ||
      !isSame({MCOperand::createReg(Tile::getGuard(X)),
               MCOperand::createReg(Tile::getGuard(Y))},
              0))
    return Differ("the guard of " + Mnemonic);
  for (auto [Number, Info] : enumerate(Tile::getOperandInfos(X.getOpcode()))) {
    if (isSame({X.getOperand(Number), Y.getOperand(Number)}, Info.OperandType))
      continue;
    Difference D =
        Differ(nameOperand(Info.OperandType, Number) + " of " + Mnemonic);
    if (Info.OperandType != Tile::OPERAND_LABEL)
      return D;
    Target = Target.value_or(D);
  }

  for (auto [Side, Buffer] : enumerate(A.Operations[Index].Buffers))
    if (Buffer != B.Operations[Index].Buffers[Side] &&
        !(Buffer == NoIndex && Opts.FirstIsReference))
      return expect(
          "an annotation of " + Mnemonic,
          [&](auto &P) -> std::string {
            uint32_t Named = P.Operations[Index].Buffers[Side];
            return Named == NoIndex ? "none"
                                    : formatv("buffer {0}, {1}", Named,
                                              P.Info.Buffers[Named].Name)
                                          .str();
          },
          Index);
  return std::nullopt;
}

Outcome Comparison::run() {
  if (Outcome D = compareTables())
    return D;
  pinRegisters();
  for (size_t Number : seq(std::min(A.Bundles.size(), B.Bundles.size()))) {
    const TileProgram::Bundle &Bundle = A.Bundles[Number];
    if (Outcome D = expect(
            "the operation count of a bundle",
            [&](auto &P) { return utostr(P.Bundles[Number].NumOperations); },
            Bundle.FirstOperation))
      return D;
    for (uint32_t Offset : seq(Bundle.NumOperations))
      if (Outcome D = compareOperation(Bundle.FirstOperation + Offset))
        return D;
  }
  if (Outcome D = expect(
          "the operation count",
          [](auto &P) { return utostr(P.Operations.size()); },
          std::min(A.Operations.size(), B.Operations.size())))
    return D;
  for (size_t Index : seq(A.FunctionStarts.size()))
    if (Outcome D = expect(
            "the first bundle of function " + A.Info.Functions[Index].Name,
            [&](auto &P) { return utostr(P.FunctionStarts[Index]); }))
      return D;
  return Target;
}

Expected<Outcome> compareMachineCode(Both<MemoryBufferRef> Files,
                                     const Options &Opts) {
  Both<Source> Sources;
  for (auto [Into, File] : zip(Sources, Files))
    if (Error Failure = Into.read(File))
      return Failure;
  return Comparison(Sources, Opts).run();
}

} // namespace tile::diff
