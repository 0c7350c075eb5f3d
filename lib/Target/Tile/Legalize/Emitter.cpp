//===- Emitter.cpp - Writing IR as formulas -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"
#include "tile/Target/Operations.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace tile::legalize {

/// A loop with a constant count up to this is written out.
static constexpr int64_t MaxUnrolledSteps = 4;

Value *Operand::materialize(Type *Ty) const {
  if (const Expr *Given = getValue())
    return *Given;
  if (const auto *Number = std::get_if<APInt>(&Held))
    return ConstantInt::get(Ty, *Number);
  if (const auto *Number = std::get_if<double>(&Held))
    return ConstantFP::get(Ty, *Number);
  int64_t Number = std::get<int64_t>(Held);
  if (Ty->isFPOrFPVectorTy())
    return ConstantFP::get(Ty, static_cast<double>(Number));
  return ConstantInt::get(
      Ty, APInt(64, Number).sextOrTrunc(Ty->getScalarSizeInBits()));
}

std::optional<int64_t> Expr::known() const {
  const APInt *Number = nullptr;
  if (PatternMatch::match(V, PatternMatch::m_APInt(Number)))
    return Number->trySExtValue();
  return std::nullopt;
}

Expr Expr::like(const Operand &Other) const {
  return {*E, Other.materialize(type())};
}

Expr Expr::bitcast(Type *Element) const {
  Type *Ty = type()->getWithNewType(Element);
  if (auto *Cast = dyn_cast<BitCastInst>(V); Cast && Cast->getSrcTy() == Ty)
    return E->operand(*Cast, 0);
  return {*E, E->CreateBitCast(V, Ty)};
}

Expr Expr::bits() const { return bitcast(E->getIntNTy(width())); }

Expr Expr::asFloat() const { return bitcast(E->getFloatTy()); }

Expr Expr::resize(unsigned Bits, bool Signed) const {
  return {*E, E->CreateIntCast(V, type()->getWithNewBitWidth(Bits), Signed)};
}

Expr Expr::toFloat() const {
  return {*E, E->CreateSIToFP(V, type()->getWithNewType(E->getFloatTy()))};
}

Expr Expr::toInt() const {
  return {*E, E->CreateFPToSI(V, type()->getWithNewType(E->getInt32Ty()))};
}

static std::pair<Expr, Expr> unify(const Operand &A, const Operand &B) {
  const Expr *Typed = A.getValue() ? A.getValue() : B.getValue();
  return {Typed->like(A), Typed->like(B)};
}

/// Returns the result of an integer operation that \p Y makes trivial.
static Value *foldTrivial(Instruction::BinaryOps Opcode, Expr X, Expr Y) {
  std::optional<int64_t> Number = Y.known();
  bool IsProduct = Opcode == Instruction::And || Opcode == Instruction::Mul;
  if (Number == 0)
    return IsProduct ? Y : X;
  if (Number == -1 && Opcode == Instruction::Or)
    return Y;
  if (IsProduct && Number == (Opcode == Instruction::And ? -1 : 1))
    return X;
  return nullptr;
}

Expr binary(Instruction::BinaryOps Int, const Operand &A, const Operand &B,
            Instruction::BinaryOps Float) {
  auto [X, Y] = unify(A, B);
  Emitter &E = X.emitter();
  if (X.isFloat())
    return E(E.CreateBinOp(Float, X, Y));
  if (Instruction::isCommutative(Int) && isa<Constant>(X.value()))
    std::swap(X, Y);
  Value *Folded = foldTrivial(Int, X, Y);
  return E(Folded ? Folded : E.CreateBinOp(Int, X, Y));
}

Expr compare(CmpInst::Predicate Int, const Operand &A, const Operand &B,
             CmpInst::Predicate Float) {
  auto [X, Y] = unify(A, B);
  Emitter &E = X.emitter();
  return E(E.CreateCmp(X.isFloat() ? Float : Int, X, Y));
}

