//===- DynamicOps.td - Operations whose sizes are operands -*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_DYNAMICOPS_TD
#define TILE_DIALECT_STABLEHLO_DYNAMICOPS_TD

include "tile/Dialect/StableHLO/Base.td"

// Their rules check only ranks. Shape refinement finds the sizes, and puts
// other operations in their place.
class HLO_DynamicOp<string mnemonic, dag operands, string syntax = "">
    : HLO_PureOp<mnemonic, [HLO_Trait<"SizedByOperands">]> {
  let arguments = operands;
  let assemblyFormat = !if(!empty(syntax), ?,
      syntax # " attr-dict `:` functional-type(operands, results)");
}

def HLO_DynamicIotaOp : HLO_DynamicOp<"dynamic_iota",
    (ins HLO_IntTensor:$output_shape, HLO_IntAttr:$iota_dimension),
    "$output_shape `,` `dim` `=` $iota_dimension">;

def HLO_DynamicReshapeOp : HLO_DynamicOp<"dynamic_reshape",
    (ins HLO_Tensor:$operand, HLO_IntTensor:$output_shape), "operands">;

def HLO_DynamicPadOp : HLO_DynamicOp<"dynamic_pad",
    (ins HLO_Tensor:$operand, HLO_Tensor:$padding_value,
      HLO_IntTensor:$edge_padding_low, HLO_IntTensor:$edge_padding_high,
      HLO_IntTensor:$interior_padding), "operands">;

def HLO_RealDynamicSliceOp : HLO_DynamicOp<"real_dynamic_slice",
    (ins HLO_Tensor:$operand, HLO_IntTensor:$start_indices,
      HLO_IntTensor:$limit_indices, HLO_IntTensor:$strides), "operands">;

def HLO_DynamicGatherOp : HLO_DynamicOp<"dynamic_gather",
    (ins HLO_Tensor:$operand, HLO_IntTensor:$start_indices,
      HLO_IntTensor:$slice_sizes, HLO_GatherDims:$dimension_numbers,
      OptionalAttr<BoolAttr>:$indices_are_sorted)>;

def HLO_DynamicConvOp : HLO_DynamicOp<"dynamic_conv",
    (ins HLO_Tensor:$lhs, HLO_Tensor:$rhs, HLO_IntTensor:$padding,
      OptionalAttr<DenseI64ArrayAttr>:$window_strides,
      OptionalAttr<DenseI64ArrayAttr>:$lhs_dilation,
      OptionalAttr<DenseI64ArrayAttr>:$rhs_dilation,
      OptionalAttr<DenseBoolArrayAttr>:$window_reversal,
      HLO_ConvDims:$dimension_numbers, HLO_IntAttr:$feature_group_count,
      HLO_IntAttr:$batch_group_count,
      OptionalAttr<HLO_PrecisionConfig>:$precision_config)>;

#endif // TILE_DIALECT_STABLEHLO_DYNAMICOPS_TD
