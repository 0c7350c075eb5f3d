//===- MatrixUnitOps.cpp - Explicit matrix units --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A kernel may name staging registers, weights and accumulators itself. The
// machine has one staging buffer for each unit and mostly no accumulators, so
// they become buffers in VMEM, with ordinary products between them.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tile/Conversion/VectorToNests/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Layout/Window.h"
#include "llvm/ADT/TypeSwitch.h"
#include <algorithm>
#include <map>

namespace tile {
#define GEN_PASS_DEF_EXPANDMATRIXUNITOPSPASS
#include "tile/Conversion/VectorToNests/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
class MatrixUnitExpander {
public:
  explicit MatrixUnitExpander(func::FuncOp Function)
      : B(Function.getLoc(), Function.getBody()) {}
  LogicalResult expand(ArrayRef<Operation *> Ops);

private:
  /// The register number of a unit's latched weights.
  static constexpr int64_t Latched = -1;

  LogicalResult allocate(ArrayRef<Operation *> Ops);
  Value load(Value Array, int64_t Row, int64_t Rows, Type Element);
  void store(Value Matrix, Value Array, int64_t Row);
  void stage(tpu::MatmulPushRhsOp Op);
  void multiply(tpu::MatmulAccLhsOp Op);
  void pop(tpu::MatmulPopOp Op);

  ImplicitLocOpBuilder B;
  int64_t Edge = 0;
  /// By unit and register. Integer weights are exact in f32.
  std::map<std::pair<int64_t, int64_t>, Value> Weights;
  std::map<int64_t, Value> Accumulators;
};
} // namespace

LogicalResult MatrixUnitExpander::allocate(ArrayRef<Operation *> Ops) {
  std::map<int64_t, int64_t> AccumulatorRows;
  for (Operation *Op : Ops) {
    auto Matrix =
        cast<VectorType>(Op->getNumResults() ? Op->getResult(0).getType()
                                             : Op->getOperand(0).getType());
    if (Edge == 0)
      Edge = Matrix.getDimSize(1);
    auto Push = dyn_cast<tpu::MatmulPushRhsOp>(Op);
    if (Matrix.getDimSize(1) != Edge || (Push && Matrix.getDimSize(0) != Edge))
      return Op->emitOpError("needs ")
             << Edge << " columns, as the kernel's first use of a matrix unit "
             << "has, and weights must be square";
    TypeSwitch<Operation *>(Op).Case<tpu::MatmulAccLhsOp, tpu::MatmulPopOp>(
        [&](auto Use) {
          int64_t &Rows = AccumulatorRows[Use.getMxuIndex()];
          Rows = std::max(Rows,
                          Use.getAcc() * RegisterHeight + Matrix.getDimSize(0));
        });
  }
  for (auto [Unit, Rows] : AccumulatorRows) {
    Accumulators[Unit] =
        createBuffer(B, B.getLoc(), {Rows, Edge}, B.getI32Type());
    auto Zeros = B.getZeroAttr(VectorType::get({Rows, Edge}, B.getI32Type()));
    store(arith::ConstantOp::create(B, Zeros), Accumulators[Unit], 0);
  }
  auto Reserve = [&](int64_t Unit, int64_t Register) {
    if (Value &Array = Weights[{Unit, Register}]; !Array)
      Array = createBuffer(B, B.getLoc(), {Edge, Edge}, B.getF32Type());
  };
  for (Operation *Op : Ops)
    if (auto Push = dyn_cast<tpu::MatmulPushRhsOp>(Op))
      Reserve(Push.getMxuIndex(), Push.getStagingRegister());
    else if (auto Multiply = dyn_cast<tpu::MatmulAccLhsOp>(Op))
      Reserve(Multiply.getMxuIndex(), Latched);
  for (Operation *Op : Ops)
    if (auto Multiply = dyn_cast<tpu::MatmulAccLhsOp>(Op))
      if (std::optional<uint32_t> Register = Multiply.getLoadStagedRhs();
          Register && !Weights.contains({Multiply.getMxuIndex(), *Register}))
        return Op->emitOpError("loads a staging register that nothing fills");
  return success();
}

/// Loads whole rows, and reinterprets them as \p Element.
Value MatrixUnitExpander::load(Value Array, int64_t Row, int64_t Rows,
                               Type Element) {
  auto Stored = VectorType::get({Rows, Edge}, getElementTypeOrSelf(Array));
  Value Matrix = tpu::VectorLoadOp::create(
      B, Stored, Array,
      ValueRange{arith::ConstantIndexOp::create(B, Row),
                 arith::ConstantIndexOp::create(B, 0)},
      ArrayRef<int32_t>(), Value());
  return B.createOrFold<arith::BitcastOp>(Stored.clone(Element), Matrix);
}

