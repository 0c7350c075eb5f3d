//===- ExpandAlgorithms.cpp - Write out whole algorithms ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Algorithms.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/TPU.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_EXPANDALGORITHMSPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

constexpr StringLiteral LUCall = "LuDecomposition", QRCall = "Qr",
                        ReflectorsCall =
                            "ProductOfElementaryHouseholderReflectors",
                        EigenCall = "Eigh", DirectionName = "tile.direction";

bool tile::stablehlo::isAlgorithm(CustomCallOp Call) {
  return llvm::is_contained(
      {LUCall, QRCall, ReflectorsCall, EigenCall, ApproximateTopKCall},
      Call.getCallTargetName());
}

LogicalResult tile::stablehlo::noteDirection(Operation *Call,
                                             SymbolTable &Symbols) {
  auto List = Call->getAttrOfType<ArrayAttr>("called_computations");
  auto Name =
      List && List.size() == 1 ? dyn_cast<FlatSymbolRefAttr>(List[0]) : nullptr;
  auto Callee = Name ? Symbols.lookup<func::FuncOp>(Name.getValue()) : nullptr;
  auto Compare =
      Callee && isStraightLine(Callee) && Callee.getNumResults() == 1
          ? Callee.front().back().getOperand(0).getDefiningOp<CompareOp>()
          : nullptr;
  if (!Compare || Callee.getNumArguments() < 2 ||
      !llvm::equal(Compare->getOperands(), Callee.getArguments().take_front(2)))
    return Call->emitError(
        "ApproxTopK needs a function that compares the keys");
  Call->setAttr(DirectionName, Compare.getComparisonDirectionAttr());
  Call->removeAttr("called_computations");
  return success();
}

/// The exact answer has any recall that may be wanted.
static Tensors selectBest(TensorBuilder &B, CustomCallOp Call) {
  auto Config = Call->getAttrOfType<DictionaryAttr>("mhlo.backend_config");
  if (!Config)
    Config = dyn_cast_if_present<DictionaryAttr>(Call.getBackendConfigAttr());
  auto Reduced = Config ? Config.getAs<IntegerAttr>("reduction_dim") : nullptr;
  auto Order = Call->getAttrOfType<DirectionAttr>(DirectionName);
  if (!Reduced || !Order || Call.getNumOperands() != 2 * Call.getNumResults())
    return {};
  Tensors X = B(Call.getOperands().take_front(Call.getNumResults()));
  int64_t Dim = Reduced.getInt(), Rank = X[0].rank();
  if (Dim < 0 || Dim >= Rank || getRank(Call.getResult(0)) != Rank ||
      X[0].isComplex() ||
      llvm::any_of(X, [&](Tensor Y) { return Y.shape() != X[0].shape(); }))
    return {};
  int64_t Count = std::min(getShape(Call.getResult(0))[Dim], X[0].shape()[Dim]);
  Direction How = Order.getValue();
  auto Numbers = Value(X.back()).getDefiningOp<IotaOp>();
  if (X.size() != 2 || !Numbers || Numbers.getIotaDimension() != Dim ||
      !X[0].isFloat()) {
    X = sortAlong(X, Dim, [&](ArrayRef<Tensor> Left, ArrayRef<Tensor> Right) {
      return compare(How, Left[0], Right[0]);
    });
    X.pop_back();
    return mapEach(X, [&](Tensor Y) { return Y.sliceDim(Dim, 0, Count); });
  }
  auto Orient = [&](Tensor Y) {
    return How == Direction::LT || How == Direction::LE ? -Y : Y;
  };
  Tensor Keys = Orient(X[0]).transpose(moveDim(Rank, Dim, Rank - 1));
  ShapedType Best = Keys.type().clone(withSize(Keys.shape(), Rank - 1, Count));
  auto Top =
      chlo::TopKOp::create(B.Builder, B.Loc, Best, Best.clone(B.getInteger(32)),
                           Keys, Count, BoolAttr());
  return mapEach(
      {Orient(B(Top.getValues())), B(Top.getIndices()).convert(X[1].element())},
      [&](Tensor Y) { return Y.transpose(moveDim(Rank, Rank - 1, Dim)); });
}

/// Gives nothing if the operands do not suit.
static Tensors expandCall(TensorBuilder &B, CustomCallOp Call) {
  StringRef Target = Call.getCallTargetName();
  if (Target == ApproximateTopKCall)
    return selectBest(B, Call);
  Tensors X = mapEach(B(Call.getOperands()), widen);
  if (X.size() != 1U + (Target == ReflectorsCall) || X[0].rank() < 2 ||
      !getPartType(X[0].element()).isFloat())
    return {};
  Dims Shape = X[0].shape();
  if (Target == LUCall)
    return factorLU(X[0]);
  if (Target == QRCall)
    return factorQR(X[0]);
  if (Target == ReflectorsCall) {
    if (X[1].element() != X[0].element() || X[1].rank() + 1 != X[0].rank() ||
        X[1].shape().drop_back() != Shape.drop_back(2) ||
        X[1].shape().back() > std::min(Shape.back(), Shape.end()[-2]))
      return {};
    return {multiplyReflectors(X[0], X[1])};
  }
  // The options start with "lower,sort".
  auto Config = dyn_cast_if_present<StringAttr>(Call.getBackendConfigAttr());
  auto [Lower, Rest] = (Config ? Config.getValue() : "").split(',');
  if (Shape.back() != Shape.end()[-2] || Rest.empty())
    return {};
  return findEigenpairs(Lower == "0" ? transposeMatrices(X[0]).conjugate()
                                     : X[0],
                        !Rest.starts_with("0"));
}

