//===- RegisterBuilder.cpp - Register operations --------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/Nest/RegisterBuilder.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Layout/Window.h"
#include "tile/Target/OptimizerFence.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/ADT/bit.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

constexpr unsigned WordBits = TiledLayout::WordBits;

RegisterBuilder::RegisterBuilder(Block &Entry)
    : ImplicitLocOpBuilder(Entry.getParentOp()->getLoc(), &Entry,
                           Entry.begin()),
      Entry(Entry), Target(getMachine(getContext())) {}

void RegisterBuilder::noteEmulation(Feature Needed, const Twine &What) {
  if (has(Needed))
    return;
  setLoc(withMark(getLoc(), Mark::Emulated));
  std::string Message = Target.describeEmulation(Needed, What);
  if (!Target.isNativeOnly())
    return remark(Message);
  if (!std::exchange(Failed, true))
    emitError(Message);
}

ScopedLocation::ScopedLocation(RegisterBuilder &B, Mark Reason)
    : ScopedLocation(B, withMark(B.getLoc(), Reason)) {}

void RegisterBuilder::remark(const Twine &Message) { emitRemark(Message); }

//===----------------------------------------------------------------------===//
// Indices and control flow
//===----------------------------------------------------------------------===//

Value RegisterBuilder::getConstant(TypedAttr Constant) {
  Value &Known = Constants[Constant];
  if (!Known) {
    auto AtEntry = OpBuilder::atBlockBegin(&Entry);
    Known = arith::ConstantOp::create(AtEntry, getUnknownLoc(), Constant);
  }
  return Known;
}

Value RegisterBuilder::getScalar(int64_t Constant) {
  return getConstant(getI32IntegerAttr(Constant));
}

void RegisterBuilder::loop(int64_t Count,
                           function_ref<void(const LinearIndex &)> Body) {
  loop(Count, nullptr, [&](const LinearIndex &Index, Value) {
    Body(Index);
    return Value();
  });
}

