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
  if (const IRValue *Given = getValue())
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

std::optional<int64_t> IRValue::known() const {
  const APInt *Number = nullptr;
  if (PatternMatch::match(V, PatternMatch::m_APInt(Number)))
    return Number->trySExtValue();
  return std::nullopt;
}

IRValue IRValue::like(const Operand &Other) const {
  return {*E, Other.materialize(type())};
}

IRValue IRValue::bitcast(Type *Element) const {
  Type *Ty = type()->getWithNewType(Element);
  if (auto *Cast = dyn_cast<BitCastInst>(V); Cast && Cast->getSrcTy() == Ty)
    return E->operand(*Cast, 0);
  return {*E, E->CreateBitCast(V, Ty)};
}

IRValue IRValue::bits() const { return bitcast(E->getIntNTy(width())); }

IRValue IRValue::asFloat() const { return bitcast(E->getFloatTy()); }

IRValue IRValue::resize(unsigned Bits, bool Signed) const {
  return {*E, E->CreateIntCast(V, type()->getWithNewBitWidth(Bits), Signed)};
}

IRValue IRValue::toFloat() const {
  return {*E, E->CreateSIToFP(V, type()->getWithNewType(E->getFloatTy()))};
}

IRValue IRValue::toInt() const {
  return {*E, E->CreateFPToSI(V, type()->getWithNewType(E->getInt32Ty()))};
}

static std::pair<IRValue, IRValue> unify(const Operand &A, const Operand &B) {
  const IRValue *Typed = A.getValue() ? A.getValue() : B.getValue();
  return {Typed->like(A), Typed->like(B)};
}

