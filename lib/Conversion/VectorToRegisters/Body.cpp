//===- Body.cpp - Straight-line code --------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Body.h"
#include "Expr.h"
#include "RegisterBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Layout/AccessPlan.h"

using namespace mlir;
using namespace tile;
using namespace tile::vreg;

IndexTable &Body::getIndices() const { return Builder.getIndices(); }

const Window &Body::intern(const Window &Part) {
  if (Interned.contains(&Part))
    return Part;
  Window Canonical = Part;
  if (Part.Width == 1)
    Canonical.LaneDim = std::nullopt;
  else if (!Part.LaneDim)
    Canonical.Width = RegisterWidth;
  const Window &Unique = *Windows.insert(std::move(Canonical)).first;
  Interned.insert(&Unique);
  return Unique;
}

Value Body::evaluate(const Expr *Vector, const Window &Wanted, bool IsPacked) {
  const Window &Part = intern(Wanted);
  if (Value Known = Registers.lookup({Vector, &Part, IsPacked}))
    return Known;

  ScopedLocation Scope(Builder, Vector->getLoc());
  Value Register =
      IsPacked ? Vector->emitPacked(*this, Part) : Vector->emit(*this, Part);
  if (!Register)
    Register = pack(Vector, Part);

  return Registers[{Vector, &Part, IsPacked}] = Register;
}

Value Body::pack(const Expr *Vector, const Window &Part) {
  Type Element = Vector->getElementType();
  if (Builder.canPack(Element))
    return Builder.pack(getStrips(Vector, Part), Element);

  // Ask for the rows of each subword in turn, and shift them into place.
  int64_t Packing = getPacking(Element), Bits = Element.getIntOrFloatBitWidth();
  Value Words;
  for (int64_t Subword = 0; Subword < std::min(Packing, Part.getHeight());
       ++Subword) {
    Value Field = arith::AndIOp::create(
        Builder, get(Vector, Part.takeRows(Subword, RegisterHeight, Packing)),
        Builder.splat(llvm::maskTrailingOnes<uint32_t>(Bits)));
    Words = Builder.merge(Words, Builder.createOrFold<arith::ShLIOp>(
                                     Field, Builder.splat(Subword * Bits)));
  }
  return Words;
}

Value Body::get(const Expr *Vector, const Window &Part) {
  return evaluate(Vector, Part, /*IsPacked=*/false);
}

Value Body::getPacked(const Expr *Vector, const Window &Part) {
  return evaluate(Vector, Part, getPacking(Vector->getElementType()) > 1);
}

SmallVector<Value> Body::getStrips(const Expr *Vector, const Window &Part) {
  SmallVector<Value> Strips;
  for (int64_t Row = 0; Row < Part.getHeight(); Row += RegisterHeight)
    Strips.push_back(get(Vector, Part.takeRows(Row, RegisterHeight)));
  return Strips;
}

void Body::define(const Expr *Vector, const Window &Part, Value Register,
                  bool IsPacked) {
  Registers[{Vector, &intern(Part), IsPacked}] = Register;
}

Value Body::getIndex(const LinearIndex &Index) {
  Value &Scalar = Scalars[Index];
  if (!Scalar)
    Scalar = emitIndex(Index);
  return Scalar;
}

Value Body::emitIndex(const LinearIndex &Index) {
  if (Index.isConstant())
    return Builder.getScalar(Index.getConstant());
  auto [Unknown, Coefficient] = Index.getTerms().back();
  LinearIndex Factor = LinearIndex::getUnknown(Unknown);
  LinearIndex Last = Index.getConstant() ? LinearIndex(Index.getConstant())
                                         : Factor * Coefficient;
  if (Index != Last) {
    Value Rest = getIndex(Index - Last);
    return arith::AddIOp::create(Builder, Rest, getIndex(Last));
  }
  if (Coefficient != 1) {
    Value Unscaled = getIndex(Factor);
    return arith::MulIOp::create(Builder, Unscaled, getIndex(Coefficient));
  }
  if (std::optional<IndexTable::Quotient> Quotient =
          getIndices().getQuotient(Unknown))
    return Builder.floorDiv(getIndex(Quotient->first), Quotient->second);
  return Builder.getVariableValue(Unknown);
}

Value Body::getAddress(Value Array, const LinearIndex &Row) {
  Value &Address = Addresses[{Array.getAsOpaquePointer(), Row}];
  if (Address)
    return Address;
  if (Row == 0)
    return Address = isa<MemRefType>(Array.getType())
                         ? tpu::BufferPointerOp::create(Builder, Array)
                         : Array;
  // Accesses that lie a constant apart share the rest of their address.
  LinearIndex Offset = Row.getConstant() ? Row.getConstant() : Row;
  Value Base = getAddress(Array, Row - Offset);
  auto RowType = LLVM::LLVMArrayType::get(Builder.getI32Type(), RegisterWidth);
  return Address = LLVM::GEPOp::create(Builder, Base.getType(), RowType, Base,
                                       ValueRange(getIndex(Offset)));
}

Value Body::spread(ArrayRef<std::optional<LinearIndex>> Values) {
  Value Result;
  for (RowAccess Run : planAccesses(Values, /*CanShuffle=*/false)) {
    if (llvm::has_single_bit(Run.SublaneMask)) {
      Run.Base = *Values[llvm::countr_zero(Run.SublaneMask)];
      Run.Stride = 0;
    }
    Value Ramp = Builder.splat(getIndex(Run.Base));
    if (Run.Stride != 0)
      Ramp = Builder.addMultiple(Ramp, Builder.getSublaneNumbers(), Run.Stride);
    Result = Result ? Builder.select(Builder.getSublaneMask(Run.SublaneMask),
                                     Ramp, Result)
                    : Ramp;
  }
  return Result;
}