Expr operator-(Expr X) {
  return X.isFloat() ? X.emitter()(X.emitter().CreateFNeg(X)) : 0 - X;
}

Expr operator~(Expr X) { return X ^ -1; }

Expr sar(Expr X, const Operand &Amount) {
  return binary(Instruction::AShr, X, Amount);
}

Expr ult(const Operand &A, const Operand &B) {
  return compare(CmpInst::ICMP_ULT, A, B);
}

Expr choose(Expr Condition, const Operand &IfSet, const Operand &IfClear) {
  auto [X, Y] = unify(IfSet, IfClear);
  if (std::optional<int64_t> Known = Condition.known())
    return *Known ? X : Y;
  Emitter &E = X.emitter();
  return X.value() == Y.value() ? X : E(E.CreateSelect(Condition, X, Y));
}

Expr apply(Intrinsic::ID ID, Expr X) {
  return X.emitter()(X.emitter().CreateUnaryIntrinsic(ID, X));
}

Expr apply(Intrinsic::ID ID, Expr X, const Operand &Y) {
  return X.emitter()(X.emitter().CreateBinaryIntrinsic(ID, X, X.like(Y)));
}

Expr lesser(Expr X, const Operand &Y) {
  return apply(X.isFloat() ? Intrinsic::minimum : Intrinsic::smin, X, Y);
}

Expr greater(Expr X, const Operand &Y) {
  return apply(X.isFloat() ? Intrinsic::maximum : Intrinsic::smax, X, Y);
}

Expr clamp(Expr X, const Operand &Low, const Operand &High) {
  return lesser(greater(X, Low), High);
}

Expr magnitude(Expr X) {
  return X.isFloat() ? apply(Intrinsic::fabs, X) : greater(X, -X);
}

Expr leadingZeros(Expr X) {
  return apply(Intrinsic::ctlz, X, X.emitter()(X.emitter().getFalse()));
}

// NOLINTNEXTLINE(misc-redundant-expression)
Expr isNaN(Expr X) { return X != X; }

Expr isNegative(Expr X) { return X.bits() < 0; }

Expr flipSign(Expr X, Expr Sign) {
  Expr Flipped = X.bits() ^ (Sign.bits() & APInt::getSignMask(X.width()));
  return Flipped.bitcast(X.type()->getScalarType());
}

bool isRegisterType(const Type *Ty) {
  if (!isa<FixedVectorType>(Ty) || countElements(Ty) != NumWords)
    return false;
  Type *Element = Ty->getScalarType();
  return Element->isIntegerTy(32) || Element->isFloatTy() ||
         Element->isIntegerTy(1);
}

bool containsVector(const Type *Ty) {
  return Ty->isVectorTy() ||
         (Ty->isAggregateType() && any_of(Ty->subtypes(), containsVector));
}

unsigned countElements(const Type *Vector) {
  return cast<FixedVectorType>(Vector)->getNumElements();
}

unsigned countMembers(const Type *Aggregate) {
  return Aggregate->isStructTy() ? Aggregate->getStructNumElements()
                                 : Aggregate->getArrayNumElements();
}

Emitter::Emitter(Module &M, const Machine &Target)
    : IRBuilder(M.getContext(), TargetFolder(M.getDataLayout()),
                IRBuilderCallbackInserter(
                    [this](Instruction *I) { Emitted.push_back(I); })),
      M(M), Target(Target) {}

Expr Emitter::call(const Twine &Name, ArrayRef<Value *> Arguments) {
  return {*this, createOperation(*this, Name, Arguments)};
}

Expr Emitter::splat(Expr Scalar) {
  if (isa<UndefValue>(Scalar.value()))
    Scalar = Scalar.like(0);
  if (auto *Number = dyn_cast<ConstantData>(Scalar.value()))
    return {*this,
            ConstantVector::getSplat(ElementCount::getFixed(NumWords), Number)};
  if (Scalar.width() == 1)
    return splat(Scalar.resize(32)) != 0;
  return call(Scalar.isFloat() ? "splat.f32" : "splat", {Scalar});
}

