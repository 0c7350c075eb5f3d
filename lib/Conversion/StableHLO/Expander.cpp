//===- Expander.cpp - Rebuilds a program value by value -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expander.h"
#include "tile/Dialect/StableHLO/Ops.h"
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;
using namespace tile::stablehlo;

Expander::Parts Expander::getParts(ValueRange Wholes) {
  Parts All;
  for (Value Whole : Wholes)
    All.append(Known.at(Whole));
  return All;
}

void Expander::setParts(ValueRange Wholes, ValueRange Values) {
  for (Value Whole : Wholes) {
    size_t Count = getPartTypes(Whole.getType()).size();
    Known[Whole] = Values.take_front(Count);
    Values = Values.drop_front(Count);
  }
}

SmallVector<Type> Expander::getAllPartTypes(TypeRange Wholes) {
  SmallVector<Type> All;
  for (Type Whole : Wholes)
    All.append(getPartTypes(Whole));
  return All;
}

LogicalResult Expander::expandBody(Block &Source) {
  for (Operation &Op : Source.without_terminator())
    if (isCallOf(&Op, TransferCall) && Op.hasAttr(UserTypeAttr))
      expandTransfer(&Op);
    else if (failed(expand(&Op)))
      return failure();
  return success();
}

/// The host sees an array in the form of an argument or a result.
void Expander::expandTransfer(Operation *Op) {
  Parts Sent;
  if (Op->getNumOperands())
    Sent = writePorts(Op->getOperand(0).getType(), getParts(Op->getOperand(0)));
  Operation *Copy = Builder.create(Op->getLoc(), Op->getName().getIdentifier(),
                                   Sent, Op->getResultTypes(), Op->getAttrs());
  if (Op->getNumResults())
    setParts(Op->getResults(),
             readPorts(Op->getResult(0).getType(), Copy->getResults()));
}

/// What flows into a loop, or out of a region, takes the type of the results.
Expander::Parts Expander::getOperandParts(Operation *Op) {
  Operation *Owner = isa<ReturnOp>(Op) ? Op->getParentOp() : Op;
  bool Flows =
      isa<WhileOp, CaseOp, IfOp>(Owner) && (Owner != Op || isa<WhileOp>(Op));
  if (auto Loop = dyn_cast<WhileOp>(Owner))
    Flows &= Op->getParentRegion() != &Loop.getCond();
  if (!Flows)
    return getParts(Op->getOperands());
  Parts All;
  for (auto [Operand, As] :
       llvm::zip(Op->getOperands(), Owner->getResultTypes()))
    All.append(getPartsAs(Operand, As));
  return All;
}

LogicalResult Expander::copyWithParts(Operation *Op) {
  OperationState State(Op->getLoc(), Op->getName(), getOperandParts(Op),
                       getAllPartTypes(Op->getResultTypes()), Op->getAttrs());
  for (Region &Source : Op->getRegions()) {
    OpBuilder::InsertionGuard Guard(Builder);
    SmallVector<Type> Types = getAllPartTypes(Source.getArgumentTypes());
    Block *Target =
        Builder.createBlock(State.addRegion(), {}, Types,
                            SmallVector<Location>(Types.size(), Op->getLoc()));
    setParts(Source.getArguments(), Target->getArguments());
    if (failed(expandBody(Source.front())) ||
        failed(copyWithParts(Source.front().getTerminator())))
      return failure();
  }
  setParts(Op->getResults(), Builder.create(State)->getResults());
  return success();
}

LogicalResult Expander::run(func::FuncOp Entry) {
  Block &Source = Entry.front();
  Region Body;
  Block *Target = Builder.createBlock(&Body);
  SmallVector<DictionaryAttr> ArgumentAttrs, ResultAttrs;
  for (BlockArgument Argument : Source.getArguments()) {
    Parts Ports;
    for (Port P : getPorts({Argument.getType(),
                            Entry.getArgAttrDict(Argument.getArgNumber())})) {
      Ports.push_back(Target->addArgument(P.Type, Argument.getLoc()));
      ArgumentAttrs.push_back(P.Attributes);
    }
    setParts(Argument, readPorts(Argument.getType(), Ports));
  }
  if (failed(expandBody(Source)))
    return failure();

  Parts Results;
  for (auto [Index, Result] : llvm::enumerate(Source.back().getOperands())) {
    Results.append(writePorts(Result.getType(), getParts(Result)));
    for (Port P : getPorts({Result.getType(), Entry.getResultAttrDict(Index)}))
      ResultAttrs.push_back(P.Attributes);
  }
  func::ReturnOp::create(Builder, Source.back().getLoc(), Results);
  Entry.getBody().takeBody(Body);
  Entry.setFunctionType(Builder.getFunctionType(
      Target->getArgumentTypes(), ValueRange(Results).getTypes()));
  Entry.setAllArgAttrs(ArgumentAttrs);
  Entry.setAllResultAttrs(ResultAttrs);
  return success();
}
