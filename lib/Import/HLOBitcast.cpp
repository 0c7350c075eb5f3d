//===- HLOBitcast.cpp - The same bytes as another array -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A layout orders an array's dimensions, pads them and cuts them into tiles. A
// position in memory is so a number whose digits are parts of the indices, and
// a bitcast is the transposition that takes one list of digits to another.
//
//===----------------------------------------------------------------------===//

#include "HLOBitcast.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Support/Limits.h"

using namespace mlir;
using namespace tile;
using namespace tile::hlo;
using namespace tile::stablehlo;

using Integers = SmallVector<int64_t>;

namespace {
/// A digit of a number in mixed radix.
struct Digit {
  int64_t Weight;
  int64_t Size;

  bool operator==(const Digit &) const = default;
};
using Digits = SmallVector<Digit>;

/// Where the elements of an array are.
struct Arrangement {
  static llvm::Expected<Arrangement> get(Type Array, const Layout &InMemory);

  /// Gives each element \p Count pieces, as a last dimension.
  void addPieces(int64_t Count);
  /// Whether the elements, but not the padding, are where those of \p Other
  /// are.
  bool matches(const Arrangement &Other) const;

  /// The array's dimensions from major to minor. What follows is in that order,
  /// after any dimensions of size 1 that only tiles have.
  Integers Order;
  Integers Shape, Padded;
  /// The digits of a position in memory, major first. Their weights give the
  /// row-major position in the padded array.
  Digits Position;
};

class BitcastBuilder {
public:
  BitcastBuilder(OpBuilder &Builder, Location Loc) : B(Builder), Loc(Loc) {}

  llvm::Expected<Value> build(LaidOut From, Type To, const Layout &InMemory);
  llvm::Expected<LaidOut> concatenate(ArrayRef<LaidOut> Parts);

private:
  Value reshape(Value X, ArrayRef<int64_t> Shape);
  Value transpose(Value X, ArrayRef<int64_t> Permutation);
  Value resize(Value X, ArrayRef<int64_t> Shape);
  Value reorder(Value X, Digits From, Digits To);

  OpBuilder &B;
  Location Loc;
};
} // namespace

static RankedTensorType getType(Value X) {
  return cast<RankedTensorType>(X.getType());
}

/// Drops the digits that are always 0, and joins those that count on.
static Digits simplify(ArrayRef<Digit> Given) {
  Digits Result;
  for (Digit Next : Given) {
    if (!Result.empty() && Result.back().Weight == Next.Weight * Next.Size)
      Result.back() = {Next.Weight, Result.back().Size * Next.Size};
    else if (Next.Size != 1)
      Result.push_back(Next);
  }
  return Result;
}

llvm::Expected<Arrangement> Arrangement::get(Type Array,
                                             const Layout &InMemory) {
  auto Invalid = [] {
    return llvm::createStringError(
        "a bitcast needs static arrays with valid layouts");
  };
  auto Tensor = dyn_cast<RankedTensorType>(Array);
  if (!Tensor || !Tensor.hasStaticShape() ||
      !Tensor.getElementType().isIntOrFloat())
    return Invalid();
  Arrangement Result;
  Result.Order = llvm::to_vector(llvm::seq(Tensor.getRank()));
  if (!InMemory.Order.empty()) {
    if (!std::ranges::is_permutation(InMemory.Order, Result.Order))
      return Invalid();
    Result.Order = llvm::to_vector(llvm::reverse(InMemory.Order));
  }
  Integers &Shape = Result.Shape, &Padded = Result.Padded;
  Shape = applyPermutation(Tensor.getShape(), Result.Order);
  if (!InMemory.Tiles.empty() && InMemory.Tiles[0].size() > Shape.size())
    Shape.insert(Shape.begin(), InMemory.Tiles[0].size() - Shape.size(), 1);
  Padded = Shape;

  // Here a weight counts along the digit's own dimension.
  SmallVector<std::pair<size_t, Digit>> Parts;
  for (auto [Dim, Size] : llvm::enumerate(Shape))
    Parts.push_back({Dim, {1, Size}});
  auto IsTooLarge = [&] {
    return llvm::product_of(Padded, 1.0) > limits::TensorElements;
  };
  for (ArrayRef<int64_t> Tile : InMemory.Tiles) {
    if (Tile.size() > Parts.size() || Parts.size() > 2 * limits::TensorRank)
      return Invalid();
    for (int64_t Size : Tile) {
      // The digits inside the tile go to the end, after those before them.
      auto [Dim, Outer] = Parts.end()[-int(Tile.size())];
      if (Size < 1 || Size > limits::TensorDimension || IsTooLarge())
        return Invalid();
      int64_t Count = llvm::divideCeilSigned(Outer.Size, Size);
      if (Outer.Size % Size != 0) {
        if (Outer.Weight * Outer.Size != Padded[Dim])
          return llvm::createStringError(
              "a bitcast cannot see through padding inside a tile");
        Padded[Dim] = Outer.Weight * Count * Size;
      }
      Parts.end()[-int(Tile.size())].second = {Outer.Weight * Size, Count};
      Parts.push_back({Dim, {Outer.Weight, Size}});
    }
  }
  if (IsTooLarge())
    return Invalid();
  for (auto [Dim, Part] : Parts)
    Result.Position.push_back(
        {Part.Weight * llvm::product_of(ArrayRef(Padded).drop_front(Dim + 1)),
         Part.Size});
  return Result;
}

