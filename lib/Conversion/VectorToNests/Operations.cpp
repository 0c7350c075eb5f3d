//===- Operations.cpp - Operations as expressions -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Lowerings.h"
#include "Planner.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

static llvm::cl::opt<bool> ForceGeneralRelayout(
    "tile-general-relayout", llvm::cl::Hidden,
    llvm::cl::desc("Move vector elements one at a time, to test that path"));

static const Expr *extractVector(Planner &P, vector::ExtractOp Op,
                                 const Expr *Source) {
  for (auto [Dim, Index] : llvm::enumerate(Op.getMixedPosition()))
    Source = P.slice(Source, Dim, P.analyzeIndex(Index), 1);
  return P.reshape(Source, Source->getShape().drop_front(Op.getNumIndices()));
}

/// The position that starts with \p Leading and continues with zeros.
static Position makePosition(Planner &P, ArrayRef<OpFoldResult> Leading,
                             unsigned Rank) {
  Position Result(Rank);
  for (auto [Index, Given] : llvm::zip(Result, Leading))
    Index = P.analyzeIndex(Given);
  return Result;
}

static const Expr *lowerInsertion(Planner &P, const Expr *Base,
                                  const Expr *Piece,
                                  ArrayRef<OpFoldResult> Offsets) {
  Shape Sizes(Base->getRank() - Piece->getRank(), 1);
  llvm::append_range(Sizes, Piece->getShape());
  return insert(P, Base, P.reshape(Piece, Sizes),
                makePosition(P, Offsets, Base->getRank()));
}

static const Expr *lowerMovement(Planner &P, Operation *Op, VectorType Result,
                                 ArrayRef<const Expr *> Operands) {
  ArrayRef<int64_t> Sizes = Result.getShape();
  const Expr *First = Operands.empty() ? nullptr : Operands.front();
  return TypeSwitch<Operation *, const Expr *>(Op)
      .Case([&](vector::BroadcastOp Broadcast) {
        return First ? P.broadcast(First, Sizes)
                     : P.splat(Broadcast.getSource(), Sizes);
      })
      .Case<vector::ShapeCastOp, tpu::ReshapeOp>(
          [&](auto) { return P.reshape(First, Sizes); })
      .Case<vector::TransposeOp, tpu::TransposeOp>([&](auto Transpose) {
        return P.transpose(First, Transpose.getPermutation());
      })
      .Case([&](vector::ExtractOp Extract) {
        return extractVector(P, Extract, First);
      })
      .Case([&](vector::ExtractStridedSliceOp Slice) {
        Position Offsets = makePosition(
            P, getAsOpFoldResult(Slice.getOffsets()), Sizes.size());
        return P.remap(First, IndexMap::slice(Sizes, Offsets));
      })
      .Case([&](vector::InsertOp Insert) {
        return lowerInsertion(P, Operands[1],
                              First ? First
                                    : P.splat(Insert.getValueToStore(), {}),
                              Insert.getMixedPosition());
      })
      .Case([&](vector::InsertStridedSliceOp Insert) {
        return lowerInsertion(P, Operands[1], First,
                              getAsOpFoldResult(Insert.getOffsets()));
      })
      .Case([&](vector::FromElementsOp Join) {
        SmallVector<const Expr *> Pieces;
        for (Value Element : Join.getElements())
          Pieces.push_back(P.splat(Element, 1));
        return P.reshape(concatenate(P, Pieces, 0), Sizes);
      })
      .Case([&](tpu::ConcatenateOp Join) {
        return concatenate(P, Operands, Join.getDimension());
      })
      .Case([&](tpu::RepeatOp Repeat) {
        return repeat(P, First, Repeat.getDimension(), Repeat.getTimes());
      })
      .Case([&](tpu::DynamicRotateOp Rotate) {
        return roll(P, First, Rotate.getDimension(),
                    P.analyzeIndex(Rotate.getAmount()),
                    Rotate.getStride().value_or(0),
                    Rotate.getStrideDimension().value_or(0));
      })
      .Default(nullptr);
}

