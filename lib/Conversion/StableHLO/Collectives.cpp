//===- Collectives.cpp - Algorithms for a group of devices ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Support/Trace.h"
#include "tile/Target/Machine.h"

#define DEBUG_TYPE "stablehlo-expand-collectives"

using namespace mlir;

namespace tile::stablehlo {

/// Beyond this, rings have too many steps and direct copies cross too often.
constexpr int64_t LargestGroup = 16;

static int64_t getBits(Type Element) {
  if (auto Complex = dyn_cast<ComplexType>(Element))
    return 2 * getBits(Complex.getElementType());
  return Element.isInteger(1) ? 8 : Element.getIntOrFloatBitWidth();
}

static double countBytes(Dims Shape, Type Element) {
  return double(llvm::product_of(Shape)) * double(getBits(Element)) / 8;
}

/// The elements along \p Dim in a whole register.
static int64_t getGrain(int64_t Rank, int64_t Dim, Type Element) {
  if (Dim == Rank - 2)
    return NumSublanes * llvm::divideCeil(32, getBits(Element));
  return Dim == Rank - 1 ? NumLanes : 1;
}

static bool isAligned(Dims Slab, int64_t Dim, Type Element) {
  return Slab.size() >= 2 &&
         Slab[Dim] % getGrain(Slab.size(), Dim, Element) == 0;
}

static const Generation &getChip(TensorBuilder &B) {
  return getMachine(B.Loc.getContext()).getGeneration();
}

/// What a copy takes to reach a neighbour.
static double getLatency(TensorBuilder &B) {
  const Interconnect &Links = getChip(B).Links;
  return 1e-3 * (Links.CopyNanoseconds + Links.HopNanoseconds) *
         Links.LinkMegabytesPerSecond;
}

double Collectives::getDirectTime(double SlabBytes) const {
  // The copies that share the busiest link, and the longest way.
  double Crossings = double(std::max(Count / 2, Count * Count / 8));
  return (1 + double(Count) / 8) * getLatency(B) + Crossings * SlabBytes;
}

double Collectives::getRingTime(double SlabBytes) const {
  return double(Count - 1) * (getLatency(B) + SlabBytes / 2);
}

DimVector Collectives::planRing(Dims Slab, Type Element, bool Reduces) const {
  double Bytes = countBytes(Slab, Element);
  if (getDirectTime(Bytes) <= getRingTime(Bytes))
    return {};
  // A reduction holds eight pieces in VMEM. A gather hides its latency with two
  // on their way in each direction.
  double Most =
      Reduces ? double(getChip(B).getMemoryBytes(VMEM)) / 32 : Bytes / 4;
  DimVector Piece(Slab);
  // Cutting the outer dimensions first keeps the copies contiguous.
  for (auto [Dim, Size] : llvm::enumerate(Piece)) {
    int64_t Grain = getGrain(Slab.size(), Dim, Element), Grains = Size / Grain;
    if (Size % Grain != 0)
      continue;
    for (int64_t Parts = 2; Parts <= Grains; ++Parts) {
      if (Grains % Parts != 0)
        continue;
      Size = Slab[Dim] / Parts;
      bool IsEven = llvm::product_of(Slab) / llvm::product_of(Piece) % 2 == 0;
      if (IsEven && countBytes(Piece, Element) <= Most)
        return Piece;
    }
  }
  return {};
}

std::optional<std::pair<Collectives, Collectives>> Collectives::factor() const {
  int64_t Inner = LargestGroup;
  while (Count % Inner != 0)
    --Inner;
  if (Count <= LargestGroup || Inner == 1)
    return std::nullopt;
  DeviceGroups Near, Far;
  for (Dims Members : Groups) {
    size_t First = Far.size();
    Far.resize(First + Inner);
    for (int64_t Start = 0; Start != Count; Start += Inner) {
      Near.emplace_back(Members.slice(Start, Inner));
      for (auto [Offset, Member] : llvm::enumerate(Near.back()))
        Far[First + Offset].push_back(Member);
    }
  }
  return std::pair(Collectives(B, Near), Collectives(B, Far));
}

/// Exchanges move only what memory holds as one array.
Tensor Collectives::exchange(ExchangeKind Kind, Tensors Inputs, Dims Shape,
                             int64_t Dim, Dims Piece, StringAttr Combiner) {
  Tensor X = Inputs.front();
  auto MovePart = [&](function_ref<Tensor(Tensor)> GetPart) {
    Tensors Parts = Inputs;
    for (Tensor &Data : MutableArrayRef(Parts).take_front(2))
      Data = GetPart(Data);
    return exchange(Kind, Parts, Shape, Dim, Piece);
  };
  if (X.isComplex()) {
    Tensor Real = MovePart(std::mem_fn(&Tensor::real));
    return makeComplex(Real, MovePart(std::mem_fn(&Tensor::imag)));
  }
  if (X.bits() == 64) {
    auto MoveWord = [&](int Shift) {
      return MovePart([&](Tensor Y) {
               return (Y.asUnsigned() >> Shift)
                   .convert(B.getInteger(32, false));
             }).convert(B.getInteger(64, false))
             << Shift;
    };
    Tensor Low = MoveWord(0);
    return (Low | MoveWord(32)).bitcast(X.element());
  }

  DimVector Members;
  for (Dims Group : Groups)
    llvm::append_range(Members, Group);
  auto Table = DenseIntElementsAttr::get(
      RankedTensorType::get({std::ssize(Groups), Count}, B.getInteger(64)),
      Members);
  TILE_TRACE("{0} of {1:$[x]} among {2} devices", stringifyExchangeKind(Kind),
             llvm::iterator_range(X.shape()), Count);
  Value Started =
      ExchangeOp::create(B.Builder, B.Loc, X.type().clone(Shape),
                         getValues(Inputs), Kind, Table, Dim, Piece, Combiner);
  return B(Piece.empty() ? AwaitOp::create(B.Builder, B.Loc, Started.getType(),
                                           Started, X)
                               .getResult()
                         : Started);
}

Tensor Collectives::stack(Tensor X, int64_t Dim, int64_t Slabs) const {
  if (Slabs != 1)
    X = X.split(Dim, X.shape()[Dim] / Slabs)
            .transpose(moveDim(X.rank() + 1, Dim, 0));
  Dims Slab = X.shape().drop_front(Slabs != 1);
  // Short rows would travel with their padding.
  if (Slab.size() < 2 || Slab.back() < NumLanes / 2)
    return X.reshape({Slabs, 1, llvm::product_of(Slab)});
  return X.reshape(chain(Slabs, Slab));
}

Tensor Collectives::unstack(Tensor Stack, Dims Slab, int64_t Dim) const {
  return Stack.reshape(chain(Count, Slab))
      .transpose(moveDim(Slab.size() + 1, 0, Dim))
      .reshape(withSize(Slab, Dim, Count * Slab[Dim]));
}

Tensor Collectives::fold(Tensor X, int64_t Dim, Region &Body) {
  int64_t Size = X.shape()[Dim] / Count;
  Tensor Total = X.sliceDim(Dim, 0, Size);
  for (int64_t Rank = 1; Rank != Count; ++Rank)
    Total = B.combine(Body, Total, X.sliceDim(Dim, Rank * Size, Size)).front();
  return Total;
}

Tensor Collectives::gather(Tensor X, int64_t Dim) {
  if (Count == 1)
    return X;
  if (!isAligned(X.shape(), Dim, X.element()))
    return unstack(gather(stack(X, Dim, 1), 0), X.shape(), Dim);
  if (auto Levels = factor())
    return Levels->second.gather(Levels->first.gather(X, Dim), Dim);
  DimVector Piece = planRing(X.shape(), X.element(), /*Reduces=*/false);
  return exchange(
      Piece.empty() ? ExchangeKind::Gather : ExchangeKind::RingGather, {X},
      withSize(X.shape(), Dim, Count * X.shape()[Dim]), Dim, Piece);
}

/// Null unless a ring can apply \p Body as it is.
static StringAttr getRingCombiner(Region &Body, Type Element) {
  Operation *Op = getSoleCombiner(Body);
  bool IsPlain = Element.isF32() || Element.isBF16() || Element.isInteger(32);
  return IsPlain && isa_and_nonnull<AddOp, MulOp, MaxOp, MinOp, AndOp, OrOp,
                                    XorOp>(Op)
             ? Op->getName().getIdentifier()
             : nullptr;
}

Tensor Collectives::reduceScatter(Tensor X, int64_t Dim, Region &Body) {
  if (Count == 1)
    return X;
  DimVector Slab = getSlab(X, Dim);
  if (!isAligned(Slab, Dim, X.element()))
    return reduceScatter(stack(X, Dim, Count), 0, Body).reshape(Slab);
  if (auto Levels = factor())
    return Levels->first.reduceScatter(
        Levels->second.reduceScatter(X, Dim, Body), Dim, Body);
  if (StringAttr Combiner = getRingCombiner(Body, X.element()))
    if (DimVector Piece = planRing(Slab, X.element(), /*Reduces=*/true);
        !Piece.empty())
      return exchange(ExchangeKind::RingReduce, {X}, Slab, Dim, Piece,
                      Combiner);
  return fold(exchange(ExchangeKind::Transpose, {X}, X.shape(), Dim), Dim,
              Body);
}

Tensor Collectives::reduce(Tensor X, Region &Body) {
  if (Count == 1)
    return X;
  double Bytes = countBytes(X.shape(), X.element()),
         SlabBytes = Bytes / double(Count);
  // Two phases move less, but each starts with a handshake.
  double Phase = getLatency(B) +
                 std::min(getDirectTime(SlabBytes), getRingTime(SlabBytes));
  auto Levels = factor();
  if (Levels ? Bytes < getLatency(B) / 4 : getDirectTime(Bytes) <= 2 * Phase) {
    if (Levels)
      return Levels->second.reduce(Levels->first.reduce(X, Body), Body);
    bool IsTall = X.rank() >= 2 && isAligned(X.shape(), 0, X.element());
    return fold(gather(IsTall ? X : stack(X, 0, 1), 0), 0, Body)
        .reshape(X.shape());
  }
  for (auto [Dim, Size] : llvm::enumerate(X.shape()))
    if (Size % Count == 0 && isAligned(getSlab(X, Dim), Dim, X.element()))
      return gather(reduceScatter(X, Dim, Body), Dim);

  // Each slab is then a power of two of registers, or many, so it has pieces.
  int64_t Total = llvm::product_of(X.shape());
  int64_t Unit = Count * NumLanes * getGrain(2, 0, X.element());
  int64_t Padded = llvm::alignTo(
      Total,
      Unit * llvm::bit_ceil<uint64_t>(llvm::divideCeil(Total, 16 * Unit)));
  Tensor Flat = X.reshape(Total).padDim(0, B.splat({}, X.element(), 0), 0,
                                        Padded - Total);
  return gather(reduceScatter(Flat.split(0, NumLanes), 0, Body), 0)
      .reshape(Padded)
      .sliceDim(0, 0, Total)
      .reshape(X.shape());
}

Tensor Collectives::allToAll(Tensor X, int64_t Split, int64_t Joined) {
  if (Count == 1)
    return X;
  DimVector Slab = getSlab(X, Split);
  if (Split == Joined && isAligned(Slab, Split, X.element()))
    return exchange(ExchangeKind::Transpose, {X}, X.shape(), Split);
  Tensor Stack = stack(X, Split, Count);
  return unstack(exchange(ExchangeKind::Transpose, {Stack}, Stack.shape(), 0),
                 Slab, Joined);
}

Tensor Collectives::permute(Tensor X) {
  Tensor Sent = X.rank() >= 2 ? X : stack(X, 0, 1);
  return exchange(ExchangeKind::Permute, {Sent}, Sent.shape(), 0)
      .reshape(X.shape());
}

Tensor Collectives::sendRows(Tensors Operands) {
  Dims Shape = Operands[1].shape();
  // A copy can start at any index only of a dimension that is not tiled.
  for (Tensor &X : MutableArrayRef(Operands).take_front(2))
    if (X.rank() < 3)
      X = X.reshape(
          {X.shape().front(), 1, X.rank() == 1 ? 1 : X.shape().back()});
  for (Tensor &Numbers : llvm::drop_begin(Operands, 2))
    Numbers = Numbers.convert(B.getInteger(32));
  return exchange(ExchangeKind::Ragged, Operands, Operands[1].shape(), 0)
      .reshape(Shape);
}

} // namespace tile::stablehlo