static Tensor expandCholesky(TensorBuilder &B, CholeskyOp Op) {
  Tensor A = widen(B(Op.getA()));
  return Op.getLower()
             ? factorCholesky(A)
             : transposeMatrices(factorCholesky(transposeMatrices(A)));
}

static Tensor expandSolve(TensorBuilder &B, TriangularSolveOp Op) {
  Tensor A = widen(B(Op.getA())), Sides = widen(B(Op.getB()));
  if (Op.getTransposeA() == Transposition::ADJOINT)
    A = A.conjugate();
  // To solve on the right is to solve the transposed system on the left.
  bool Turns =
      (Op.getTransposeA() != Transposition::NO_TRANSPOSE) == Op.getLeftSide();
  auto Orient = [&](Tensor X) {
    return Op.getLeftSide() ? X : transposeMatrices(X);
  };
  return Orient(solveTriangular(Turns ? transposeMatrices(A) : A, Orient(Sides),
                                Op.getLower() != Turns, Op.getUnitDiagonal()));
}

/// Makes \p Loop carry the number of its trip, as its last value.
static void countTrips(WhileOp Loop) {
  OpBuilder Builder(Loop);
  TensorBuilder B(Builder, Loop.getLoc());
  auto Inits = llvm::to_vector_of<Value>(Loop.getInits());
  auto Types = llvm::to_vector(Loop.getResultTypes());
  Inits.push_back(B.index(0));
  Types.push_back(Inits.back().getType());
  auto Longer = WhileOp::create(Builder, B.Loc, Types, Inits);
  for (auto [New, Old] : llvm::zip(Longer->getRegions(), Loop->getRegions())) {
    New.takeBody(Old);
    New.addArgument(Types.back(), B.Loc);
  }
  Operation *Yield = Longer.getBody().front().getTerminator();
  Builder.setInsertionPoint(Yield);
  Yield->insertOperands(Yield->getNumOperands(),
                        Value(B(Longer.getBody().getArguments().back()) + 1));
  Loop->replaceAllUsesWith(Longer.getResults().drop_back());
  Loop.erase();
}

/// It differs between operations, and between the trips of their loops.
static Tensor makeKey(TensorBuilder &B, Operation *Op, int64_t Number) {
  constexpr uint64_t Odd = 0x9e3779b97f4a7c15;
  Tensor Key = B.splat({}, B.getInteger(64, /*Signed=*/false), Number);
  for (Region *Part = Op->getParentRegion(); Part;
       Part = Part->getParentRegion())
    if (isa<WhileOp>(Part->getParentOp()))
      Key = (Key + 1) * Key.like(APInt(64, Odd)) +
            B(Part->getArguments().back()).convert(Key.element());
  return Key;
}

static Tensors expand(TensorBuilder &B, Operation *Op, int64_t Number) {
  if (!isa<RngBitGeneratorOp>(Op) && isEmpty(Op->getResult(0)))
    return mapEach(B(Op->getResults()), [&](Tensor X) {
      // Only the order of rows is left of an LU factorisation.
      return X.rank() && !isEmpty(X) && X.element().isInteger()
                 ? B.iota(X.shape(), X.rank() - 1)
                 : X.like(0);
    });
  return TypeSwitch<Operation *, Tensors>(Op)
      .Case([&](CustomCallOp Call) { return expandCall(B, Call); })
      .Case(
          [&](CholeskyOp Factor) { return Tensors{expandCholesky(B, Factor)}; })
      .Case([&](TriangularSolveOp Solve) {
        return Tensors{expandSolve(B, Solve)};
      })
      .Case([&](FftOp Fft) {
        return Tensors{transform(B(Fft.getOperand()), Fft.getFftType(),
                                 Fft.getFftLength())};
      })
      .Case([&](RngBitGeneratorOp Bits) {
        Tensor Output = B(Bits.getOutput());
        return generateBits(B(Bits.getInitialState()), Output.shape(),
                            Output.element());
      })
      .Case([&](RngOp Draw) {
        return Tensors{drawRandom(Draw, makeKey(B, Op, Number))};
      });
}

static LogicalResult expandAlgorithms(func::FuncOp Entry) {
  Entry.walk([](WhileOp Loop) {
    if (Loop.walk([](RngOp) { return WalkResult::interrupt(); })
            .wasInterrupted())
      countTrips(Loop);
  });
  int64_t Count = 0;
  WalkResult Walk = Entry.walk([&](Operation *Op) -> WalkResult {
    auto Call = dyn_cast<CustomCallOp>(Op);
    if (Call ? !isAlgorithm(Call)
             : !isa<FftOp, CholeskyOp, TriangularSolveOp, RngBitGeneratorOp,
                    RngOp>(Op))
      return success();
    OpBuilder Builder(Op);
    TensorBuilder B(Builder, Op->getLoc());
    Tensors Results = Op->getNumResults() ? expand(B, Op, Count++) : Tensors();
    if (Results.empty() ||
        !llvm::equal(Results, Op->getResults(), [](Tensor X, Value Wanted) {
          return X.shape() == getShape(Wanted);
        }))
      return Op->emitOpError("has operands, results or options that do not "
                             "belong together");
    for (auto [X, Wanted] : llvm::zip(Results, B(Op->getResults())))
      X = X.convert(Wanted.element());
    Op->replaceAllUsesWith(getValues(Results));
    Op->erase();
    return success();
  });
  return failure(Walk.wasInterrupted());
}

namespace {
struct ExpandAlgorithms
    : tile::impl::ExpandAlgorithmsPassBase<ExpandAlgorithms> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), expandAlgorithms)))
      signalPassFailure();
  }
};
} // namespace