/// Returns the result of an integer operation that \p Y makes trivial.
static Value *foldTrivial(Instruction::BinaryOps Opcode, IRValue X, IRValue Y) {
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

IRValue binary(Instruction::BinaryOps Int, const Operand &A, const Operand &B,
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

IRValue compare(CmpInst::Predicate Int, const Operand &A, const Operand &B,
                CmpInst::Predicate Float) {
  auto [X, Y] = unify(A, B);
  Emitter &E = X.emitter();
  return E(E.CreateCmp(X.isFloat() ? Float : Int, X, Y));
}

IRValue operator-(IRValue X) {
  return X.isFloat() ? X.emitter()(X.emitter().CreateFNeg(X)) : 0 - X;
}

IRValue operator~(IRValue X) { return X ^ -1; }

IRValue sar(IRValue X, const Operand &Amount) {
  return binary(Instruction::AShr, X, Amount);
}

IRValue ult(const Operand &A, const Operand &B) {
  return compare(CmpInst::ICMP_ULT, A, B);
}

IRValue choose(IRValue Condition, const Operand &IfSet,
               const Operand &IfClear) {
  auto [X, Y] = unify(IfSet, IfClear);
  if (std::optional<int64_t> Known = Condition.known())
    return *Known ? X : Y;
  Emitter &E = X.emitter();
  return X.value() == Y.value() ? X : E(E.CreateSelect(Condition, X, Y));
}

IRValue apply(Intrinsic::ID ID, IRValue X) {
  return X.emitter()(X.emitter().CreateUnaryIntrinsic(ID, X));
}

IRValue apply(Intrinsic::ID ID, IRValue X, const Operand &Y) {
  return X.emitter()(X.emitter().CreateBinaryIntrinsic(ID, X, X.like(Y)));
}

IRValue lesser(IRValue X, const Operand &Y) {
  return apply(X.isFloat() ? Intrinsic::minimum : Intrinsic::smin, X, Y);
}

IRValue greater(IRValue X, const Operand &Y) {
  return apply(X.isFloat() ? Intrinsic::maximum : Intrinsic::smax, X, Y);
}

IRValue clamp(IRValue X, const Operand &Low, const Operand &High) {
  return lesser(greater(X, Low), High);
}

IRValue magnitude(IRValue X) {
  if (std::optional<int64_t> Known = X.known())
    return *Known < 0 ? -X : X;
  return X.isFloat() ? apply(Intrinsic::fabs, X) : greater(X, -X);
}

IRValue leadingZeros(IRValue X) {
  return apply(Intrinsic::ctlz, X, X.emitter()(X.emitter().getFalse()));
}

// NOLINTNEXTLINE(misc-redundant-expression)
IRValue isNaN(IRValue X) { return X != X; }

IRValue isNegative(IRValue X) { return X.bits() < 0; }

IRValue flipSign(IRValue X, IRValue Sign) {
  IRValue Flipped = X.bits() ^ (Sign.bits() & APInt::getSignMask(X.width()));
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

IRValue Emitter::call(const Twine &Name, ArrayRef<Value *> Arguments) {
  return {*this, createOperation(*this, Name, Arguments)};
}

IRValue Emitter::splat(IRValue Scalar) {
  if (isa<UndefValue>(Scalar.value()))
    Scalar = Scalar.like(0);
  if (auto *Number = dyn_cast<ConstantData>(Scalar.value()))
    return {*this,
            ConstantVector::getSplat(ElementCount::getFixed(NumWords), Number)};
  if (Scalar.width() == 1)
    return splat(Scalar.resize(32)) != 0;
  return call(Scalar.isFloat() ? "splat.f32" : "splat", {Scalar});
}

IRValue Emitter::rectangle(const Operand &Top, const Operand &Bottom,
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

static IRValue rotate(StringRef Name, unsigned Extent, IRValue X,
                      const Operand &Distance) {
  Emitter &E = X.emitter();
  IRValue Steps = E(Distance.materialize(E.getInt32Ty()));
  if (Steps.known())
    Steps = Steps & (Extent - 1);
  if (Steps.known() == 0 || isSplat(X))
    return X;
  return E.call(Name, {X.bits(), Steps}).bitcast(X.type()->getScalarType());
}

IRValue Emitter::rotateLanes(IRValue X, const Operand &Distance) {
  return rotate("xlu.rotate", NumLanes, X, Distance);
}

IRValue Emitter::rotateSublanes(IRValue X, const Operand &Distance) {
  return rotate("rotate.sublanes", NumSublanes, X, Distance);
}

IRValue Emitter::transcendental(StringRef Name, IRValue X) {
  if (X.isVector())
    return call("eup." + Name + ".f32", {X});
  return call("extract", {transcendental(Name, splat(X)).bits()}).asFloat();
}

IRValues
Emitter::repeat(const Operand &Count, ArrayRef<IRValue> Initial,
                function_ref<IRValues(IRValue, ArrayRef<IRValue>)> Step) {
  IRValue Steps = scalar(0).like(Count);
  IRValues State(Initial);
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

  auto Carry = [&](IRValue Start) {
    PHINode *Phi = CreatePHI(Start.type(), 2);
    Phi->addIncoming(Start, Before);
    return IRValue(*this, Phi);
  };
  SetInsertPoint(Loop);
  IRValue Number = Carry(scalar(0));
  State = to_vector<4>(map_range(Initial, Carry));
  IRValue Following = Number + 1;
  // A step may split the block again, which needs a terminator.
  Instruction *Latch = CreateCondBr(Following == Steps, After, Loop);
  SetInsertPoint(Loop, Latch->getIterator());
  IRValues Next = Step(Number, State);

  SetInsertPoint(After, After->begin());
  IRValues Last = to_vector<4>(map_range(Initial, Carry));
  cast<PHINode>(Number.value())->addIncoming(Following, Latch->getParent());
  for (auto [Carried, Final, Value] : zip_equal(State, Last, Next))
    for (IRValue Phi : {Carried, Final})
      cast<PHINode>(Phi.value())->addIncoming(Value, Latch->getParent());
  return Last;
}

} // namespace tile::legalize
