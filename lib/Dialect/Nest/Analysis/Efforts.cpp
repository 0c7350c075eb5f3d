//===- Efforts.cpp - Count the instructions of nests ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows expressions as their emission does: what they share is counted once,
// what is broadcast once for all its copies, and packed values by the register.
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/Analysis/Efforts.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "tile/Cost/Costs.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
/// What is asked of an expression for one strip.
struct Request {
  double Registers;
  /// The dimensions along which the rows of a register differ.
  DimSet Rows;
  bool IsPacked;
  /// The last move on the way here. Other moves ask for other windows.
  const Expr *Move = nullptr;
};

class Counter {
public:
  void addStatement(const Statement &Next, const LoopNest &Owner,
                    int64_t Registers);
  /// Returns whether \p Vector takes vector instructions in each strip.
  bool add(const Expr *Vector, const Request &Wanted);
  void forward(const Expr *Vector) { InRegisters.insert(Vector); }

  Effort Total;

private:
  bool addFirst(const Expr *Vector, const Request &Wanted);
  void addLoad(const View &Source, const Request &Wanted);
  bool addMove(const Expr *Moved, const Request &Wanted);
  bool addApply(const Expr *Applied, const Request &Wanted);
  void addMixing(const Expr *Mixed, const Request &Wanted);

  llvm::DenseSet<const Expr *> InRegisters;
  llvm::DenseMap<std::pair<const Expr *, const Expr *>, bool> Known;
};
} // namespace

static Effort countInstruction(Operation &Op) {
  if (isa<arith::BitcastOp>(Op) ||
      llvm::none_of(Op.getOperandTypes(), llvm::IsaPred<VectorType>))
    return {};
  return TypeSwitch<Operation *, Effort>(&Op)
      .Case<math::Exp2Op, math::Log2Op, math::TanhOp>(
          [](auto) { return Effort{.Transcendental = 1}; })
      .Case<math::ExpOp, math::LogOp, math::Log10Op>(
          [](auto) { return Effort{.Alu = 1, .Transcendental = 1}; })
      .Case<arith::DivFOp, math::SqrtOp>(
          [](auto) { return Effort{.Alu = 4, .Transcendental = 1}; })
      .Case([](LLVM::CallOp Call) {
        StringRef Name = Call.getCallee().value_or("");
        if (Name.ends_with(".logistic"))
          return Effort{.Alu = 2, .Transcendental = 2};
        return Name.contains(".eup.") || Name.ends_with(".rsqrt")
                   ? Effort{.Transcendental = 1}
                   : Effort{.Alu = 1};
      })
      .Default(Effort{.Alu = 1});
}

static Effort countForm(ApplyOp Apply, Region &Form) {
  // Only the cost tells what the back end will expand.
  if (Apply.getCost() >= cost::FloatConversion)
    return {.Alu = double(Apply.getCost())};
  Effort Total;
  for (Operation &Op : Form.front().without_terminator())
    Total += countInstruction(Op);
  return Total;
}

static Effort countShifts(unsigned Shifts) {
  return {.Alu = double(Shifts), .CrossLane = double(Shifts)};
}

void Counter::addLoad(const View &Source, const Request &Wanted) {
  int64_t Packing = Source.Storage->getLayout().getPacking();
  unsigned Shifts = countLaneShifts(Source.Map, Source.Map.getSourceRank() - 1);
  Total += (Effort{.Loads = 1} + countShifts(Shifts)) *
           (Wanted.Registers / double(Packing));
  if (Packing == 1)
    return;
  // Rows that do not lie together are picked from their words one by one.
  unsigned RowDim = Source.Storage->getLayout().getRank() - 2;
  for (auto [Dim, Axis] : llvm::enumerate(Source.getAxes()))
    if (Wanted.Rows[Dim] && Axis && Axis->Dim < RowDim)
      Total += Effort{.Alu = 3, .Loads = 1.5} * Wanted.Registers;
  Total.Alu += Wanted.IsPacked ? 0 : Wanted.Registers;
}

bool Counter::addMove(const Expr *Moved, const Request &Wanted) {
  const Expr *Operand = Moved->getOperand();
  const IndexMap &Map = Moved->getMap();
  Request From{Wanted.Registers, {}, Wanted.IsPacked, Moved};
  if (Moved->isReshape())
    From.Move = Wanted.Move;
  for (unsigned Dim : llvm::seq(Map.getSourceRank())) {
    for (auto [To, Step] : llvm::enumerate(Map[Dim].Steps))
      if (Step != 0 && Wanted.Rows[To] && Map[Dim].Divisor < RegisterHeight)
        From.Rows.set(Dim);
    if (Operand->getLanes().Native[Dim])
      Total += countShifts(countLaneShifts(Map, Dim)) * Wanted.Registers;
  }
  int64_t Lanes = Operand->getRank() ? Operand->getShape().back() : 1;
  From.Registers =
      std::min(Wanted.Registers,
               std::max(Wanted.Registers * double(Operand->getNumElements()) /
                            double(Moved->getNumElements()),
                        double(llvm::divideCeilSigned(Lanes, RegisterWidth))));
  return add(Operand, From);
}

