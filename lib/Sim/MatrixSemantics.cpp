//===- MatrixSemantics.cpp - The matrix unit's instructions ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Core.h"
#include "MatrixKernel.h"
#include "Semantics.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/FormatVariadic.h"

using llvm::APFloat;
using namespace llvm::Tile;
using namespace tile;
using namespace tile::sim;
using namespace tile::sim::alu;

// Each operand type says how its elements become floats.
namespace {

struct F32Operand {
  static constexpr unsigned Bits = 32;
  static constexpr bool IsInteger = false;
  TILE_INLINE float operator()(Word A) const {
    return std::bit_cast<float>(widenBF16(narrowToBF16(A)));
  }
};

struct BF16Operand {
  static constexpr unsigned Bits = 16;
  static constexpr bool IsInteger = false;
  TILE_INLINE float operator()(Word A) const { return toFloat(widenBF16(A)); }
};

template <unsigned Width, bool IsSigned> struct IntegerOperand {
  static constexpr unsigned Bits = Width;
  static constexpr bool IsInteger = true;
  TILE_INLINE float operator()(Word A) const {
    return asSigned(IsSigned ? signExtend<Bits>(A) : A);
  }
};

template <auto GetType> struct ByteFloatOperand {
  static constexpr unsigned Bits = 8;
  static constexpr bool IsInteger = false;
  const ByteTable &Table = getWideningTable<GetType>();
  TILE_INLINE float operator()(Word A) const {
    return std::bit_cast<float>(Table[A]);
  }
};

/// The register of a push and the one that mxu.prepare gave, which it takes.
template <typename Type> class Operand {
public:
  static constexpr unsigned NumGroups = Rows<Type::Bits>::PerWord;

  TILE_INLINE Operand(Core &C, const Op &O)
      : C(C), Left(C.getVector(O, 0)),
        Right(std::exchange(C.MatrixUnits[O.Unit].RightHalf, nullptr)) {}
  ~Operand() {
    if (Right)
      C.Pool.release(Right);
  }

  /// The columns from here on are zero.
  unsigned getWidth() const { return Right ? 2 * NumLanes : NumLanes; }

  /// Converts a group of eight rows, as far as \p Width columns.
  TILE_INLINE void read(unsigned Group, unsigned Width,
                        RowGroup &__restrict To) const {
    Type Convert;
    for (unsigned Row = 0; Row != NumSublanes; ++Row) {
      for (unsigned First = 0; First != getWidth(); First += NumLanes)
        for (unsigned Lane = 0; Lane != NumLanes; ++Lane)
          To.Values[Row][First + Lane] = Convert(Rows<Type::Bits>::get(
              First == 0 ? Left : *Right, Group * NumSublanes + Row, Lane));
      if (Width > getWidth())
        std::fill_n(&To.Values[Row][NumLanes], NumLanes, 0.0F);
    }
  }

private:
  Core &C;
  const Vector &Left;
  Vector *Right;
};

} // namespace

static void prepare(Core &C, const Op &O) {
  Vector *&Right = C.MatrixUnits[O.Unit].RightHalf;
  if (!Right)
    Right = C.Pool.take();
  if (!O.IsIrrelevant)
    *Right = C.getVector(O, 0);
}

static void latch(Core &C, const Op &O) {
  MatrixUnit &Unit = C.MatrixUnits[O.Unit];
  std::swap(Unit.Latched, Unit.Staged);
  Unit.Staged.clear();
}

static bool checkKind(Core &C, const Op &O, const Weights &W, bool IsInteger) {
  return W.IsInteger.value_or(IsInteger) == IsInteger ||
         C.fail(O, "the matrix unit cannot mix integer and float operands");
}

static TILE_INLINE void appendRows(const RowGroup &Group, Weights &W) {
  for (const float *Row : Group.Values) {
    for (unsigned Column = 0; Column != W.Edge; Column += Weights::PanelWidth)
      std::copy_n(Row + Column, Weights::PanelWidth,
                  W.getAddress(W.NumRows, Column));
    ++W.NumRows;
  }
}

static void appendColumns(const RowGroup &Group, Weights &W) {
  for (unsigned K = 0; K != W.Edge; ++K) {
    float *To = W.getAddress(K, W.NumColumns);
    for (const float *Row : Group.Values)
      *To++ = Row[K];
  }
  W.NumColumns += NumSublanes;
}

