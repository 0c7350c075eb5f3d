//===- MovementOps.td - Making and moving data -------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_MOVEMENTOPS_TD
#define TILE_DIALECT_STABLEHLO_MOVEMENTOPS_TD

include "tile/Dialect/StableHLO/Base.td"

def HLO_ConstantOp : HLO_PureOp<"constant", [ConstantLike]> {
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "`` custom<Constant>($value, type($result), attr-dict)";
  let hasFolder = 1;
}

def HLO_IotaOp : HLO_PureOp<"iota"> {
  let arguments = (ins HLO_IntAttr:$iota_dimension);
  let assemblyFormat = "`dim` `=` $iota_dimension attr-dict `:` type($result)";
}

def HLO_BroadcastOp : HLO_PureOp<"broadcast_in_dim"> {
  let arguments = (ins HLO_Tensor:$operand,
    DenseI64ArrayAttr:$broadcast_dimensions);
  let assemblyFormat = [{
    $operand `,` `dims` `=` $broadcast_dimensions
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_DynamicBroadcastOp : HLO_PureOp<"dynamic_broadcast_in_dim"> {
  let arguments = (ins HLO_Tensor:$operand, HLO_IntTensor:$output_dimensions,
    DenseI64ArrayAttr:$broadcast_dimensions);
  let assemblyFormat = [{
    $operand `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_ReshapeOp : HLO_PureOp<"reshape"> {
  let arguments = (ins HLO_Tensor:$operand);
  let assemblyFormat = [{
    $operand
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_TransposeOp : HLO_PureOp<"transpose"> {
  let arguments = (ins HLO_Tensor:$operand, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = [{
    $operand `,` `dims` `=` $permutation
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_ReverseOp : HLO_PureOp<"reverse"> {
  let arguments = (ins HLO_Tensor:$operand, DenseI64ArrayAttr:$dimensions);
  let assemblyFormat = [{
    $operand `,` `dims` `=` $dimensions attr-dict
    `:` custom<SameType>(type($result), type($operand))
  }];
}

def HLO_SliceOp : HLO_PureOp<"slice"> {
  let arguments = (ins HLO_Tensor:$operand, DenseI64ArrayAttr:$start_indices,
    DenseI64ArrayAttr:$limit_indices, DenseI64ArrayAttr:$strides);
  let assemblyFormat = [{
    $operand custom<Ranges>($start_indices, $limit_indices, $strides)
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_PadOp : HLO_PureOp<"pad"> {
  let arguments = (ins HLO_Tensor:$operand, HLO_Tensor:$padding_value,
    DenseI64ArrayAttr:$edge_padding_low, DenseI64ArrayAttr:$edge_padding_high,
    DenseI64ArrayAttr:$interior_padding);
  let assemblyFormat = [{
    $operand `,` $padding_value `,` `low` `=` $edge_padding_low
    `,` `high` `=` $edge_padding_high
    `,` `interior` `=` $interior_padding
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_ConcatenateOp : HLO_PureOp<"concatenate"> {
  let arguments = (ins Variadic<HLO_Tensor>:$inputs, HLO_IntAttr:$dimension);
  let assemblyFormat = [{
    custom<LeadingOperands>($inputs) `dim` `=` $dimension
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_DynamicSliceOp : HLO_PureOp<"dynamic_slice"> {
  let arguments = (ins HLO_Tensor:$operand,
    Variadic<HLO_IntTensor>:$start_indices, DenseI64ArrayAttr:$slice_sizes);
  let assemblyFormat = [{
    $operand `,` custom<LeadingOperands>($start_indices)
    `sizes` `=` $slice_sizes
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_DynamicUpdateSliceOp : HLO_PureOp<"dynamic_update_slice"> {
  let arguments = (ins HLO_Tensor:$operand, HLO_Tensor:$update,
    Variadic<HLO_IntTensor>:$start_indices);
  let assemblyFormat = [{
    operands
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_GatherOp : HLO_PureOp<"gather"> {
  let arguments = (ins HLO_Tensor:$operand, HLO_IntTensor:$start_indices,
    HLO_GatherDims:$dimension_numbers, DenseI64ArrayAttr:$slice_sizes,
    OptionalAttr<BoolAttr>:$indices_are_sorted);
}

def HLO_GetDimensionSizeOp : HLO_PureOp<"get_dimension_size"> {
  let arguments = (ins HLO_Tensor:$operand, HLO_IntAttr:$dimension);
  let assemblyFormat = [{
    $operand `,` `dim` `=` $dimension
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_SetDimensionSizeOp : HLO_PureOp<"set_dimension_size"> {
  let arguments = (ins HLO_Tensor:$operand, 0DTensorOf<[I32]>:$size,
    HLO_IntAttr:$dimension);
  let assemblyFormat = [{
    $operand `,` $size `,` `dim` `=` $dimension
    attr-dict `:` functional-type(operands, results)
  }];
}

#endif // TILE_DIALECT_STABLEHLO_MOVEMENTOPS_TD