void Arrangement::addPieces(int64_t Count) {
  Order.push_back(Order.size());
  Shape.push_back(Count);
  Padded.push_back(Count);
  for (Digit &Each : Position)
    Each.Weight *= Count;
  Position.push_back({1, Count});
}

bool Arrangement::matches(const Arrangement &Other) const {
  auto GetSteps = [](const Arrangement &A) {
    Digits Steps;
    int64_t Weight = 1;
    for (auto [Size, Room] :
         llvm::zip(llvm::reverse(A.Shape), llvm::reverse(A.Padded))) {
      Steps.insert(Steps.begin(), {Weight, Size});
      Weight *= Room;
    }
    return simplify(Steps);
  };
  return GetSteps(*this) == GetSteps(Other) &&
         simplify(Position) == simplify(Other.Position);
}

Value BitcastBuilder::reshape(Value X, ArrayRef<int64_t> Shape) {
  return ReshapeOp::create(B, Loc, getType(X).clone(Shape), X);
}

Value BitcastBuilder::transpose(Value X, ArrayRef<int64_t> Permutation) {
  if (isIdentityPermutation(Permutation))
    return X;
  return TransposeOp::create(
      B, Loc,
      getType(X).clone(applyPermutation(getType(X).getShape(), Permutation)), X,
      Permutation);
}

/// Pads or cuts the end of each dimension.
Value BitcastBuilder::resize(Value X, ArrayRef<int64_t> Shape) {
  RankedTensorType From = getType(X), Scalar = From.clone(ArrayRef<int64_t>());
  if (From.getShape() == Shape)
    return X;
  Integers None(Shape.size()), More;
  for (auto [Old, New] : llvm::zip(From.getShape(), Shape))
    More.push_back(New - Old);
  Value Zero =
      ConstantOp::create(B, Loc, Scalar,
                         DenseElementsAttr::getFromRawBuffer(
                             Scalar, SmallVector<char>(llvm::divideCeil(
                                         From.getElementTypeBitWidth(), 8))));
  return PadOp::create(B, Loc, From.clone(Shape), X, Zero, None, More, None);
}

/// Splits digits until both lists have the same sizes, if they can.
static bool refine(Digits &First, Digits &Second) {
  for (size_t I = 0; I != First.size(); ++I) {
    int64_t Small = std::min(First[I].Size, Second[I].Size);
    Digits &Coarser = First[I].Size > Small ? First : Second;
    Digit Large = Coarser[I];
    if (Large.Size % Small != 0)
      return false;
    if (Large.Size == Small)
      continue;
    Coarser[I] = {Large.Weight * (Large.Size / Small), Small};
    Coarser.insert(Coarser.begin() + I + 1, {Large.Weight, Large.Size / Small});
  }
  return true;
}

/// Moves the element at each position \p From to the position \p To. The result
/// has some shape with the right row-major order.
Value BitcastBuilder::reorder(Value X, Digits From, Digits To) {
  From = simplify(From);
  To = simplify(To);
  if (Digits A = From, C = To; refine(A, C)) {
    From = A;
    To = C;
  } else {
    Digits InMemory = {{1, getType(X).getNumElements()}};
    return reorder(reorder(X, From, InMemory), InMemory, To);
  }

  // Neighbours in both orders are one dimension.
  SmallVector<std::pair<Digit, int64_t>> Moves;
  for (auto [Old, New] : llvm::zip(From, To))
    Moves.push_back({Old, New.Weight});
  llvm::sort(Moves,
             [](auto A, auto C) { return A.first.Weight > C.first.Weight; });
  Integers Shape, Weights;
  for (auto [Old, Weight] : Moves) {
    if (Weights.empty() || Weights.back() != Weight * Old.Size) {
      Shape.push_back(1);
      Weights.emplace_back();
    }
    Shape.back() *= Old.Size;
    Weights.back() = Weight;
  }
  if (Shape.size() < 2)
    return X;
  Integers Permutation = llvm::to_vector(llvm::seq(std::ssize(Shape)));
  llvm::sort(Permutation,
             [&](int64_t A, int64_t C) { return Weights[A] > Weights[C]; });
  return transpose(reshape(X, Shape), Permutation);
}

