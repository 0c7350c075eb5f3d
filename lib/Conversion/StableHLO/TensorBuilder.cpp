//===- TensorBuilder.cpp - Builds StableHLO like arithmetic ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "TensorBuilder.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/Program.h"

using namespace mlir;

namespace tile::stablehlo {

DimVector withSize(Dims Shape, int64_t Dim, int64_t Size) {
  DimVector Result(Shape);
  Result[Dim] = Size;
  return Result;
}

DimVector getRange(int64_t Begin, int64_t End) {
  return llvm::to_vector(llvm::seq(Begin, End));
}

DimVector chain(Dims A, Dims B, Dims C) {
  return llvm::to_vector(llvm::concat<const int64_t>(A, B, C));
}

Tensors mapEach(ArrayRef<Tensor> List, function_ref<Tensor(Tensor)> Map) {
  return llvm::map_to_vector(List, Map);
}

DimVector moveDim(int64_t Rank, int64_t From, int64_t To) {
  DimVector Order = getOtherDims(Rank, From);
  Order.insert(Order.begin() + To, From);
  return Order;
}

DimVector pick(Dims List, Dims Positions) {
  return llvm::map_to_vector(Positions, [&](int64_t At) { return List[At]; });
}

SmallVector<Value> getValues(ArrayRef<Tensor> List) {
  return llvm::to_vector_of<Value>(List);
}

TypedAttr getSplat(Value V) {
  auto Constant = V.getDefiningOp<ConstantOp>();
  if (!Constant || isEmpty(V) || !Constant.getValue().isSplat())
    return {};
  return cast<TypedAttr>(Constant.getValue().getSplatValue<Attribute>());
}

Tensors TensorBuilder::operator()(ValueRange Values) {
  return llvm::map_to_vector(Values, [&](Value V) { return Tensor(*this, V); });
}

Type TensorBuilder::getInteger(unsigned Bits, bool Signed) const {
  return Signed || Bits == 1 ? Builder.getIntegerType(Bits)
                             : Builder.getIntegerType(Bits, /*isSigned=*/false);
}

Tensor TensorBuilder::make(StringRef Name, ArrayRef<Tensor> Operands,
                           Dims Shape, Type Element,
                           ArrayRef<NamedAttribute> Attributes) {
  Operation *Op =
      Builder.create(Loc, Builder.getStringAttr(Name), getValues(Operands),
                     RankedTensorType::get(Shape, Element), Attributes);
  return {*this, Op->getResult(0)};
}

Tensor TensorBuilder::constant(DenseElementsAttr Elements) {
  return {*this,
          ConstantOp::create(Builder, Loc, Elements.getType(), Elements)};
}

Tensor TensorBuilder::splat(Dims Shape, TypedAttr Element) {
  auto Type = RankedTensorType::get(Shape, Element.getType());
  return constant(DenseElementsAttr::get(
      Type, SmallVector<Attribute>(Type.getNumElements() != 0, Element)));
}

Tensor TensorBuilder::splat(Dims Shape, Type Element, double Number) {
  if (isa<ComplexType>(Element))
    return makeComplex(splat(Shape, getPartType(Element), Number),
                       splat(Shape, getPartType(Element), 0));
  if (Element.isFloat())
    return splat(Shape, FloatAttr::get(Element, Number));
  APInt Bits(64, static_cast<int64_t>(Number), /*isSigned=*/true);
  return splat(
      Shape,
      IntegerAttr::get(Element, Bits.trunc(Element.getIntOrFloatBitWidth())));
}

Tensor TensorBuilder::iota(Dims Shape, int64_t Dim) {
  auto Type = RankedTensorType::get(Shape, getInteger(32));
  return {*this, IotaOp::create(Builder, Loc, Type, Dim)};
}

Tensor TensorBuilder::concatenate(ArrayRef<Tensor> Inputs, int64_t Dim) {
  DimVector Shape = withSize(Inputs[0].shape(), Dim, 0);
  for (Tensor Input : Inputs)
    Shape[Dim] += Input.shape()[Dim];
  auto Type = RankedTensorType::get(Shape, Inputs[0].element());
  return {*this,
          ConcatenateOp::create(Builder, Loc, Type, getValues(Inputs), Dim)};
}

Tensor TensorBuilder::barrier(Tensor X) {
  return make(BarrierOp::getOperationName(), X, X.shape(), X.element());
}

/// Starts a block in \p Body with arguments of the types of \p Like.
static Tensors beginBlock(TensorBuilder &B, Region &Body, ValueRange Like) {
  return B(B.Builder
               .createBlock(&Body, {}, Like.getTypes(),
                            SmallVector<Location>(Like.size(), B.Loc))
               ->getArguments());
}

Tensor TensorBuilder::reduce(Tensor X, Dims Reduced, StringRef Combiner) {
  if (X.isComplex() && Combiner == AddOp::getOperationName())
    return makeComplex(reduce(X.real(), Reduced, Combiner),
                       reduce(X.imag(), Reduced, Combiner));
  Value Init = splat({}, getIdentity(Combiner, X.element()));
  DimVector Shape = pick(X.shape(), getOtherDims(X.rank(), Reduced));
  auto Reduce =
      ReduceOp::create(Builder, Loc, RankedTensorType::get(Shape, X.element()),
                       Value(X), Init, Reduced);
  OpBuilder::InsertionGuard Guard(Builder);
  Tensors Pair = beginBlock(*this, Reduce.getBody(), {Init, Init});
  ReturnOp::create(Builder, Loc,
                   Value(applyNamed(Combiner, {Pair[0], Pair[1]})));
  return {*this, Reduce.getResult(0)};
}

void TensorBuilder::check(Tensor Condition, const Twine &Message) {
  auto Call = CustomCallOp::create(Builder, Loc, TypeRange(), Value(Condition),
                                   AssertionCall, /*has_side_effect=*/true,
                                   Attribute(), ArrayAttr());
  Call->setAttr(AssertionMessageAttr, Builder.getStringAttr(Message));
}

Tensors TensorBuilder::applyRegion(Region &Body, ArrayRef<Tensor> Arguments) {
  Dims Shape = Arguments[0].shape();
  DenseMap<Value, Tensor> Wide;
  for (auto [Parameter, Argument] : llvm::zip(Body.getArguments(), Arguments))
    Wide[Parameter] = Argument.convert(getElementTypeOrSelf(Parameter));
  auto Widen = [&](ValueRange Scalars) {
    return llvm::map_to_vector(Scalars, [&](Value Scalar) {
      Tensor Known = Wide.lookup(Scalar);
      return Known ? Known : Tensor(*this, Scalar).broadcast(Shape);
    });
  };
  for (Operation &Op : Body.front().without_terminator()) {
    Value Result = Op.getResult(0);
    Tensors Operands = Widen(Op.getOperands());
    if (isa<ConstantOp>(Op))
      Wide[Result] = splat(Shape, getSplat(Result));
    else if (isa<ReshapeOp, BroadcastOp>(Op))
      Wide[Result] = Operands[0];
    else
      Wide[Result] = make(Op.getName().getStringRef(), Operands, Shape,
                          getElementTypeOrSelf(Result), Op.getAttrs());
  }
  return Widen(Body.front().getTerminator()->getOperands());
}

Tensors TensorBuilder::combine(Region &Body, ArrayRef<Tensor> Left,
                               ArrayRef<Tensor> Right) {
  return applyRegion(Body,
                     llvm::to_vector(llvm::concat<const Tensor>(Left, Right)));
}

Tensors TensorBuilder::forEach(int64_t Count, ArrayRef<Tensor> Inits,
                               function_ref<Tensors(Tensor, Tensors)> Body) {
  Tensors Carried(Inits);
  if (Count < 2)
    return Count ? Body(index(0), Carried) : Carried;
  Carried.push_back(index(0));
  Carried = repeat(
      Carried, [&](Tensors State) { return State.back() < Count; },
      [&](Tensors State) {
        Tensor Index = State.pop_back_val();
        State = Body(Index, State);
        State.push_back(Index + 1);
        return State;
      });
  Carried.pop_back();
  return Carried;
}

Tensors TensorBuilder::repeat(ArrayRef<Tensor> Inits,
                              function_ref<Tensor(Tensors)> Continues,
                              function_ref<Tensors(Tensors)> Body) {
  // A last dimension of size 1 would take 128 times the memory.
  auto Pack = [&](ArrayRef<Tensor> State) {
    return getValues(mapEach(State, [](Tensor X) {
      while (X.rank() > 1 && X.shape().back() == 1)
        X = X.reshape(X.shape().drop_back());
      return X;
    }));
  };
  auto Unpack = [&](Tensors State) {
    for (auto [X, Init] : llvm::zip(State, Inits))
      X = X.reshape(Init.shape());
    return State;
  };
  SmallVector<Value> Operands = Pack(Inits);
  auto Loop =
      WhileOp::create(Builder, Loc, ValueRange(Operands).getTypes(), Operands);
  Value Condition =
      Continues(Unpack(beginBlock(*this, Loop.getCond(), Operands)));
  ReturnOp::create(Builder, Loc, Condition);
  Tensors Next = Body(Unpack(beginBlock(*this, Loop.getBody(), Operands)));
  ReturnOp::create(Builder, Loc, Pack(Next));
  Builder.setInsertionPointAfter(Loop);
  return Unpack((*this)(Loop.getResults()));
}

Type Tensor::element() const { return getElementTypeOrSelf(V); }

Tensor Tensor::like(double Number) const {
  return B->splat(shape(), element(), Number);
}

Tensor Tensor::like(const APInt &Number) const {
  return B->splat(shape(), IntegerAttr::get(element(), Number));
}

Tensor Tensor::convert(Type Element) const {
  return Element == element()
             ? *this
             : B->make(ConvertOp::getOperationName(), *this, shape(), Element);
}

Tensor Tensor::bitcast(Type Element) const {
  return Element == element()
             ? *this
             : B->make(BitcastOp::getOperationName(), *this, shape(), Element);
}

static Tensor takePart(StringRef Name, Tensor X) {
  return X.builder().make(Name, X, X.shape(), getPartType(X.element()));
}

Tensor Tensor::real() const {
  return isComplex() ? takePart(RealOp::getOperationName(), *this) : *this;
}

Tensor Tensor::imag() const {
  return isComplex() ? takePart(ImagOp::getOperationName(), *this) : like(0);
}

Tensor Tensor::abs() const {
  return takePart(AbsOp::getOperationName(), *this);
}

Tensor Tensor::conjugate() const {
  return isComplex() ? makeComplex(real(), -imag()) : *this;
}

Tensor makeComplex(Tensor Real, Tensor Imaginary) {
  return Real.builder().make(ComplexOp::getOperationName(), {Real, Imaginary},
                             Real.shape(), ComplexType::get(Real.element()));
}

Tensor copySign(Tensor Size, Tensor Sign) {
  Tensor Bits = Sign.asUnsigned();
  return (Size.abs().asUnsigned() |
          (Bits & Bits.like(APInt::getSignMask(Bits.bits()))))
      .bitcast(Size.element());
}

Tensor Tensor::asUnsigned() const {
  return bitcast(B->getInteger(bits(), /*Signed=*/false));
}

Tensor Tensor::asSigned() const { return bitcast(B->getInteger(bits())); }

Tensor Tensor::reshape(Dims Shape) const {
  return Shape == shape()
             ? *this
             : B->make(ReshapeOp::getOperationName(), *this, Shape, element());
}

/// Builds an operation whose result has \p Shape and the elements of \p X.
template <typename OpT, typename... Arguments>
static Tensor move(Tensor X, Dims Shape, Arguments... Rest) {
  TensorBuilder &B = X.builder();
  return B(OpT::create(B.Builder, B.Loc,
                       RankedTensorType::get(Shape, X.element()), X, Rest...)
               .getResult());
}

Tensor Tensor::split(int64_t Dim, int64_t Size) const {
  DimVector Shape = withSize(shape(), Dim, shape()[Dim] / Size);
  Shape.insert(Shape.begin() + Dim + 1, Size);
  return reshape(Shape);
}

Tensor Tensor::transpose(Dims Permutation) const {
  return llvm::is_sorted(Permutation)
             ? *this
             : move<TransposeOp>(*this, pick(shape(), Permutation),
                                 Permutation);
}

Tensor Tensor::broadcast(Dims Shape, Dims Mapping) const {
  return Shape == shape() && llvm::is_sorted(Mapping)
             ? *this
             : move<BroadcastOp>(*this, Shape, Mapping);
}

Tensor Tensor::flip(Dims Flipped) const {
  return move<ReverseOp>(*this, shape(), Flipped);
}

Tensor Tensor::slice(Dims Starts, Dims Sizes, Dims Strides) const {
  DimVector Steps = Strides.empty() ? DimVector(rank(), 1) : DimVector(Strides);
  DimVector Limits;
  for (auto [Start, Size, Step] : llvm::zip(Starts, Sizes, Steps)) {
    if (Size < 2)
      Step = 1;
    Limits.push_back(Start + (Size - 1) * Step + 1);
  }
  return move<SliceOp>(*this, Sizes, Starts, Dims(Limits), Dims(Steps));
}

Tensor Tensor::sliceDim(int64_t Dim, int64_t Start, int64_t Size,
                        int64_t Stride) const {
  return slice(withSize(DimVector(rank()), Dim, Start),
               withSize(shape(), Dim, Size),
               withSize(DimVector(rank(), 1), Dim, Stride));
}

Tensor Tensor::pad(Tensor Fill, Dims Low, Dims High, Dims Interior) const {
  DimVector Gaps = Interior.empty() ? DimVector(rank()) : DimVector(Interior);
  DimVector Shape(shape());
  for (auto [Size, Before, After, Gap] : llvm::zip(Shape, Low, High, Gaps)) {
    if (Size < 2)
      Gap = 0;
    Size += Before + After + (Size - 1) * Gap;
  }
  return move<PadOp>(*this, Shape, Value(Fill), Low, High, Dims(Gaps));
}

Tensor Tensor::padDim(int64_t Dim, Tensor Fill, int64_t Low, int64_t High,
                      int64_t Interior) const {
  DimVector None(rank());
  return pad(Fill, withSize(None, Dim, Low), withSize(None, Dim, High),
             withSize(None, Dim, Interior));
}

static SmallVector<Value> getStarts(TensorBuilder &B, ArrayRef<Tensor> Starts) {
  return llvm::map_to_vector(Starts, [&](Tensor Start) -> Value {
    return Start ? Start : B.index(0);
  });
}

Tensor Tensor::sliceAt(ArrayRef<Tensor> Starts, Dims Sizes) const {
  return move<DynamicSliceOp>(*this, Sizes, getStarts(*B, Starts), Sizes);
}

Tensor Tensor::sliceDimAt(int64_t Dim, Tensor Start, int64_t Size) const {
  Tensors Starts(rank());
  Starts[Dim] = Start;
  return sliceAt(Starts, withSize(shape(), Dim, Size));
}

Tensor Tensor::updateAt(ArrayRef<Tensor> Starts, Tensor Part) const {
  return move<DynamicUpdateSliceOp>(*this, shape(), Value(Part),
                                    getStarts(*B, Starts));
}

Tensor Tensor::updateDimAt(int64_t Dim, Tensor Start, Tensor Part) const {
  Tensors Starts(rank());
  Starts[Dim] = Start;
  return updateAt(Starts, Part);
}

Tensor Tensor::elementAt(ArrayRef<Tensor> Index) const {
  return sliceAt(Index, DimVector(rank(), 1)).reshape({});
}

/// Brings \p Terms to one type. \p Shaped may lend its shape, but not its type.
static Tensors unify(ArrayRef<Term> Terms, Tensor Shaped = {}) {
  Tensor Typed;
  for (const Term &T : Terms) {
    if (!T.Given)
      continue;
    Typed = T.Given;
    if (!Shaped || Shaped.rank() < Typed.rank())
      Shaped = Typed;
  }
  return llvm::map_to_vector(Terms, [&](const Term &T) {
    return T.Given ? T.Given.broadcast(Shaped.shape())
                   : Typed.builder().splat(Shaped.shape(), Typed.element(),
                                           T.Number);
  });
}

Tensor applyNamed(StringRef Name, ArrayRef<Term> Operands) {
  Tensors X = unify(Operands);
  return X[0].builder().make(Name, X, X[0].shape(), X[0].element());
}

Tensor compare(Direction How, Term X, Term Y) {
  Tensors Pair = unify({X, Y});
  TensorBuilder &B = Pair[0].builder();
  return B.make(CompareOp::getOperationName(), Pair, Pair[0].shape(),
                B.getInteger(1),
                {{"comparison_direction",
                  DirectionAttr::get(B.Builder.getContext(), How)}});
}

Tensor select(Tensor Condition, Term OnTrue, Term OnFalse) {
  Tensors X = unify({OnTrue, OnFalse}, Condition);
  return Condition.builder().make(
      SelectOp::getOperationName(),
      {Condition.broadcast(X[0].shape()), X[0], X[1]}, X[0].shape(),
      X[0].element());
}

Tensors delinearize(Tensor Index, Dims Shape) {
  Tensors Coordinates(Shape.size());
  for (size_t Dim : llvm::reverse(llvm::seq(Shape.size()))) {
    if (Shape[Dim] == 1) {
      Coordinates[Dim] = Index.like(0);
    } else if (areAllOnes(Shape.take_front(Dim))) {
      Coordinates[Dim] = Index;
    } else {
      Coordinates[Dim] = Index % Shape[Dim];
      Index = Index / Shape[Dim];
    }
  }
  return Coordinates;
}

} // namespace tile::stablehlo
