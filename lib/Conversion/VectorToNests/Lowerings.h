//===- Lowerings.h - Operations as expressions ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_CONVERSION_VECTORTONESTS_LOWERINGS_H
#define TILE_LIB_CONVERSION_VECTORTONESTS_LOWERINGS_H

#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/ArrayRef.h"

namespace tile::nest {

class Planner;

/// The result of an operation that leaves memory alone, as a vector of rank 0
/// if it is a scalar. Null if the operation is not supported.
/// \p Operands has the expression of each vector operand, and null for others.
const Expr *lowerOperation(Planner &P, mlir::Operation *Op,
                           llvm::ArrayRef<const Expr *> Operands);
void seedRandomBits(RegisterBuilder &B, mlir::ValueRange Seeds);
const Expr *drawRandomBits(Planner &P, mlir::VectorType Result);

/// An expression that equals \p Vector, the value of \p Original, in a layout
/// that suits all its users.
const Expr *turnForUsers(Planner &P, mlir::Value Original, const Expr *Vector);

const Expr *lowerLoad(Planner &P, tpu::VectorLoadOp Op);
/// \p Mask may be null.
void lowerStore(Planner &P, tpu::VectorStoreOp Op, const Expr *Stored,
                const Expr *Mask);

//===----------------------------------------------------------------------===//
// Conversions.cpp
//===----------------------------------------------------------------------===//

/// Floats become f32, and integers and masks i32.
const Expr *widen(Planner &P, const Expr *Source, bool IsUnsigned = false);
/// The bf16 or narrower vector that has the same values, or else \p Wide.
const Expr *undoWidening(Planner &P, const Expr *Wide);
/// Rounds f32 to a float type, or truncates i32 to an integer type.
const Expr *narrow(Planner &P, const Expr *Source, mlir::Type Result);
/// Reinterprets elements as another type of the same width.
const Expr *bitcast(Planner &P, const Expr *Source, mlir::Type Result);
/// Rounds towards zero and saturates. NaN gives 0.
const Expr *floatToInteger(Planner &P, const Expr *Source, mlir::Type Result,
                           bool IsUnsigned);
const Expr *integerToFloat(Planner &P, const Expr *Source, mlir::Type Result,
                           bool IsUnsigned);
const Expr *roundStochastically(Planner &P, const Expr *Source,
                                const Expr *Random, mlir::FloatType Result);
/// Joins the bits of narrow elements into an integer, the first lowest.
const Expr *joinFields(Planner &P, llvm::ArrayRef<const Expr *> Fields);
/// The element of \p Field type at place \p Number (an i32) in each element.
const Expr *extractField(Planner &P, const Expr *Source, const Expr *Number,
                         mlir::Type Field);

//===----------------------------------------------------------------------===//
// Elementwise.cpp
//===----------------------------------------------------------------------===//

/// Returns null if \p Op is not an elementwise operation.
const Expr *lowerElementwise(Planner &P, mlir::Operation *Op,
                             llvm::ArrayRef<const Expr *> Operands);
const Expr *select(Planner &P, const Expr *Mask, const Expr *IfSet,
                   const Expr *IfClear);

/// Combines elements of the same 32-bit type.
const Expr *combine(Planner &P, mlir::vector::CombiningKind Kind,
                    const Expr *Left, const Expr *Right);

//===----------------------------------------------------------------------===//
// Movement.cpp, Gather.cpp, Shuffle.cpp, Transpose.cpp
//===----------------------------------------------------------------------===//

const Expr *concatenate(Planner &P, llvm::ArrayRef<const Expr *> Pieces,
                        unsigned Dim);
const Expr *repeat(Planner &P, const Expr *Source, unsigned Dim, int64_t Times);
/// Repeats each index along \p Dim.
const Expr *stretch(Planner &P, const Expr *Source, unsigned Dim,
                    int64_t Times);
/// \p Base with \p Piece, of the same rank, written over it at \p Offsets.
const Expr *insert(Planner &P, const Expr *Base, const Expr *Piece,
                   const Position &Offsets);
/// Adds zeros at the high end of each dimension.
const Expr *pad(Planner &P, const Expr *Source, llvm::ArrayRef<int64_t> Sizes);
/// Index `i` along \p StrideDim moves by `Amount + i * Stride`.
const Expr *roll(Planner &P, const Expr *Source, unsigned Dim,
                 const LinearIndex &Amount, int64_t Stride, unsigned StrideDim);
/// As tpu.bitcast.
const Expr *bitcastRows(Planner &P, const Expr *Source, mlir::Type Result);

const Expr *gather(Planner &P, const Expr *Source, const Expr *Indices,
                   llvm::ArrayRef<int32_t> Dims);

/// \p Source moved by \p Map, which scatters the lanes along \p Lanes. Null if
/// there is no quick way.
const Expr *shuffleLanes(Planner &P, const Expr *Source, const IndexMap &Map,
                         unsigned Lanes);
/// Sends a vector that has lanes along \p From through the transpose unit.
const Expr *transposeLanes(Planner &P, const Expr *Source, OptionalDim From,
                           const RegisterLayout &To);

//===----------------------------------------------------------------------===//
// Reductions.cpp, MatrixProduct.cpp, Matmul.cpp
//===----------------------------------------------------------------------===//

/// Reduces some dimensions to size 1, and combines the result with \p Initial
/// if there is one. That may have any shape with as many elements.
const Expr *reduce(Planner &P, const Expr *Source, llvm::ArrayRef<int64_t> Dims,
                   mlir::vector::CombiningKind Kind,
                   const Expr *Initial = nullptr);
/// The first index of a NaN or else of the extreme, as i32 of size 1 in \p Dim.
const Expr *findExtreme(Planner &P, const Expr *Source, unsigned Dim,
                        bool IsMaximum);

/// Multiplies `B x M x K` by `B x K x N`, of types that the matrix units take.
/// The result is i32 if \p IsInteger, and else f32.
const Expr *multiplyMatrices(Planner &P, const Expr *Lhs, const Expr *Rhs,
                             bool IsInteger);
/// Returns null for floats with an integer result.
const Expr *lowerMatmul(Planner &P, tpu::MatmulOp Op, const Expr *Lhs,
                        const Expr *Rhs, const Expr *Accumulator);

} // namespace tile::nest

#endif // TILE_LIB_CONVERSION_VECTORTONESTS_LOWERINGS_H