template <typename Type, bool IsTransposed>
static TILE_INLINE void stage(Core &C, const Op &O) {
  Weights &W = C.MatrixUnits[O.Unit].Staged;
  Operand<Type> A(C, O);
  if (!checkKind(C, O, W, Type::IsInteger))
    return;
  W.IsInteger = Type::IsInteger;
  for (unsigned I = 0; I != A.NumGroups; ++I) {
    if ((IsTransposed ? W.NumColumns : W.NumRows) == W.Edge) {
      C.fail(O, llvm::formatv("the matrix unit stages at most {0} {1}", W.Edge,
                              IsTransposed ? "columns" : "rows"));
      return;
    }
    if (O.IsIrrelevant) {
      (IsTransposed ? W.NumColumns : W.NumRows) += NumSublanes;
      continue;
    }
    RowGroup Group;
    A.read(I, W.Edge, Group);
    W.HasValues = true;
    IsTransposed ? appendColumns(Group, W) : appendRows(Group, W);
  }
  W.Depth = std::max(W.Depth, IsTransposed ? A.getWidth() : W.NumRows);
  W.Width = std::max(W.Width, IsTransposed ? W.NumColumns : A.getWidth());
}

static MatrixUnit::Accumulator &getAccumulator(Core &C, const Op &O,
                                               Word Number) {
  return C.MatrixUnits[O.Unit].Accumulators[Number % C.Gen.MatrixAccumulators];
}

static Vector *takeZeros(Core &C) { return &(*C.Pool.take() = Vector()); }

/// Queues or accumulates one group of rows of a product.
template <bool IsInteger, bool Accumulates>
static TILE_INLINE void deliver(Core &C, const Op &O, const RowGroup &Product,
                                unsigned Group) {
  for (unsigned Half = 0; Half != C.Gen.MatrixEdge / NumLanes; ++Half) {
    auto Get = [&](unsigned Row, unsigned Lane) -> Word {
      float Value = Product.Values[Row][Half * NumLanes + Lane];
      return IsInteger ? static_cast<int32_t>(Value) : fromFloat(Value);
    };
    if (!Accumulates) {
      Rows<32>::set(C.push(C.MatrixUnits[O.Unit].Results), Get);
      continue;
    }
    auto &Accumulator = getAccumulator(C, O, C.getScalar(O, 1) + Group);
    Vector *&Sum = Accumulator.Halves[Half];
    Vector *Old = Sum ? Sum : takeZeros(C);
    Sum = C.Pool.take();
    Rows<32>::set(*Sum, [&](unsigned Row, unsigned Lane) {
      return (IsInteger ? add : alu::fadd)(Old->getSublane(Row)[Lane],
                                           Get(Row, Lane));
    });
    C.Pool.release(Old);
  }
}

template <typename Type, bool Accumulates>
static TILE_INLINE void push(Core &C, const Op &O) {
  Weights &W = C.MatrixUnits[O.Unit].Latched;
  Operand<Type> A(C, O);
  if (!checkKind(C, O, W, Type::IsInteger))
    return;
  // Further terms are zero on both sides.
  unsigned Depth = std::max(A.getWidth(), W.Depth);
  if (C.Observer)
    C.Observer->countProduct(O, A.NumGroups * NumSublanes, W.Depth * W.Width);
  for (unsigned I = 0; I != A.NumGroups && !O.IsIrrelevant; ++I) {
    RowGroup Group, Product;
    A.read(I, Depth, Group);
    multiply(C.Options.ISA, Group, W, Depth, Product);
    deliver<Type::IsInteger, Accumulates>(C, O, Product, I);
  }
}

static void readAccumulator(Core &C, const Op &O) {
  Vector *Sum = std::exchange(
      getAccumulator(C, O, C.getScalar(O, 0)).Halves[C.getScalar(O, 1)],
      nullptr);
  C.setVector(O, Sum ? Sum : takeZeros(C));
}

static void pop(Core &C, const Op &O) {
  C.pop(O, C.MatrixUnits[O.Unit].Results);
}

constexpr SemanticsTable tile::sim::MatrixSemantics = [] {
  SemanticsTable T;
  T[MXU_POP] = pop;
  T[MXU_READ] = readAccumulator;
  T[MXU_LATCH] = latch;
  T[MXU_PREPARE] = prepare;
#define MATRIX_TYPE(Name, Bits, ...)                                           \
  T[MXU_WEIGHTS_##Name] = vectorize<stage<__VA_ARGS__, false>>();              \
  T[MXU_WEIGHTS_T_##Name] = vectorize<stage<__VA_ARGS__, true>>();             \
  T[MXU_PUSH_##Name] = vectorize<push<__VA_ARGS__, false>>();                  \
  T[MXU_ADD_##Name] = vectorize<push<__VA_ARGS__, true>>();
#include "MatrixTypes.def"
  return T;
}();
static_assert(findMissing(MatrixSemantics, MatrixFamily) == 0);