static const Expr *lowerIota(Planner &P, VectorType Result,
                             ArrayRef<int32_t> Dims) {
  Shape Steps(Result.getRank(), 0);
  int64_t Step = 1;
  for (int32_t Dim : llvm::reverse(Dims)) {
    Steps[Dim] = Step;
    Step *= Result.getDimSize(Dim);
  }
  return narrow(
      P,
      P.create<IotaOp>(P.getBuilder().getI32Type(), Result.getShape(), Steps),
      P.getBuilder().getHeldType(Result.getElementType()));
}

static const Expr *lowerReduction(Planner &P, vector::MultiDimReductionOp Op,
                                  ArrayRef<const Expr *> Operands) {
  const Expr *Initial = Operands[1] ? Operands[1] : P.splat(Op.getAcc(), {});
  // Adding zero changes only a sum of negative zeros.
  if (Op.getKind() == vector::CombiningKind::ADD &&
      matchPattern(Op.getAcc(), m_AnyZeroFloat()) &&
      isa_and_present<math::ExpOp, math::Exp2Op, math::AbsFOp>(
          Op.getSource().getDefiningOp()))
    Initial = nullptr;
  return reduce(P, Operands[0], Op.getReductionDims(), Op.getKind(), Initial);
}

const Expr *nest::lowerOperation(Planner &P, Operation *Op,
                                 ArrayRef<const Expr *> Operands) {
  RegisterBuilder &B = P.getBuilder();
  // A scalar result comes from a vector of rank 0.
  Type Declared = Op->getResult(0).getType();
  auto Result = isa<VectorType>(Declared) ? cast<VectorType>(Declared)
                                          : VectorType::get({}, Declared);
  ArrayRef<int64_t> Sizes = Result.getShape();
  if (const Expr *Moved = lowerMovement(P, Op, Result, Operands))
    return ForceGeneralRelayout ? P.moveByElements(Moved) : Moved;

  const Expr *Lowered =
      TypeSwitch<Operation *, const Expr *>(Op)
          .Case([&](arith::ConstantOp Constant) {
            auto Elements = dyn_cast<DenseElementsAttr>(Constant.getValue());
            return Elements ? P.constant(Elements) : nullptr;
          })
          .Case([&](tpu::VectorLoadOp Load) { return lowerLoad(P, Load); })
          .Case([&](ub::PoisonOp) {
            return P.splat(B.getZeroAttr(Result.getElementType()), Sizes);
          })
          .Case([&](vector::StepOp) { return lowerIota(P, Result, 0); })
          .Case([&](tpu::IotaOp Iota) {
            return lowerIota(P, Result, Iota.getDimensions());
          })
          .Case(
              [&](tpu::PRNGRandomBitsOp) { return drawRandomBits(P, Result); })
          .Case([&](tpu::BitcastOp) {
            return bitcastRows(P, Operands[0], Result.getElementType());
          })
          .Case([&](tpu::DynamicGatherOp Gather) {
            return gather(P, Operands[0], Operands[1], Gather.getDimensions());
          })
          .Case([&](vector::MultiDimReductionOp Reduce) {
            return lowerReduction(P, Reduce, Operands);
          })
          .Case([&](vector::ReductionOp Reduce) {
            return reduce(P, Operands[0], 0, Reduce.getKind(),
                          Reduce.getAcc() ? P.splat(Reduce.getAcc(), {})
                                          : nullptr);
          })
          .Case([&](tpu::ReduceIndexOp Find) {
            bool IsMaximum = Find.getKind() == tpu::ReductionKind::ArgMax;
            return narrow(
                P, findExtreme(P, Operands[0], Find.getAxis(), IsMaximum),
                Result.getElementType());
          })
          .Case([&](tpu::MatmulOp Matmul) {
            return lowerMatmul(P, Matmul, Operands[0], Operands[1],
                               Operands[2]);
          })
          .Default([&](Operation *) {
            return Declared == Result ? lowerElementwise(P, Op, Operands)
                                      : nullptr;
          });
  return Lowered ? P.reshape(Lowered, Sizes) : nullptr;
}
