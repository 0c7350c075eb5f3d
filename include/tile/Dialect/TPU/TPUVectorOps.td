//===- TPUVectorOps.td - Operations on vectors -------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_TPUVECTOROPS_TD
#define TILE_DIALECT_TPU_TPUVECTOROPS_TD

include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tile/Dialect/TPU/TPUBase.td"

defvar TPU_Vector = AnyVectorOfNonZeroRank;
defvar TPU_Mask = VectorOfNonZeroRankOf<[I1]>;

//===----------------------------------------------------------------------===//
// Loads and stores
//===----------------------------------------------------------------------===//

def TPU_VectorLoadOp : TPU_Op<"vector_load", [AttrSizedOperandSegments]> {
  let summary = "Loads base[indices + i * strides] into each element i";
  let description = [{
    Empty `strides` are all 1. An element that `mask` turns off is undefined.
  }];
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$base,
    Variadic<Index>:$indices, DenseI32ArrayAttr:$strides,
    Optional<TPU_Mask>:$mask);
  let results = (outs TPU_Vector:$result);
  let assemblyFormat = [{
    $base `[` $indices `]` (`masked` $mask^)? attr-dict
    `:` type($base) `,` type($result) `,` type($mask)
  }];
  let hasVerifier = 1;
}

def TPU_VectorStoreOp : TPU_Op<"vector_store", [AttrSizedOperandSegments]> {
  let summary = "Stores each element i at base[indices + i * strides]";
  let description = [{
    Empty `strides` are all 1. An element that `mask` turns off is not stored.
    With `add`, the value is added to what the memory holds.
  }];
  let arguments = (ins TPU_Vector:$valueToStore,
    Arg<AnyMemRef, "", [MemWrite]>:$base, Variadic<Index>:$indices,
    DenseI32ArrayAttr:$strides, Optional<TPU_Mask>:$mask,
    DefaultValuedAttr<BoolAttr, "false">:$add);
  let assemblyFormat = [{
    $base `[` $indices `]` `,` $valueToStore (`masked` $mask^)? attr-dict
    `:` type($base) `,` type($valueToStore) `,` type($mask)
  }];
  let hasVerifier = 1;
}

def TPU_StridedLoadOp : TPU_Op<"strided_load"> {
  let summary = "An older spelling of an unmasked `tpu.vector_load`";
  let arguments = (ins Arg<AnyMemRef, "", [MemRead]>:$base,
    Variadic<Index>:$indices, DenseI32ArrayAttr:$strides);
  let results = (outs TPU_Vector:$result);
  let assemblyFormat = [{
    $base `[` $indices `]` attr-dict `:` type($base) `,` type($result)
  }];
  let hasVerifier = 1;
}

def TPU_StridedStoreOp : TPU_Op<"strided_store"> {
  let summary = "An older spelling of an unmasked `tpu.vector_store`";
  let arguments = (ins TPU_Vector:$valueToStore,
    Arg<AnyMemRef, "", [MemWrite]>:$base, Variadic<Index>:$indices,
    DenseI32ArrayAttr:$strides);
  let assemblyFormat = [{
    $base `[` $indices `]` `,` $valueToStore attr-dict
    `:` type($base) `,` type($valueToStore)
  }];
  let hasVerifier = 1;
}

//===----------------------------------------------------------------------===//
// Data movement
//===----------------------------------------------------------------------===//

class TPU_MoveOp<string mnemonic, list<Trait> traits = []>
    : TPU_Op<mnemonic, !listconcat([Pure], traits)> {
  let results = (outs TPU_Vector:$result);
  let hasVerifier = 1;
}