Expr Emitter::rectangle(const Operand &Top, const Operand &Bottom,
                        const Operand &Left, const Operand &Right) {
  Type *Int = getInt32Ty();
  return call("mask.rect", {Top.materialize(Int), Bottom.materialize(Int),
                            Left.materialize(Int), Right.materialize(Int)});
}

static bool isSplat(Value *V) {
  if (auto *Cast = dyn_cast<BitCastInst>(V))
    return isSplat(Cast->getOperand(0));
  if (auto *C = dyn_cast<Constant>(V))
    return C->getSplatValue();
  const OperationInfo *Operation = getCalledOperation(*V);
  return Operation && StringRef(Operation->Name).starts_with("splat");
}

static Expr rotate(StringRef Name, unsigned Extent, Expr X,
                   const Operand &Distance) {
  Emitter &E = X.emitter();
  Expr Steps = E(Distance.materialize(E.getInt32Ty()));
  if (Steps.known())
    Steps = Steps & (Extent - 1);
  if (Steps.known() == 0 || isSplat(X))
    return X;
  return E.call(Name, {X.bits(), Steps}).bitcast(X.type()->getScalarType());
}

Expr Emitter::rotateLanes(Expr X, const Operand &Distance) {
  return rotate("xlu.rotate", NumLanes, X, Distance);
}

Expr Emitter::rotateSublanes(Expr X, const Operand &Distance) {
  return rotate("rotate.sublanes", NumSublanes, X, Distance);
}

Expr Emitter::transcendental(StringRef Name, Expr X) {
  if (X.isVector())
    return call("eup." + Name + ".f32", {X});
  return call("extract", {transcendental(Name, splat(X)).bits()}).asFloat();
}

Exprs Emitter::repeat(const Operand &Count, ArrayRef<Expr> Initial,
                      function_ref<Exprs(Expr, ArrayRef<Expr>)> Step) {
  Expr Steps = scalar(0).like(Count);
  Exprs State(Initial);
  if (auto Known = Steps.known(); Known && *Known <= MaxUnrolledSteps) {
    for (int64_t Number = 0; Number < *Known; ++Number)
      State = Step(scalar(Number), State);
    return State;
  }

  // Expansion works forwards, so moving the block's start keeps it linear.
  BasicBlock *After = GetInsertBlock();
  BasicBlock *Before = After->splitBasicBlockBefore(GetInsertPoint());
  Before->getTerminator()->eraseFromParent();
  auto *Loop = BasicBlock::Create(Context, "loop", Before->getParent(), After);
  SetInsertPoint(Before);
  CreateCondBr(Steps == 0, After, Loop);

  auto Carry = [&](Expr Start) {
    PHINode *Phi = CreatePHI(Start.type(), 2);
    Phi->addIncoming(Start, Before);
    return Expr(*this, Phi);
  };
  SetInsertPoint(Loop);
  Expr Number = Carry(scalar(0));
  State = to_vector<4>(map_range(Initial, Carry));
  Expr Following = Number + 1;
  // A step may split the block again, which needs a terminator.
  Instruction *Latch = CreateCondBr(Following == Steps, After, Loop);
  SetInsertPoint(Loop, Latch->getIterator());
  Exprs Next = Step(Number, State);

  SetInsertPoint(After, After->begin());
  Exprs Last = to_vector<4>(map_range(Initial, Carry));
  cast<PHINode>(Number.value())->addIncoming(Following, Latch->getParent());
  for (auto [Carried, Final, Value] : zip_equal(State, Last, Next))
    for (Expr Phi : {Carried, Final})
      cast<PHINode>(Phi.value())->addIncoming(Value, Latch->getParent());
  return Last;
}

} // namespace tile::legalize