Value RegisterBuilder::loop(
    int64_t Count, Value Initial,
    function_ref<Value(const LinearIndex &, Value)> Body) {
  if (Count <= 1)
    return Count == 1 ? Body(0, Initial) : Initial;
  Location Loc = getLoc();
  auto Loop =
      scf::ForOp::create(*this, getScalar(0), getScalar(Count), getScalar(1),
                         Initial ? ValueRange(Initial) : ValueRange(),
                         [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard Guard(*this);
  setInsertionPointToStart(Loop.getBody());
  Value Next = Body(getIndices().getVariable(Loop.getInductionVar()),
                    Initial ? Loop.getRegionIterArg(0) : Value());
  setLoc(Loc);
  scf::YieldOp::create(*this, Initial ? ValueRange(Next) : ValueRange());
  return Initial ? Loop.getResult(0) : Value();
}

//===----------------------------------------------------------------------===//
// Representations
//===----------------------------------------------------------------------===//

Type RegisterBuilder::getHeldType(Type Element) {
  return Element.isIndex() ? getI32Type() : Element;
}

Value RegisterBuilder::toWords(Value Register) {
  if (getElementTypeOrSelf(Register).isInteger(1))
    return arith::ExtSIOp::create(*this, getWordsType(), Register);
  if (Register.getType() == getWordsType())
    return Register;
  if (auto Cast = Register.getDefiningOp<arith::BitcastOp>())
    return Cast.getIn();
  return arith::BitcastOp::create(*this, getWordsType(), Register);
}

Value RegisterBuilder::toFloats(Value Words) {
  if (auto Cast = Words.getDefiningOp<arith::BitcastOp>())
    return Cast.getIn();
  return arith::BitcastOp::create(*this, getFloatsType(), Words);
}

Value RegisterBuilder::toMask(Value Words) {
  return compare(arith::CmpIPredicate::ne, Words, splat(0));
}

Value RegisterBuilder::fromWords(Value Words, Type Element) {
  if (Element.isInteger(1))
    return toMask(Words);
  return Element.isF32() || Element.isBF16() ? toFloats(Words) : Words;
}

Value RegisterBuilder::toHighBits(Value Register, Type Element) {
  if (Element.isBF16())
    return toWords(Register);
  return arith::ShLIOp::create(
      *this, Register, splat(WordBits - Element.getIntOrFloatBitWidth()));
}

Value RegisterBuilder::fromHighBits(Value Words, Type Element) {
  if (Element.isBF16())
    return toFloats(arith::AndIOp::create(*this, Words, splat(0xffff0000)));
  return arith::ShRSIOp::create(
      *this, Words, splat(WordBits - Element.getIntOrFloatBitWidth()));
}

Value RegisterBuilder::roundToBF16(Value Floats) {
  return toFloats(callForWords("pack.i.bf16", {splatFloat(0), Floats}));
}

Value RegisterBuilder::scalarToWord(Value Scalar) {
  Type Element = Scalar.getType();
  if (Element.isIndex())
    return arith::IndexCastOp::create(*this, getI32Type(), Scalar);
  unsigned Bits = Element.getIntOrFloatBitWidth();
  if (isa<FloatType>(Element))
    Scalar = arith::BitcastOp::create(*this, getIntegerType(Bits), Scalar);
  if (Bits < WordBits)
    Scalar = arith::ExtSIOp::create(*this, getI32Type(), Scalar);
  if (Element.isBF16())
    Scalar = arith::ShLIOp::create(*this, Scalar, getScalar(16));
  return Scalar;
}

Value RegisterBuilder::extractScalar(Value Register, Type Scalar) {
  Value Word = call("extract", getI32Type(), toWords(Register));
  if (Scalar.isIndex())
    return arith::IndexCastOp::create(*this, Scalar, Word);
  if (Scalar.isBF16())
    Word = arith::ShRUIOp::create(*this, Word, getScalar(16));
  if (unsigned Bits = Scalar.getIntOrFloatBitWidth(); Bits < WordBits)
    Word = arith::TruncIOp::create(*this, getIntegerType(Bits), Word);
  return createOrFold<arith::BitcastOp>(Scalar, Word);
}

bool RegisterBuilder::canPack(Type Element) const {
  unsigned Bits = Element.getIntOrFloatBitWidth();
  return Bits == 16 || ((Bits == 8 || Bits == 4) && has(Feature::PackInt8));
}

Value RegisterBuilder::pack(ArrayRef<Value> Strips, Type Element,
                            bool Interleaves) {
  SmallVector<Value> Level;
  for (Value Strip : Strips)
    Level.push_back(Element.isBF16() ? arith::ShRUIOp::create(
                                           *this, toWords(Strip), splat(16))
                                     : Strip);
  for (unsigned Bits = 16; Bits >= Element.getIntOrFloatBitWidth(); Bits /= 2) {
    SmallVector<Value> Next;
    for (size_t First = 0; First < Level.size(); First += 2)
      Next.push_back(callForWords(
          (Interleaves ? "pack.i.b" : "pack.c.b") + std::to_string(Bits),
          {Level[First], Level[std::min(First + 1, Level.size() - 1)]}));
    Level = std::move(Next);
  }
  return Level.front();
}

Value RegisterBuilder::unpack(Value Words, Type Element, int64_t Strip) {
  std::string Name =
      Element.isBF16() ? "bf16"
                       : "s" + std::to_string(Element.getIntOrFloatBitWidth());
  return call("unpack.c." + Name, getRegisterType(Element),
              {Words, getScalar(Strip)});
}

Value RegisterBuilder::splatPacked(Value Word, Type Element) {
  uint32_t Field =
      llvm::maskTrailingOnes<uint32_t>(Element.getIntOrFloatBitWidth());
  Word = Element.isBF16() ? createOrFold<arith::ShRUIOp>(Word, getScalar(16))
                          : createOrFold<arith::AndIOp>(Word, getScalar(Field));
  return splat(createOrFold<arith::MulIOp>(Word, getScalar(~0u / Field)));
}

//===----------------------------------------------------------------------===//
// Operations
//===----------------------------------------------------------------------===//

Value RegisterBuilder::call(StringRef Name, Type Result,
                            ArrayRef<Value> Arguments) {
  NumCrossLaneValues += Result && Name.starts_with("xlu.") && Name != "xlu.pop";
  return createTileCall(*this, getLoc(), Name, Result, Arguments);
}

Value RegisterBuilder::splat(int64_t Word) {
  return getConstant(DenseElementsAttr::get(getWordsType(), uint32_t(Word)));
}

Value RegisterBuilder::splat(Value Word) {
  if (std::optional<int64_t> Constant = getConstantIntValue(Word))
    return splat(*Constant);
  return callForWords("splat", Word);
}

Value RegisterBuilder::splatFloat(float Number) {
  return getConstant(DenseElementsAttr::get(getFloatsType(), Number));
}

Value RegisterBuilder::getLaneNumbers() {
  return arith::AndIOp::create(*this, callForWords("iota", {}),
                               splat(RegisterWidth - 1));
}

Value RegisterBuilder::getSublaneNumbers() {
  return arith::ShRUIOp::create(*this, callForWords("iota", {}),
                                splat(llvm::Log2_64(RegisterWidth)));
}

Value RegisterBuilder::getLaneMask(Value First, Value End) {
  return call("mask.rect", getRegisterType(getI1Type()),
              {getScalar(0), getScalar(RegisterHeight), First, End});
}

Value RegisterBuilder::getSublaneMask(unsigned Sublanes) {
  unsigned First, Count;
  if (llvm::isShiftedMask_32(Sublanes, First, Count))
    return call("mask.rect", getRegisterType(getI1Type()),
                {getScalar(First), getScalar(First + Count), getScalar(0),
                 getScalar(RegisterWidth)});
  return testBit(Sublanes, getSublaneNumbers());
}

Value RegisterBuilder::testBit(unsigned Set, Value Number) {
  Value Shifted = arith::ShRUIOp::create(*this, splat(Set), Number);
  return toMask(arith::AndIOp::create(*this, Shifted, splat(1)));
}

Value RegisterBuilder::getRowBits(int64_t Rows, int64_t Packing) {
  int64_t Whole = Rows / Packing;
  Value Bits = splat(0);
  if (Whole > 0)
    Bits = toWords(getSublaneMask(llvm::maskTrailingOnes<unsigned>(Whole)));
  if (int64_t Rest = Rows % Packing)
    Bits = select(
        getSublaneMask(1u << Whole),
        splat(llvm::maskTrailingOnes<uint32_t>(Rest * WordBits / Packing)),
        Bits);
  return Bits;
}

Value RegisterBuilder::compare(arith::CmpIPredicate Predicate, Value Left,
                               Value Right) {
  return arith::CmpIOp::create(*this, Predicate, Left, Right);
}

Value RegisterBuilder::compare(arith::CmpFPredicate Predicate, Value Left,
                               Value Right) {
  return arith::CmpFOp::create(*this, Predicate, Left, Right);
}

Value RegisterBuilder::select(Value Mask, Value IfSet, Value IfClear) {
  if (IfSet == IfClear)
    return IfSet;
  return arith::SelectOp::create(*this, Mask, IfSet, IfClear);
}

Value RegisterBuilder::selectBits(Value Bits, Value IfSet, Value IfClear) {
  // Each operand is used once, since scratch that is still empty is undef.
  Value Others = arith::XOrIOp::create(*this, Bits, splat(-1));
  Value Kept = createOrFold<arith::AndIOp>(IfClear, Others);
  return createOrFold<arith::OrIOp>(arith::AndIOp::create(*this, IfSet, Bits),
                                    Kept);
}

Value RegisterBuilder::merge(Value Earlier, Value Words) {
  return Earlier ? arith::OrIOp::create(*this, Earlier, Words) : Words;
}

Value RegisterBuilder::intersect(Value Earlier, Value Mask) {
  return Earlier ? arith::AndIOp::create(*this, Earlier, Mask) : Mask;
}

Value RegisterBuilder::combine(vector::CombiningKind Kind, Value Left,
                               Value Right) {
  return vector::makeArithReduction(*this, getLoc(), Kind, Left, Right);
}

Value RegisterBuilder::addMultiple(Value Sum, Value Term, int64_t Factor) {
  if (has(Feature::ValuMulI32) &&
      llvm::popcount<uint64_t>(std::abs(Factor)) > 1)
    return createOrFold<arith::AddIOp>(
        createOrFold<arith::MulIOp>(Term, splat(Factor)), Sum);
  for (uint64_t Bits = std::abs(Factor); Bits != 0; Bits &= Bits - 1) {
    Value Shifted =
        createOrFold<arith::ShLIOp>(Term, splat(llvm::countr_zero(Bits)));
    Sum = Factor > 0 ? createOrFold<arith::AddIOp>(Shifted, Sum)
                     : createOrFold<arith::SubIOp>(Sum, Shifted);
  }
  return Sum;
}

Value RegisterBuilder::rotateLanes(Value Words, Value Distance) {
  return callForWords("xlu.rotate", {Words, Distance});
}

Value RegisterBuilder::rotateSublanes(Value Words, int64_t Distance) {
  if (has(Feature::RotateSublanes))
    return callForWords("rotate.sublanes", {Words, getScalar(Distance)});
  for (; Distance > 0; --Distance)
    Words = callForWords("rotate.sublanes.one", Words);
  return Words;
}

Value RegisterBuilder::broadcastLane(Value Words, Value Lane) {
  return callForWords("xlu.broadcast", {Words, Lane});
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// LLVM understands these accesses, and forwards and promotes them.
static bool isPlain(const RowAccess &Access) {
  return Access.isConsecutive() && Access.SublaneMask == AllSublanes;
}

Value RegisterBuilder::load(Value Address, const RowAccess &Access) {
  if (isPlain(Access))
    return LLVM::LoadOp::create(*this, getWordsType(), Address, RowBytes);
  return callForWords(Access.Pattern ? "load.shuffled" : "load",
                      {Address,
                       getScalar(Access.Pattern.value_or(Access.Stride)),
                       getScalar(Access.SublaneMask)});
}

Operation *RegisterBuilder::store(Value Words, Value Address,
                                  const RowAccess &Access, Value Mask) {
  if (!Mask && isPlain(Access)) {
    auto Cast = Words.getDefiningOp<arith::BitcastOp>();
    return LLVM::StoreOp::create(*this, Cast ? Cast.getIn() : Words, Address,
                                 RowBytes);
  }
  Value Rows = getScalar(Access.Pattern.value_or(Access.Stride));
  Value Sublanes = getScalar(Access.SublaneMask);
  if (Mask)
    call("store.masked", nullptr, {Words, Mask, Address, Rows, Sublanes});
  else
    call(Access.Pattern ? "store.shuffled" : "store", nullptr,
         {Words, Address, Rows, Sublanes});
  return &*std::prev(getInsertionPoint());
}

void RegisterBuilder::keepAccessesApart() {
  LLVM::FenceOp::create(*this, LLVM::AtomicOrdering::seq_cst, OptimizerScope);
}

Value RegisterBuilder::createStackSlot(int64_t Registers) {
  Value Count = getScalar(Registers);
  InsertionGuard Guard(*this);
  setInsertionPointAfterValue(Count);
  return LLVM::AllocaOp::create(*this, getType<LLVM::LLVMPointerType>(),
                                getWordsType(), Count, RowBytes);
}

Value RegisterBuilder::createTable(ArrayRef<uint32_t> Words) {
  auto Contents = DenseElementsAttr::get(
      RankedTensorType::get(std::ssize(Words), getI32Type()), Words);
  LLVM::GlobalOp &Global = Tables[Contents];
  if (!Global) {
    auto Module = Entry.getParent()->getParentOfType<ModuleOp>();
    auto Name = SymbolTable::generateSymbolName<32>(
        "table", [&](StringRef Taken) { return Module.lookupSymbol(Taken); },
        NextTable);
    auto Declarer = OpBuilder::atBlockBegin(Module.getBody());
    Global = LLVM::GlobalOp::create(
        Declarer, getLoc(),
        LLVM::LLVMArrayType::get(getI32Type(), Words.size()),
        /*isConstant=*/true, LLVM::Linkage::Internal, Name, Contents, RowBytes);
  }
  return LLVM::AddressOfOp::create(*this, Global);
}

/// Scratch has the dimensions that are spread over registers first, then those
/// along sublanes and lanes. Returns the vector's dimension for each.
static SmallVector<OptionalDim> getScratchDims(const RegisterLayout &Layout) {
  OptionalDim Sublanes = Layout.getSublaneDim(), Lanes = Layout.getLaneDim();
  if (Lanes && Lanes == Sublanes)
    return {Lanes};
  SmallVector<OptionalDim> Dims;
  for (auto [Dim, Size] : llvm::enumerate(Layout.getShape()))
    if (Size > 1 && Dim != Sublanes && Dim != Lanes)
      Dims.push_back(Dim);
  Dims.append({Sublanes, Lanes});
  return Dims;
}

static ScratchType getScratchType(const RegisterLayout &Layout, int64_t Packing,
                                  MLIRContext *Context) {
  Shape Sizes;
  for (OptionalDim Dim : getScratchDims(Layout))
    Sizes.push_back(Dim ? Layout.getShape()[*Dim] : 1);
  return ScratchType::get(Context, Sizes, Packing, Layout.isReplicated());
}

View RegisterBuilder::createScratch(const RegisterLayout &Layout, Type Element,
                                    bool IsPacked, bool IsPromotable) {
  Value Scratch = ScratchOp::create(
      *this,
      getScratchType(Layout, IsPacked ? getPacking(Element) : 1, getContext()),
      IsPromotable);
  return {Analysis.getBuffer(Scratch),
          IndexMap::select(Layout.getShape(), getScratchDims(Layout)), Element};
}

View RegisterBuilder::createScratch(DenseElementsAttr Elements) {
  auto Layout = RegisterLayout::getRowMajor(Elements.getType().getShape());
  Value Table =
      TableOp::create(*this, getScratchType(Layout, 1, getContext()), Elements);
  return {Analysis.getBuffer(Table),
          IndexMap::select(Layout.getShape(), getScratchDims(Layout)),
          getHeldType(Elements.getElementType())};
}