llvm::Expected<Value> BitcastBuilder::build(LaidOut Given, Type Result,
                                            const Layout &InMemory) {
  Value X = Given.Array;
  Arrangement From, To;
  if (llvm::Error Failure =
          Arrangement::get(X.getType(), Given.InMemory).moveInto(From))
    return Failure;
  if (llvm::Error Failure = Arrangement::get(Result, InMemory).moveInto(To))
    return Failure;
  auto Target = cast<RankedTensorType>(Result);
  Integers Shape(Target.getShape());
  unsigned FromBits = getType(X).getElementTypeBitWidth();
  unsigned ToBits = Target.getElementTypeBitWidth();
  if (FromBits != ToBits && std::min(FromBits, ToBits) < 8)
    return llvm::createStringError(
        "a bitcast cannot change the width of elements smaller than a byte");
  if (FromBits > ToBits) {
    Integers Pieces(getType(X).getShape());
    Pieces.push_back(FromBits / ToBits);
    X = BitcastOp::create(B, Loc, Target.clone(Pieces), X);
    From.addPieces(Pieces.back());
  } else if (FromBits < ToBits) {
    Shape.push_back(ToBits / FromBits);
    To.addPieces(Shape.back());
  }

  X = transpose(X, From.Order);
  bool IsEmpty = isEmpty(X) || Target.getNumElements() == 0;
  if (!IsEmpty && !From.matches(To)) {
    if (llvm::product_of(From.Padded) != llvm::product_of(To.Padded))
      return llvm::createStringError(
          "a bitcast needs arrays that take the same number of bytes");
    X = reorder(resize(reshape(X, From.Shape), From.Padded), From.Position,
                To.Position);
    X = resize(reshape(X, To.Padded), To.Shape);
  }
  X = transpose(reshape(X, applyPermutation(Shape, To.Order)),
                invertPermutationVector(To.Order));
  return BitcastOp::create(B, Loc, Target, X).getResult();
}

/// One array that has the bytes of all the parts.
llvm::Expected<LaidOut> BitcastBuilder::concatenate(ArrayRef<LaidOut> Parts) {
  Arrangement Place;
  if (llvm::Error Failure =
          Arrangement::get(Parts[0].Array.getType(), Parts[0].InMemory)
              .moveInto(Place))
    return Failure;
  RankedTensorType First = getType(Parts[0].Array);
  SmallVector<Value> Arrays;
  // Equal slices of the major dimension, in whole tiles, join as they are.
  if (First.getRank() == std::ssize(Place.Shape) && First.getRank() != 0 &&
      Place.Shape[0] == Place.Padded[0] &&
      llvm::all_of(Parts, [&](const LaidOut &Part) {
        return Part.Array.getType() == First &&
               Part.InMemory == Parts[0].InMemory;
      })) {
    for (const LaidOut &Part : Parts)
      Arrays.push_back(Part.Array);
    Integers Shape(First.getShape());
    Shape[Place.Order[0]] *= Parts.size();
    return LaidOut{ConcatenateOp::create(B, Loc, First.clone(Shape), Arrays,
                                         Place.Order[0]),
                   Parts[0].InMemory};
  }

  int64_t Total = 0;
  for (const LaidOut &Part : Parts) {
    if (llvm::Error Failure =
            Arrangement::get(Part.Array.getType(), Part.InMemory)
                .moveInto(Place))
      return Failure;
    int64_t Count = llvm::product_of(Place.Padded) *
                    getType(Part.Array).getElementTypeBitWidth() /
                    First.getElementTypeBitWidth();
    if (llvm::Error Failure =
            build(Part, First.clone(Count), {}).moveInto(Arrays.emplace_back()))
      return Failure;
    Total += Count;
  }
  return LaidOut{ConcatenateOp::create(B, Loc, First.clone(Total), Arrays, 0),
                 {}};
}

llvm::Expected<Value> hlo::buildBitcast(OpBuilder &Builder, Location Loc,
                                        ArrayRef<LaidOut> Parts, Type To,
                                        const Layout &InMemory) {
  BitcastBuilder Bitcast(Builder, Loc);
  llvm::Expected<LaidOut> Whole =
      Parts.size() == 1 ? Parts[0] : Bitcast.concatenate(Parts);
  return Whole ? Bitcast.build(*Whole, To, InMemory) : Whole.takeError();
}
