//===- CheckAssembly.cpp - Check the constraints of inline assembly -------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instruction selection would find the same faults, but could not say where.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Emitter.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tile::legalize {

namespace {

struct RegisterFile {
  char Constraint;
  /// Of its registers' names.
  char Prefix;
  unsigned Count;
};

} // namespace

/// Returns the file whose registers hold \p Ty, if there is one.
static std::optional<RegisterFile> findFile(Type *Ty, const DataLayout &DL,
                                            const Generation &Gen) {
  // The stack pointers and the return address are not on offer.
  constexpr unsigned ScalarRegisters = 29;
  if (Ty->isIntegerTy(1))
    return {{'b', 'p', Gen.PredicateRegisters}};
  if (isRegisterType(Ty))
    return Ty->isIntOrIntVectorTy(1)
               ? RegisterFile{'k', 'm', Gen.MaskRegisters}
               : RegisterFile{'v', 'v', Gen.VectorRegisters};
  if ((Ty->isIntOrPtrTy() || Ty->isFloatTy()) && DL.getTypeSizeInBits(Ty) <= 32)
    return {{'r', 's', ScalarRegisters}};
  return std::nullopt;
}

static bool accepts(StringRef Code, const RegisterFile &File,
                    const Value *Input) {
  if (Code == "i" || Code == "n")
    return isa_and_present<ConstantInt>(Input);
  unsigned Number = 0;
  if (Code.consume_front("{") && Code.consume_back("}"))
    return Code.starts_with(File.Prefix) &&
           to_integer(Code.drop_front(), Number, 10) && Number < File.Count;
  return Code == StringRef(&File.Constraint, 1);
}

Problem checkAssembly(const CallInst &Call, const Generation &Gen) {
  SmallVector<Type *> Types;
  unsigned Inputs = 0;
  for (const InlineAsm::ConstraintInfo &Constraint :
       cast<InlineAsm>(Call.getCalledOperand())->ParseConstraints()) {
    if (Constraint.Type == InlineAsm::isClobber)
      continue;
    if (Constraint.isIndirect || Constraint.isMultipleAlternative)
      return "inline assembly takes no memory operands or alternatives; pass "
             "an "
             "address with 'r' and clobber 'memory'";
    size_t Number = Types.size();
    const Value *Input =
        Constraint.hasArg() ? Call.getArgOperand(Inputs++) : nullptr;
    Type *Ty = Input ? Input->getType() : Call.getType();
    if (!Input && Ty->isStructTy())
      Ty = Ty->getStructElementType(Number);
    Types.push_back(Ty);

    std::optional<RegisterFile> File = findFile(Ty, Call.getDataLayout(), Gen);
    if (!File)
      return formatv("operand {0} of the inline assembly is a {1}, which no "
                     "register holds",
                     Number, spell(Ty));
    if (none_of(Constraint.Codes, [&](StringRef Code) {
          size_t Tied = 0;
          return to_integer(Code, Tied, 10) ? Types[Tied] == Ty
                                            : accepts(Code, *File, Input);
        }))
      return formatv(
          "the constraint '{0}' does not suit operand {1} of the inline "
          "assembly; {2} takes '{3}', or one of {4}0 to {4}{5} in braces",
          join(Constraint.Codes, ""), Number, spell(Ty), File->Constraint,
          File->Prefix, File->Count - 1);
  }
  return std::nullopt;
}

} // namespace tile::legalize