def TPU_IotaOp : TPU_MoveOp<"iota"> {
  let summary = "Numbers elements in row-major order of the given dimensions";
  let arguments = (ins DenseI32ArrayAttr:$dimensions);
  let results = (outs VectorOfNonZeroRankOf<[AnyInteger, Index]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def TPU_ReshapeOp : TPU_MoveOp<"reshape", [SameOperandsAndResultElementType]> {
  let summary = "Changes the shape and keeps the row-major order";
  let arguments = (ins AnyVectorOfAnyRank:$source);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def TPU_RepeatOp : TPU_MoveOp<"repeat", [SameOperandsAndResultElementType]> {
  let summary = "Concatenates copies of a vector";
  let arguments = (ins TPU_Vector:$source, I32Attr:$dimension, I32Attr:$times);
  let assemblyFormat = [{
    $source `,` $dimension `x` $times attr-dict
    `:` type($source) `->` type($result)
  }];
}

def TPU_ConcatenateOp
    : TPU_MoveOp<"concatenate", [SameOperandsAndResultElementType]> {
  let summary = "Joins vectors along a dimension";
  let arguments = (ins Variadic<TPU_Vector>:$sources, I32Attr:$dimension);
  let assemblyFormat = [{
    $sources `in` $dimension attr-dict `:` type($sources) `->` type($result)
  }];
}

def TPU_TransposeOp
    : TPU_MoveOp<"transpose", [SameOperandsAndResultElementType]> {
  let summary = "Makes dimension permutation[i] the result's dimension i";
  let arguments = (ins TPU_Vector:$vector, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = [{
    $vector `,` $permutation attr-dict `:` type($vector) `->` type($result)
  }];
}

def TPU_DynamicRotateOp
    : TPU_MoveOp<"dynamic_rotate", [AllTypesMatch<["value", "result"]>]> {
  let summary = "Rotates elements towards higher indices of a dimension";
  let description = [{
    With a `stride`, index i of `stride_dimension` moves `amount + i * stride`.
  }];
  let arguments = (ins TPU_Vector:$value, I32:$amount, SI32Attr:$dimension,
    OptionalAttr<SI32Attr>:$stride, OptionalAttr<SI32Attr>:$stride_dimension);
  let assemblyFormat = [{
    $value `by` $amount `dim` $dimension attr-dict
    `:` type($value) `,` type($amount) `->` type($result)
  }];
}

def TPU_DynamicGatherOp : TPU_MoveOp<"dynamic_gather", [
    AllShapesMatch<["indices", "result"]>,
    AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Takes elements along an axis, like numpy.take_along_axis";
  let description = [{
    The axis is `dimensions` flattened in row-major order. An index is taken
    modulo its length.
  }];
  let arguments = (ins TPU_Vector:$source,
    VectorOfNonZeroRankOf<[AnyInteger]>:$indices,
    DenseI32ArrayAttr:$dimensions);
  let assemblyFormat = [{
    $source `[` $indices `]` `in` $dimensions attr-dict
    `:` type($source) `,` type($indices) `->` type($result)
  }];
}

def TPU_BitcastOp : TPU_MoveOp<"bitcast"> {
  let summary = "Reinterprets bits, merging or splitting neighbouring rows";
  let description = [{
    The second-to-last dimension scales by the ratio of the element widths. The
    first of the narrow rows lies in the lowest bits of the wide one.
  }];
  let arguments = (ins TPU_Vector:$input);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

class TPU_ElementwiseOp<string mnemonic, list<Trait> traits = []>
    : TPU_Op<mnemonic, !listconcat([Pure, Elementwise], traits)>;

class TPU_UnaryOp<string mnemonic, list<Trait> traits = []>
    : TPU_ElementwiseOp<mnemonic, traits> {
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def TPU_ReciprocalOp : TPU_UnaryOp<"reciprocal", [SameOperandsAndResultType]> {
  let summary = "1 / x; `approx` allows the transcendental unit's raw result";
  let arguments = (ins FloatLike:$input,
    DefaultValuedAttr<BoolAttr, "false">:$approx,
    DefaultValuedAttr<BoolAttr, "true">:$full_range);
  let results = (outs FloatLike:$result);
}

def TPU_LogisticOp : TPU_UnaryOp<"logistic", [SameOperandsAndResultType]> {
  let summary = "1 / (1 + exp(-x))";
  let arguments = (ins FloatLike:$input);
  let results = (outs FloatLike:$result);
}

def TPU_ReducePrecisionOp
    : TPU_UnaryOp<"reduce_precision", [SameOperandsAndResultType]> {
  let summary = "Rounds to a float format with fewer bits, and back";
  let arguments = (ins FloatLike:$input,
    ConfinedAttr<I32Attr, [IntPositive]>:$exponent_bits,
    ConfinedAttr<I32Attr, [IntNonNegative]>:$mantissa_bits);
  let results = (outs FloatLike:$result);
}

def TPU_MultiplyHighOp
    : TPU_ElementwiseOp<"multiply_high", [SameOperandsAndResultType]> {
  let summary = "The upper word of each 64-bit product";
  let arguments = (ins VectorOfAnyRankOf<[I32]>:$lhs,
                       VectorOfAnyRankOf<[I32]>:$rhs, UnitAttr:$is_signed);
  let results = (outs VectorOfAnyRankOf<[I32]>:$result);
  let assemblyFormat = "$lhs `,` $rhs attr-dict `:` type($result)";
}

def TPU_WeirdOp : TPU_UnaryOp<"weird"> {
  let summary = "Whether a number is infinite or NaN";
  let arguments = (ins FloatLike:$input);
  let results = (outs BoolLike:$result);
}

def TPU_StochasticConvertOp : TPU_ElementwiseOp<"stochastic_convert"> {
  let summary = "Narrows floats, rounding as the random bits decide";
  let arguments = (ins VectorOfNonZeroRankOf<[F32]>:$input,
    VectorOfNonZeroRankOf<[I32]>:$random);
  let results = (outs
    VectorOfNonZeroRankOf<[AnyFloat, AnySignlessInteger]>:$result);
  let assemblyFormat = [{
    $input `,` $random attr-dict
    `:` type($input) `,` type($random) `->` type($result)
  }];
}

def TPU_PackElementwiseOp
    : TPU_ElementwiseOp<"pack_elementwise", [SameTypeOperands]> {
  let summary = "Narrows the sources to `target_type` and joins their bits";
  let description = [{ The first source lies in the lowest bits. }];
  let arguments = (ins
    Variadic<VectorOfNonZeroRankOf<[F32, AnyInteger]>>:$sources,
    TypeAttr:$target_type);
  let results = (outs VectorOfNonZeroRankOf<[AnyInteger]>:$result);
  let assemblyFormat = [{
    $sources attr-dict `:` type($sources) `->` type($result)
  }];
  let hasVerifier = 1;
}

def TPU_UnpackElementwiseOp : TPU_ElementwiseOp<"unpack_elementwise"> {
  let summary = "Widens field `index`, of `source_type`, of each element";
  let arguments = (ins VectorOfNonZeroRankOf<[AnyInteger]>:$source,
    TypeAttr:$source_type, I32Attr:$index);
  let results = (outs VectorOfNonZeroRankOf<[F32, AnyInteger]>:$result);
  let assemblyFormat = [{
    $source `,` $index attr-dict `:` type($source) `->` type($result)
  }];
  let hasVerifier = 1;
}

def TPU_ReduceIndexOp : TPU_Op<"reduce_index", [Pure]> {
  let summary = "The index of the greatest or least element along an axis";
  let description = "The result may keep the axis, with size 1.";
  let arguments = (ins TPU_Vector:$input, I32Attr:$axis,
    TPU_ReductionKindAttr:$kind);
  let results = (outs VectorOfAnyRankOf<[I16, I32]>:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let hasVerifier = 1;
}

def TPU_PRNGSeedOp : TPU_Op<"prng_set_seed_32"> {
  let summary = "Seeds the hardware random number generator";
  let arguments = (ins Variadic<I32>:$seeds);
}

def TPU_PRNGRandomBitsOp : TPU_Op<"prng_random_bits"> {
  let summary = "Draws bits from the hardware random number generator";
  let results = (outs VectorOfNonZeroRankOf<[AnyInteger]>:$result);
}

//===----------------------------------------------------------------------===//
// Matrix products
//===----------------------------------------------------------------------===//

def TPU_MatmulOp : TPU_Op<"matmul", [Pure, AllTypesMatch<["acc", "result"]>]> {
  let summary = "acc + lhs * rhs";
  let description = [{
    Without `dimension_numbers`, the operands are matrices, transposed as
    `transpose_lhs` and `transpose_rhs` say.
  }];
  let arguments = (ins TPU_Vector:$lhs, TPU_Vector:$rhs, TPU_Vector:$acc,
    DefaultValuedAttr<BoolAttr, "false">:$transpose_lhs,
    DefaultValuedAttr<BoolAttr, "false">:$transpose_rhs,
    OptionalAttr<TPU_ContractPrecisionAttr>:$precision,
    OptionalAttr<TPU_DotDimensionNumbersAttr>:$dimension_numbers,
    DefaultValuedAttr<BoolAttr, "false">:$transpose_lhs_hint);
  let results = (outs TPU_Vector:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $acc attr-dict
    `:` type($lhs) `,` type($rhs) `,` type($acc) `->` type($result)
  }];
  let extraClassDeclaration = [{
    /// `dimension_numbers`, or what the transposition flags amount to.
    DotDimensionNumbersAttr getEffectiveDimensionNumbers();
  }];
  let hasVerifier = 1;
}

def TPU_ConvOp : TPU_Op<"conv", [Pure, AllTypesMatch<["acc", "result"]>]> {
  let summary = "acc + the convolution of lhs with rhs, as in StableHLO";
  let description = [{
    `padding` has a low and a high amount for each spatial dimension.
  }];
  let arguments = (ins TPU_Vector:$lhs, TPU_Vector:$rhs, TPU_Vector:$acc,
    TPU_ConvDimensionNumbersAttr:$dimension_numbers,
    DenseI64ArrayAttr:$window_strides, DenseI64ArrayAttr:$padding,
    DenseI64ArrayAttr:$lhs_dilation, DenseI64ArrayAttr:$rhs_dilation,
    DenseBoolArrayAttr:$window_reversal,
    DefaultValuedAttr<I64Attr, "1">:$feature_group_count,
    DefaultValuedAttr<I64Attr, "1">:$batch_group_count,
    OptionalAttr<TPU_ContractPrecisionAttr>:$precision);
  let results = (outs TPU_Vector:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` $acc attr-dict
    `:` type($lhs) `,` type($rhs) `,` type($acc) `->` type($result)
  }];
  let extraClassDeclaration = [{
    using Order = ::llvm::SmallVector<int64_t>;
    /// The batch, spatial and feature dimensions of the input.
    Order getInputOrder();
    /// The spatial, input feature and output feature dimensions of the kernel.
    Order getKernelOrder();
    /// The batch, spatial and feature dimensions of the result.
    Order getOutputOrder();
  }];
  let hasVerifier = 1;
}

def TPU_MatmulPushRhsOp : TPU_Op<"matmul_push_rhs"> {
  let summary = "Puts weights in a staging register of a matrix unit";
  let arguments = (ins VectorOfRank<[2]>:$rhs, I32Attr:$mxu_index,
    DefaultValuedAttr<I32Attr, "0">:$staging_register,
    DefaultValuedAttr<BoolAttr, "false">:$transpose);
  let assemblyFormat = "$rhs attr-dict `:` type($rhs)";
}

def TPU_MatmulAccLhsOp : TPU_Op<"matmul_acc_lhs"> {
  let summary = "Adds lhs * weights to the accumulators from `acc` on";
  let description = [{
    `load_staged_rhs` names a staging register to take the weights from first.
  }];
  let arguments = (ins I32Attr:$acc, VectorOfRank<[2]>:$lhs, I32Attr:$mxu_index,
    OptionalAttr<I32Attr>:$load_staged_rhs);
  let assemblyFormat = "$acc `,` $lhs attr-dict `:` type($lhs)";
}

def TPU_MatmulPopOp : TPU_Op<"matmul_pop"> {
  let summary = "Reads and clears the accumulators from `acc` on";
  let arguments = (ins I32Attr:$acc, I32Attr:$mxu_index);
  let results = (outs VectorOfRank<[2]>:$result);
  let assemblyFormat = "$acc attr-dict `:` type($result)";
}

def TPU_MatmulLhsFifoOp : TPU_Op<"matmul_lhs_fifo"> {
  let summary = "Appends the rows of lhs * weights to a unit's result queue";
  let arguments = (ins VectorOfRank<[2]>:$lhs, I32Attr:$mxu_index,
    OptionalAttr<I32Attr>:$load_staged_rhs);
  let assemblyFormat = "$lhs attr-dict `:` type($lhs)";
}

def TPU_MatmulPopFifoOp : TPU_Op<"matmul_pop_fifo"> {
  let summary = "Takes the oldest rows from a unit's result queue";
  let arguments = (ins I32Attr:$mxu_index);
  let results = (outs VectorOfRankAndType<[2], [F32, I32]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

#endif // TILE_DIALECT_TPU_TPUVECTOROPS_TD