bool Counter::addApply(const Expr *Applied, const Request &Wanted) {
  auto Apply = Applied->getAs<ApplyOp>();
  Region &Packed =
      Apply.getRepack().empty() ? Apply.getPacked() : Apply.getRepack();
  Request From = Wanted;
  From.IsPacked =
      Apply.getPrefersPacked() || (Wanted.IsPacked && !Packed.empty());
  bool Varies = false;
  for (const Expr *Operand : Applied->getOperands())
    Varies |= add(Operand, From);
  if (!Varies)
    return false;
  double Packing = double(getPacking(Applied->getElementType()));
  Total += From.IsPacked
               ? countForm(Apply, Packed) * (Wanted.Registers / Packing)
               : countForm(Apply, Apply.getStrips()) * Wanted.Registers;
  if (Packing > 1 && From.IsPacked != Wanted.IsPacked)
    Total.Alu += Wanted.Registers / (Wanted.IsPacked ? Packing : 1);
  return true;
}

/// Its own cost tells what an expression that mixes elements takes.
void Counter::addMixing(const Expr *Mixed, const Request &Wanted) {
  double Own = Mixed->getCost();
  for (const Expr *Operand : Mixed->getOperands()) {
    add(Operand, {Wanted.Registers, Wanted.Rows, Wanted.IsPacked, Mixed});
    Own = std::max(Own - Operand->getCost(), 1.0);
  }
  Costs Prices(getMachine(Mixed->getLoc().getContext()));
  Total +=
      (Mixed->crossesLanes() ? Effort{.CrossLane = Own / Prices.getCrossLane()}
                             : Effort{.Alu = Own}) *
      Wanted.Registers;
}

bool Counter::addFirst(const Expr *Vector, const Request &Wanted) {
  return TypeSwitch<Operation *, bool>(Vector->getOperation())
      .Case([&](ViewOp) {
        addLoad(Vector->getView(), Wanted);
        return true;
      })
      .Case([&](RemapOp) { return addMove(Vector, Wanted); })
      .Case([&](ApplyOp) { return addApply(Vector, Wanted); })
      .Case([&](IotaOp Iota) {
        // The others are scalars, or the same in each strip.
        bool Varies =
            llvm::any_of(llvm::enumerate(Iota.getSteps()), [&](auto Step) {
              return Step.value() != 0 && Wanted.Rows[Step.index()];
            });
        Total.Alu += Varies ? Wanted.Registers : 0;
        return Varies;
      })
      .Case([&](JoinOp) {
        Request Part = Wanted;
        Part.Registers /= double(Vector->getOperands().size());
        for (const Expr *Piece : Vector->getOperands())
          add(Piece, Part);
        return true;
      })
      .Default([&](Operation *) {
        addMixing(Vector, Wanted);
        return true;
      });
}

bool Counter::add(const Expr *Vector, const Request &Wanted) {
  if (InRegisters.contains(Vector))
    return true;
  if (auto Found = Known.find({Vector, Wanted.Move}); Found != Known.end())
    return Found->second;
  bool Varies = addFirst(Vector, Wanted);
  return Known[{Vector, Wanted.Move}] = Varies;
}

bool nest::isUsedOnlyIn(Value Array, Operation *Owner) {
  llvm::SetVector<Operation *> Users(llvm::from_range, Array.getUsers());
  for (size_t Next = 0; Next != Users.size(); ++Next) {
    Operation *User = Users[Next];
    bool IsExpression = User->getNumResults() == 1 && !isa<ExtractOp>(User);
    if (!IsExpression && !Owner->isAncestor(User))
      return false;
    Users.insert_range(User->getUsers());
  }
  return true;
}

void Counter::addStatement(const Statement &Next, const LoopNest &Owner,
                           int64_t Registers) {
  const View &Target = Next.getView();
  int64_t Packing =
      Next.PackedTerms ? 2 : Target.Storage->getLayout().getPacking();
  Request Wanted{double(Registers), {}, Packing > 1};
  if (OptionalDim Rows = Owner.getLayout().getSublaneDim())
    Wanted.Rows.set(*Rows);
  add(Next.PackedTerms ? Next.PackedTerms : Next.Source, Wanted);
  if (Next.Mask)
    add(Next.Mask, Wanted);

  double Words = double(Registers) / double(Packing);
  if (AccumulateOp Update = Next.Update) {
    // Two strips or so share the load and the store of a column's total.
    Total += Update.getByRows()
                 ? Effort{.Alu = std::max(Words - 1, 0.0), .Stores = 1}
                 : Effort{.Alu = 1, .Loads = 0.5, .Stores = 0.5} * Words;
    return;
  }
  forward(Next.Target);
  if (Target.Storage->isScratch() && Owner.getOp() &&
      isUsedOnlyIn(Target.Storage->getArray(), Owner.getOp()))
    return;
  unsigned Shifts = countLaneShifts(Target.Map, Target.Map.getSourceRank() - 1);
  Total += (Effort{.Stores = 1} + countShifts(Shifts)) * Words;
}

Effort nest::countStatements(const LoopNest &Owner, int64_t Registers) {
  Counter Work;
  Work.forward(Owner.getDriver());
  for (const Statement &Next : Owner.getStatements())
    Work.addStatement(Next, Owner, Registers);
  return Work.Total;
}

Effort nest::countOperand(const Expr *Operand, unsigned RowDim,
                          int64_t Registers, const LoopNest *Feeder) {
  Counter Work;
  for (const Statement &Next :
       Feeder ? Feeder->getStatements() : ArrayRef<Statement>())
    Work.forward(Next.Target);
  Work.add(Operand, {double(Registers), DimSet().set(RowDim), true});
  return Work.Total;
}