void MatrixUnitExpander::store(Value Matrix, Value Array, int64_t Row) {
  Type Stored =
      cast<VectorType>(Matrix.getType()).clone(getElementTypeOrSelf(Array));
  tpu::VectorStoreOp::create(
      B, B.createOrFold<arith::BitcastOp>(Stored, Matrix), Array,
      ValueRange{arith::ConstantIndexOp::create(B, Row),
                 arith::ConstantIndexOp::create(B, 0)},
      ArrayRef<int32_t>(), Value());
}

void MatrixUnitExpander::stage(tpu::MatmulPushRhsOp Op) {
  Value Matrix = Op.getRhs();
  if (Op.getTranspose())
    Matrix = tpu::TransposeOp::create(B, Matrix.getType(), Matrix,
                                      ArrayRef<int64_t>{1, 0});
  auto Floats = VectorType::get({Edge, Edge}, B.getF32Type());
  if (getElementTypeOrSelf(Matrix).isInteger())
    Matrix = arith::SIToFPOp::create(B, Floats, Matrix);
  else if (Matrix.getType() != Floats)
    Matrix = arith::ExtFOp::create(B, Floats, Matrix);
  store(Matrix, Weights[{Op.getMxuIndex(), Op.getStagingRegister()}], 0);
}

void MatrixUnitExpander::multiply(tpu::MatmulAccLhsOp Op) {
  Value Current = Weights[{Op.getMxuIndex(), Latched}];
  Type Sum = B.getF32Type();
  if (std::optional<uint32_t> Register = Op.getLoadStagedRhs())
    store(load(Weights[{Op.getMxuIndex(), *Register}], 0, Edge, Sum), Current,
          0);
  Value Rhs = load(Current, 0, Edge, Sum);
  VectorType Lhs = Op.getLhs().getType();
  if (Lhs.getElementType().isInteger()) {
    Rhs = arith::FPToSIOp::create(
        B, VectorType::get({Edge, Edge}, B.getI8Type()), Rhs);
    Sum = B.getI32Type();
  }
  Value Array = Accumulators[Op.getMxuIndex()];
  int64_t Row = Op.getAcc() * RegisterHeight;
  Value Earlier = load(Array, Row, Lhs.getDimSize(0), Sum);
  store(tpu::MatmulOp::create(B, TypeRange(Earlier.getType()),
                              ValueRange{Op.getLhs(), Rhs, Earlier}),
        Array, Row);
}

void MatrixUnitExpander::pop(tpu::MatmulPopOp Op) {
  VectorType Result = Op.getType();
  Value Array = Accumulators[Op.getMxuIndex()];
  int64_t Row = Op.getAcc() * RegisterHeight;
  Op.replaceAllUsesWith(
      load(Array, Row, Result.getDimSize(0), Result.getElementType()));
  store(arith::ConstantOp::create(B, B.getZeroAttr(Result)), Array, Row);
}

LogicalResult MatrixUnitExpander::expand(ArrayRef<Operation *> Ops) {
  if (failed(allocate(Ops)))
    return failure();
  for (Operation *Op : Ops) {
    B.setInsertionPoint(Op);
    B.setLoc(Op->getLoc());
    if (auto Push = dyn_cast<tpu::MatmulPushRhsOp>(Op))
      stage(Push);
    else if (auto Multiply = dyn_cast<tpu::MatmulAccLhsOp>(Op))
      multiply(Multiply);
    else if (getElementTypeOrSelf(Op->getResult(0)).getIntOrFloatBitWidth() ==
             32)
      pop(cast<tpu::MatmulPopOp>(Op));
    else
      return Op->emitOpError("needs a result of f32 or i32");
    Op->erase();
  }
  return success();
}

static LogicalResult expandIn(func::FuncOp Function) {
  SmallVector<Operation *> Ops;
  Function.walk([&](Operation *Op) {
    if (isa<tpu::MatmulPushRhsOp, tpu::MatmulAccLhsOp, tpu::MatmulPopOp>(Op))
      Ops.push_back(Op);
  });
  return MatrixUnitExpander(Function).expand(Ops);
}

namespace {
struct ExpandMatrixUnitOps
    : tile::impl::ExpandMatrixUnitOpsPassBase<ExpandMatrixUnitOps> {
  void runOnOperation() override {
    for (func::FuncOp Function : getOperation().getOps<func::FuncOp>())
      if (!Function.isExternal() && failed(expandIn(Function)))
        return signalPassFailure();
  }
};
} // namespace
