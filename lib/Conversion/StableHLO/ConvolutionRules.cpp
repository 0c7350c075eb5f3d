//===- ConvolutionRules.cpp - Convolutions as products --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Products.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tile/Cost/Tuning.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Machine.h"
#include <map>
#include <numeric>

using namespace mlir;

namespace tile::stablehlo {

namespace {
/// The input and the result have the order batch, space, features; the kernel
/// space, inputs, outputs.
struct Convolution {
  mutable ConvolutionOp Op;
  Tensor Input, Kernel;
  /// Over the spatial dimensions.
  Window Sliding;
  DimVector Shape;

  Tensor compute() const;

private:
  Type getSum() const { return getSumType(Input.builder()(Op.getResult())); }
  int64_t getGroups() const {
    return Op.getBatchGroupCount() * Op.getFeatureGroupCount();
  }
  Tensor multiply(Tensor Lhs, Tensor Rhs, DotDimsAttr Numbers) const {
    return stablehlo::multiply(Lhs, Rhs, Numbers, getSum(),
                               getHighest(Op.getPrecisionConfigAttr()));
  }
  Tensor computePhases(int64_t Dim, int64_t Period) const;
  Tensor computeByPlace() const;
  Convolution foldTaps() const;
  void foldDim(int64_t Dim, bool InRows);
  Tensor multiplyPatch(Tensor Patch, Tensor Weights) const;
  Tensor computeByTap(bool IsDepthwise = false) const;
  Tensor computeDepthwise() const;
};
} // namespace

/// Adds a dimension that does not slide to each end.
static Window surround(Window Spatial) {
  Spatial.insert(Spatial.begin(), WindowDim());
  Spatial.emplace_back();
  return Spatial;
}

static Tensor padWithZeros(Tensor X, const Window &Sliding) {
  return padForWindow(X, X.builder().splat({}, X.element(), 0), Sliding);
}

/// With a dilated input, the places that lie \p Period apart meet it with the
/// same taps. Each such phase is a convolution without the zeros.
Tensor Convolution::computePhases(int64_t Dim, int64_t Period) const {
  const WindowDim &W = Sliding[Dim];
  int64_t Gap = W.BaseDilation, Places = Shape[Dim + 1];
  int64_t TapStep = Gap / std::gcd(W.Dilation, Gap);
  Tensor Zero = Input.builder().splat({}, getSum(), 0), Sum;
  for (int64_t Phase : llvm::seq(std::min(Period, Places))) {
    auto GetPosition = [&](int64_t Tap) {
      return Phase * W.Stride + Tap * W.Dilation - W.Low;
    };
    int64_t First = 0;
    while (First < W.Size && GetPosition(First) % Gap != 0)
      ++First;
    if (First == W.Size)
      continue;
    Convolution Part = *this;
    int64_t Count = Part.Shape[Dim + 1] =
        llvm::divideCeil(Places - Phase, Period);
    WindowDim &Own = Part.Sliding[Dim];
    Own = {.Size = llvm::divideCeilSigned(W.Size - First, TapStep),
           .Stride = Period * W.Stride / Gap,
           .Low = -GetPosition(First) / Gap,
           .Dilation = TapStep * W.Dilation / Gap};
    Own.High = (Count - 1) * Own.Stride + (Own.Size - 1) * Own.Dilation + 1 -
               Input.shape()[Dim + 1] - Own.Low;
    Part.Kernel = Kernel.sliceDim(Dim, First, Own.Size, TapStep);
    Tensor Spread = Part.compute().padDim(
        Dim + 1, Zero, Phase, Places - Phase - (Count - 1) * Period - 1,
        Period - 1);
    Sum = Sum ? Sum + Spread : Spread;
  }
  return Sum ? Sum : Zero.broadcast(Shape);
}

/// The gradient of a kernel has a large window and few places, so this makes
/// one product for each place. That of a depthwise kernel needs only a sum.
Tensor Convolution::computeByPlace() const {
  TensorBuilder &B = Input.builder();
  int64_t Last = Input.rank() - 1;
  // Both operands get the order inputs, space, and then batch or outputs.
  DimVector Space = getRange(1, Last), Inner = getRange(0, Last);
  Window Around = surround(Sliding);
  Tensor Padded =
      padWithZeros(Input.transpose(chain(Last, Space, {0})), Around);
  Tensor Weights = Kernel.transpose(moveDim(Last + 1, Last - 1, 0));
  for (int64_t Dim : Space) {
    Around[Dim].Size = Shape[Dim];
    std::swap(Around[Dim].Stride, Around[Dim].Dilation);
  }
  auto Numbers = DotDimsAttr::get(B.Builder.getContext(), {}, {}, Inner, Inner);
  // The places come first while they are filled in.
  DimVector Order = chain(Space, {0, Last}), ByPlace = pick(Shape, Order);
  DimVector One = chain(DimVector(Last - 1, 1), Dims(ByPlace).take_back(2));
  auto AddPlace = [&](const WindowElement &Place, Tensors Partial) -> Tensors {
    Tensor Patch = Place.take(Padded);
    Tensor Product =
        getGroups() == 1
            ? multiply(Patch, Weights, Numbers)
            : B.reduce(Patch.convert(getSum()) * Weights.convert(getSum()),
                       Inner, AddOp::getOperationName());
    Tensors At(ArrayRef(Place.Coordinates).drop_front());
    At.emplace_back();
    return {Partial[0].updateAt(At, Product.reshape(One))};
  };
  return forEachInWindow(Around,
                         withSize(Weights.shape(), Last, Input.shape().front()),
                         B.splat(ByPlace, getSum(), 0), AddPlace)[0]
      .transpose(invertPermutationVector(Order));
}

/// Lays the taps of the last dimensions side by side as further features, until
/// those fill the matrix unit. Very few features go along rows meanwhile, where
/// they waste no lanes.
Convolution Convolution::foldTaps() const {
  TensorBuilder &B = Input.builder();
  int64_t Edge = getMachine(B.Builder.getContext()).getGeneration().MatrixEdge;
  int64_t Rank = Input.rank(), Features = Input.shape().back();
  int64_t First = Sliding.size();
  for (; First > 0 && Sliding[First - 1].Size <= Tuning::MaxFoldedTaps &&
         Features <
             (1 - Tuning::MaxMatrixPadding) * llvm::alignTo(Features, Edge);
       --First)
    Features *= Sliding[First - 1].Size;
  if (Features == Input.shape().back())
    return *this;

  bool InRows = Input.shape().back() < Tuning::MinLaneFeatures &&
                Input.shape().end()[-2] >= 2 * Tuning::MinLaneFeatures;
  DimVector Order = moveDim(Rank, Rank - 1, InRows ? 0 : Rank - 1);
  Convolution Folded = *this;
  Folded.Input = padWithZeros(Input.transpose(Order),
                              applyPermutation(surround(Sliding), Order))
                     .transpose(invertPermutationVector(Order));
  for (WindowDim &W : Folded.Sliding)
    W = {.Size = W.Size, .Stride = W.Stride, .Dilation = W.Dilation};
  // A long stride would leave few of the lanes, so its taps come last.
  bool IsSparse = InRows && Sliding.back().Stride > Tuning::MaxLaneStride;
  for (int64_t Dim : llvm::reverse(llvm::seq(First, Rank - 2 - IsSparse)))
    Folded.foldDim(Dim, InRows);
  if (IsSparse)
    Folded.foldDim(Rank - 3, /*InRows=*/false);
  return Folded;
}

/// The input has its padding already.
void Convolution::foldDim(int64_t Dim, bool InRows) {
  WindowDim W = std::exchange(Sliding[Dim], {});
  int64_t Rank = Input.rank();
  DimVector Order = moveDim(Rank, Rank - 1, InRows ? 0 : Rank - 1);
  Tensor X = Input.transpose(Order);
  Tensors Taps;
  // Taps that lie whole strides apart share the picking of their elements.
  int64_t Along = Dim + 1 + InRows;
  std::map<int64_t, Tensor> Phases;
  for (int64_t Tap : llvm::seq(W.Size)) {
    int64_t Start = Tap * W.Dilation, First = Start % W.Stride;
    Tensor &Phase = Phases[First];
    if (!Phase)
      Phase = X.sliceDim(Along, First,
                         llvm::divideCeil(X.shape()[Along] - First, W.Stride),
                         W.Stride);
    Taps.push_back(Phase.sliceDim(Along, Start / W.Stride, Shape[Dim + 1]));
  }
  Input = Input.builder()
              .concatenate(Taps, InRows ? 0 : Rank - 1)
              .transpose(invertPermutationVector(Order));
  Kernel = Kernel.transpose(moveDim(Rank, Dim, Rank - 3))
               .reshape(withSize(withSize(Kernel.shape(), Dim, 1), Rank - 2,
                                 Input.shape().back()));
}

Tensor Convolution::multiplyPatch(Tensor Patch, Tensor Weights) const {
  MLIRContext *Context = Patch.type().getContext();
  bool ByBatch = Op.getBatchGroupCount() > 1;
  int64_t Groups = getGroups(),
          Rows = llvm::product_of(Dims(Shape).drop_back());
  int64_t Inputs = Kernel.shape().end()[-2], Outputs = Shape.back() / Groups;
  if (Groups == 1)
    return multiply(Patch, Weights.reshape({Inputs, Outputs}),
                    DotDimsAttr::get(Context, {}, {}, Patch.rank() - 1, {0}));
  Patch = ByBatch ? Patch.reshape({Groups, Rows, Inputs})
                  : Patch.reshape({Rows, Groups, Inputs});
  return multiply(Patch, Weights.reshape({Inputs, Groups, Outputs}),
                  DotDimsAttr::get(Context, !ByBatch, 1, 2, {0}))
      .transpose({1, 0, 2})
      .reshape(Shape);
}

/// A sum of products, one for each element of the window.
Tensor Convolution::computeByTap(bool IsDepthwise) const {
  TensorBuilder &B = Input.builder();
  Window Around = surround(Sliding);
  // Whole words can be read from any row, and are widened only once.
  Tensor Padded =
      padWithZeros(IsDepthwise ? Input.convert(getSum()) : Input, Around);
  DimVector Places(Shape);
  Places.front() = Input.shape().front();
  Places.back() = Input.shape().back();
  auto AddTap = [&](const WindowElement &Tap, Tensors Total) -> Tensors {
    Tensors At(ArrayRef(Tap.Coordinates).drop_front());
    At.emplace_back();
    Tensor Weights = Kernel.sliceAt(
        At, chain(DimVector(Sliding.size(), 1), Kernel.shape().take_back(2)));
    Tensor Patch = Tap.take(Padded);
    Tensor Term = IsDepthwise ? Patch * Weights.convert(getSum())
                                            .reshape(Shape.back())
                                            .broadcast(Shape, Shape.size() - 1)
                              : multiplyPatch(Patch, Weights);
    return {getSplat(Total[0]) ? Term : Total[0] + Term};
  };
  return forEachInWindow(Around, Places, B.splat(Shape, getSum(), 0),
                         AddTap)[0];
}

/// Small groups would leave the matrix unit almost empty. This is a depthwise
/// convolution for each rotation of the features within their groups.
Tensor Convolution::computeDepthwise() const {
  TensorBuilder &B = Input.builder();
  int64_t Last = Input.rank() - 1, Size = Kernel.shape()[Last - 1];
  auto GetPlace = [&](Tensor X) { return B.iota(X.shape(), Last) % Size; };
  auto Shift = [&](int64_t Distance) {
    return Input.padDim(Last, B.splat({}, Input.element(), 0), -Distance,
                        Distance);
  };
  Tensor Sum;
  for (int64_t Turn : llvm::seq(Size)) {
    Convolution Part = *this;
    if (Turn > 0)
      Part.Input = select(GetPlace(Input) < Size - Turn, Shift(Turn),
                          Shift(Turn - Size));
    Part.Kernel = Kernel.sliceDim(Last - 1, Turn, 1);
    for (int64_t Place : llvm::seq<int64_t>(1, Size))
      Part.Kernel = select(eq(GetPlace(Part.Kernel), Place),
                           Kernel.sliceDim(Last - 1, (Place + Turn) % Size, 1),
                           Part.Kernel);
    Tensor Term = Part.computeByTap(/*IsDepthwise=*/true);
    Sum = Sum ? Sum + Term : Term;
  }
  return Sum;
}

Tensor Convolution::compute() const {
  for (auto [Dim, W] : llvm::enumerate(Sliding))
    if (int64_t Period = W.BaseDilation / std::gcd(W.Stride, W.BaseDilation);
        W.BaseDilation > 1 &&
        std::min(Period, Shape[Dim + 1]) <= Tuning::MaxUnrolledSteps)
      return computePhases(Dim, Period);
  bool HasPatches = llvm::all_of(Sliding, [](const WindowDim &W) {
    return W.Size <= std::min(W.Stride, Tuning::MaxFoldedTaps);
  });
  bool HasFewPlaces =
      !HasPatches && llvm::product_of(Kernel.shape().drop_back(2)) >
                         llvm::product_of(Dims(Shape).drop_front().drop_back());
  bool IsDepthwiseGradient =
      Shape.front() == 1 && Op.getBatchGroupCount() == Shape.back();
  if (HasFewPlaces && (getGroups() == 1 || IsDepthwiseGradient))
    return computeByPlace();
  if (Op.getBatchGroupCount() == 1 && Input.shape().back() == Shape.back() &&
      (getGroups() > 1 || Shape.back() == 1) &&
      Kernel.shape().end()[-2] <= Tuning::MaxDepthwiseInputs)
    return computeDepthwise();
  if (getGroups() > 1)
    return computeByTap();
  return foldTaps().computeByTap();
}

namespace {
/// What a spatial dimension is to a product, if the zeros leave it no more.
enum class Role : uint8_t { Batch, Left, Right, Summed, Slides };
} // namespace

static Role findRole(const WindowDim &W, int64_t Length, bool IsReversed) {
  constexpr int64_t MaxPairs = 1 << 26;
  int64_t Places = W.countPlaces(Length), Count = std::max(Length, W.Size);
  Role Only = Role::Slides;
  if (W.Size == 1 && Places == Length)
    Only = Role::Left;
  else if (Length == 1 && Places == W.Size)
    Only = Role::Right;
  else if (Length == W.Size && (Places == 1 || Places == Length))
    Only = Places == 1 ? Role::Summed : Role::Batch;
  if (Only == Role::Slides || Places * std::min(Length, W.Size) > MaxPairs)
    return Role::Slides;
  // Place, tap and element must agree wherever they meet, each index once.
  int64_t Pairs = 0;
  for (int64_t Place : llvm::seq(Places))
    for (int64_t Index : llvm::seq(std::min(Length, W.Size))) {
      int64_t Start = Place * W.Stride - W.Low;
      int64_t Element = W.Size == 1 ? Start / W.BaseDilation : Index;
      int64_t Distance = Element * W.BaseDilation - Start,
              Tap = Distance / W.Dilation;
      if (Element < 0 || Element >= Length || Distance < 0 ||
          Distance % W.Dilation != 0 || Tap >= W.Size)
        continue;
      Tap = IsReversed ? W.Size - 1 - Tap : Tap;
      if ((Places > 1 && Place != Pairs) || (W.Size > 1 && Tap != Pairs) ||
          (Length > 1 && Element != Pairs))
        return Role::Slides;
      ++Pairs;
    }
  return Pairs == Count ? Only : Role::Slides;
}

static bool isReversed(ConvolutionOp Op, size_t Dim) {
  return Op.getWindowReversal() && (*Op.getWindowReversal())[Dim];
}

/// The TPU compiler writes every product as a convolution, with a spatial
/// dimension for each further one of its operands.
static Tensors recoverProduct(TensorBuilder &B, ConvolutionOp Op) {
  ConvDimsAttr N = Op.getDimensionNumbers();
  Tensor Lhs = B(Op.getLhs()), Rhs = B(Op.getRhs());
  if (Op.getBatchGroupCount() * Op.getFeatureGroupCount() > 1)
    return {};
  DimVector LhsBatch, RhsBatch, Origins;
  DimVector LhsInner = {N.getInput().back()},
            RhsInner = {N.getKernel().front()};
  // The dimension of the result for each free one of an operand.
  std::map<int64_t, int64_t> Left = {
      {N.getInput().front(), N.getOutput().front()}};
  std::map<int64_t, int64_t> Right = {
      {N.getKernel().back(), N.getOutput().back()}};
  DimVector Units;
  for (auto [Dim, W] : llvm::enumerate(Op.getWindow())) {
    int64_t In = N.getInput()[Dim + 1], Tap = N.getKernel()[Dim + 1];
    int64_t Out = N.getOutput()[Dim + 1];
    switch (findRole(W, Lhs.shape()[In], isReversed(Op, Dim))) {
    case Role::Batch:
      LhsBatch.push_back(In);
      RhsBatch.push_back(Tap);
      Origins.push_back(Out);
      break;
    case Role::Left:
      Left[In] = Out;
      break;
    case Role::Right:
      Right[Tap] = Out;
      break;
    case Role::Summed:
      LhsInner.insert(LhsInner.end() - 1, In);
      RhsInner.insert(RhsInner.end() - 1, Tap);
      Units.push_back(Out);
      break;
    case Role::Slides:
      return {};
    }
  }
  llvm::append_range(Origins, llvm::make_second_range(Left));
  llvm::append_range(Origins, llvm::make_second_range(Right));
  Origins.append(Units);
  auto Numbers =
      DotDimsAttr::get(Op.getContext(), LhsBatch, RhsBatch, LhsInner, RhsInner);
  return {multiply(Lhs, Rhs, Numbers, Op.getType().getElementType(),
                   getHighest(Op.getPrecisionConfigAttr()))
              .reshape(pick(getShape(Op), Origins))
              .transpose(invertPermutationVector(Origins))};
}

static Tensors expandConvolution(TensorBuilder &B, ConvolutionOp Op) {
  ConvDimsAttr N = Op.getDimensionNumbers();
  int64_t Rank = getRank(Op);
  Tensor Kernel =
      B(Op.getRhs()).transpose(pick(N.getKernel(), moveDim(Rank, 0, Rank - 2)));
  for (int64_t Dim : llvm::seq(Rank - 2))
    if (isReversed(Op, Dim))
      Kernel = Kernel.flip(Dim);
  Convolution Whole{Op, B(Op.getLhs()).transpose(N.getInput()), Kernel,
                    Op.getWindow(), pick(getShape(Op), N.getOutput())};
  return {Whole.compute()
              .convert(Op.getType().getElementType())
              .transpose(invertPermutationVector(N.getOutput()))};
}

void addConvolutionRules(RuleSet &Rules) {
  Rules.addAll(recoverProduct, expandConvolution);
}

} // namespace tile::stablehlo
