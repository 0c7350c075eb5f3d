//===- IndexVariables.cpp - Indices as IR and back ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/IndexVariables.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

LinearIndex IndexVariables::getVariable(Value Scalar) {
  auto [Known, IsNew] = Variables.try_emplace(Scalar);
  if (IsNew) {
    Known->second = addVariable();
    Scalars[Known->second.getTerms().front().first] = Scalar;
  }
  return Known->second;
}

AffineExpr IndexVariables::toAffine(const LinearIndex &Index,
                                    SmallVectorImpl<Value> &Symbols,
                                    MLIRContext *Context) const {
  return write(Index, Context, [&](unsigned Variable) {
    Value Scalar = getScalar(Variable);
    unsigned Position = llvm::find(Symbols, Scalar) - Symbols.begin();
    if (Position == Symbols.size())
      Symbols.push_back(Scalar);
    return Position;
  });
}

StatedMap IndexVariables::state(const LinearIndex &Index,
                                MLIRContext *Context) const {
  StatedMap Stated;
  AffineExpr Result = toAffine(Index, Stated.Symbols, Context);
  Stated.Map = AffineMap::get(0, Stated.Symbols.size(), Result);
  return Stated;
}

StatedMap IndexVariables::state(const IndexMap &Map,
                                MLIRContext *Context) const {
  StatedMap Stated;
  SmallVector<AffineExpr> Results;
  Shape Divisors, Moduli;
  for (unsigned From : llvm::seq(Map.getSourceRank())) {
    AffineExpr Sum = getAffineConstantExpr(0, Context);
    for (auto [Dim, Step] : llvm::enumerate(Map[From].Steps))
      if (Step != 0)
        Sum = Sum + getAffineDimExpr(Dim, Context) * Step;
    Results.push_back(Sum +
                      toAffine(Map[From].Offset, Stated.Symbols, Context));
    Divisors.push_back(Map[From].Divisor);
    Moduli.push_back(Map[From].Modulus);
  }
  Stated.Map = AffineMap::get(Map.getShape().size(), Stated.Symbols.size(),
                              Results, Context);
  if (Divisors != Shape(Divisors.size(), 1))
    Stated.Divisors = DenseI64ArrayAttr::get(Context, Divisors);
  if (Moduli != Shape(Moduli.size(), 0))
    Stated.Moduli = DenseI64ArrayAttr::get(Context, Moduli);
  return Stated;
}

static void addSteps(AffineExpr Index, int64_t Factor, Shape &Steps) {
  if (auto Dim = dyn_cast<AffineDimExpr>(Index))
    Steps[Dim.getPosition()] += Factor;
  auto Binary = dyn_cast<AffineBinaryOpExpr>(Index);
  if (Index.getKind() == AffineExprKind::Mul)
    addSteps(Binary.getLHS(),
             Factor * cast<AffineConstantExpr>(Binary.getRHS()).getValue(),
             Steps);
  if (Index.getKind() == AffineExprKind::Add)
    for (AffineExpr Term : {Binary.getLHS(), Binary.getRHS()})
      addSteps(Term, Factor, Steps);
}

IndexMap IndexVariables::read(const StatedMap &Stated,
                              ArrayRef<int64_t> Sizes) {
  IndexMap Map = IndexMap::select(Sizes, {});
  for (auto [From, Index] : llvm::enumerate(Stated.Map.getResults())) {
    Map.append({Shape(Sizes.size(), 0), read(Index, ValueRange(Stated.Symbols)),
                Stated.Divisors ? Stated.Divisors[From] : 1,
                Stated.Moduli ? Stated.Moduli[From] : 0});
    addSteps(Index, 1, Map[From].Steps);
  }
  return Map;
}
