//===- Body.cpp - Straight-line code --------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Body.h"
#include "Expressions.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Layout/AccessPlan.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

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

Value Body::evaluate(const Expr *Vector, const Window &Wanted, unsigned Bits) {
  const Window &Part = intern(Wanted);
  if (Value Known = Registers.lookup({Vector, &Part, Bits}))
    return Known;

  ScopedLocation Scope(Builder, Vector->getLoc());
  Value Register;
  if (Bits == TiledLayout::WordBits) {
    auto [Words, Strip] = PackedStrips.lookup({Vector, &Part});
    Register = Words ? Builder.unpack(Words, Vector->getElementType(), Strip)
                     : emitStrip(*this, Vector, Part);
  } else {
    Register = emitPacked(*this, Vector, Part, Bits);
  }
  if (!Register)
    Register = pack(Vector, Part, Bits);
  return Registers[{Vector, &Part, Bits}] = Register;
}

/// Whether every other row of \p Part has its lanes shifted alike, as heads of
/// half a register do.
static bool alternatesShifts(const Window &Part) {
  if (!Part.LaneDim || Part.getHeight() <= RegisterHeight)
    return false;
  std::optional<int64_t> Step =
      Part.Rows[1][*Part.LaneDim].getDistanceFrom(Part.Rows[0][*Part.LaneDim]);
  return Step && llvm::mod(*Step, RegisterWidth) == RegisterWidth / 2;
}

Value Body::pack(const Expr *Vector, const Window &Part, unsigned Bits) {
  bool IsMask = Vector->getBits() == 1;
  Type Element =
      IsMask ? Builder.getIntegerType(Bits) : Vector->getElementType();
  auto Get = [&](const Window &Rows) {
    Value Strip = get(Vector, Rows);
    return IsMask ? Builder.toWords(Strip) : Strip;
  };
  if (Bits == 16 && alternatesShifts(Part))
    return Builder.pack({Get(Part.takeRows(0, RegisterHeight, 2)),
                         Get(Part.takeRows(1, RegisterHeight, 2))},
                        Element, /*Interleaves=*/true);
  if (Builder.canPack(Element)) {
    SmallVector<Value> Strips;
    for (int64_t Row = 0; Row < Part.getHeight(); Row += RegisterHeight)
      Strips.push_back(Get(Part.takeRows(Row, RegisterHeight)));
    return Builder.pack(Strips, Element);
  }

  // Ask for the rows of each subword in turn, and shift them into place.
  int64_t Packing = getPacking(Element);
  Value Words;
  for (int64_t Subword = 0; Subword < std::min(Packing, Part.getHeight());
       ++Subword) {
    Value Field = arith::AndIOp::create(
        Builder, Get(Part.takeRows(Subword, RegisterHeight, Packing)),
        Builder.splat(llvm::maskTrailingOnes<uint32_t>(Bits)));
    Words = Builder.merge(Words, Builder.createOrFold<arith::ShLIOp>(
                                     Field, Builder.splat(Subword * Bits)));
  }
  return Words;
}

static unsigned getPackedBits(const Expr *Vector) {
  return TiledLayout::WordBits / getPacking(Vector->getElementType());
}

Value Body::get(const Expr *Vector, const Window &Part) {
  return evaluate(Vector, Part, TiledLayout::WordBits);
}

Value Body::getPacked(const Expr *Vector, const Window &Part) {
  return evaluate(Vector, Part, getPackedBits(Vector));
}

Value Body::getCondition(const Expr *Mask, const Window &Part, unsigned Bits) {
  return evaluate(Mask, Part, Bits);
}

void Body::define(const Expr *Vector, const Window &Part, Value Register,
                  bool IsPacked) {
  unsigned Bits = IsPacked ? getPackedBits(Vector) : TiledLayout::WordBits;
  Registers[{Vector, &intern(Part), Bits}] = Register;
  if (!IsPacked || !Builder.canPack(Vector->getElementType()))
    return;
  for (int64_t Row = 0; Row < Part.getHeight(); Row += RegisterHeight)
    PackedStrips[{Vector, &intern(Part.takeRows(Row, RegisterHeight))}] = {
        Register, Row / RegisterHeight};
}

Value Body::load(const View &Source, const Window &Part) {
  Memory &Storage = Builder.getMemory(Source.Storage);
  Window Stored = Source.Map.apply(Part, getIndices());
  Type Element = Source.ElementType;
  if (Source.Storage->getLayout().getPacking() == 1)
    return Builder.fromWords(Storage.loadFields(*this, Stored), Element);
  if (Builder.canPack(Element) && Storage.isPackedAlike(*this, Stored))
    return Builder.unpack(Storage.loadPacked(*this, Stored), Element);
  return Builder.fromHighBits(Storage.loadFields(*this, Stored), Element);
}

void Body::store(const View &Target, const Window &Part, Value Register,
                 Value Mask) {
  Value Words = Target.Storage->getLayout().getPacking() == 1
                    ? Builder.toWords(Register)
                    : Builder.toHighBits(Register, Target.ElementType);
  Builder.getMemory(Target.Storage)
      .storeFields(*this, Target.Map.apply(Part, getIndices()), Words, Mask);
}

bool Body::isPackedAlike(const View &Place, const Window &Part) {
  return Place.Storage->getLayout().getPacking() > 1 &&
         Builder.getMemory(Place.Storage)
             .isPackedAlike(*this, Place.Map.apply(Part, getIndices()));
}

Value Body::loadPacked(const View &Source, const Window &Part) {
  return Builder.getMemory(Source.Storage)
      .loadPacked(*this, Source.Map.apply(Part, getIndices()));
}

void Body::storePacked(const View &Target, const Window &Part, Value Words) {
  Builder.getMemory(Target.Storage)
      .storePacked(*this, Target.Map.apply(Part, getIndices()), Words);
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
  if (std::optional<IndexTable::Division> Parts =
          getIndices().getDivision(Unknown))
    return emitDivision(Builder, getIndex(Parts->Dividend), Parts->Divisor,
                        Parts->IsRemainder);
  return Builder.getIndices().getScalar(Unknown);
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

Value Body::getTable(const std::vector<uint32_t> &Words) {
  Value &Register = Tables[Words];
  if (!Register)
    Register = Builder.load(
        Builder.createTable(Words),
        {0, std::ssize(Words) > RegisterWidth, AllSublanes, std::nullopt});
  return Register;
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
