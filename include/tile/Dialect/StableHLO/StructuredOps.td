//===- StructuredOps.td - Combining elements ---------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_STRUCTUREDOPS_TD
#define TILE_DIALECT_STABLEHLO_STRUCTUREDOPS_TD

include "tile/Dialect/StableHLO/Base.td"

// An operation whose regions compute on scalars.
class HLO_CombinerOp<string mnemonic, list<Trait> traits = []>
    : HLO_Op<mnemonic, [RecursiveMemoryEffects] # HLO_OwnRule # traits> {
  let results = (outs Variadic<HLO_Tensor>);
  let regions = (region SizedRegion<1>:$body);
}

def HLO_DotGeneralOp : HLO_PureOp<"dot_general"> {
  let arguments = (ins HLO_Tensor:$lhs, HLO_Tensor:$rhs,
    HLO_DotDims:$dot_dimension_numbers,
    OptionalAttr<HLO_PrecisionConfig>:$precision_config,
    OptionalAttr<HLO_DotAlgorithm>:$algorithm);
  let assemblyFormat = [{
    $lhs `,` $rhs `,` custom<DotDims>($dot_dimension_numbers)
    `` custom<DotOptions>($precision_config, $algorithm)
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_DotOp : HLO_PureOp<"dot"> {
  let summary = "The product of two matrices or vectors";
  let arguments = (ins HLO_Tensor:$lhs, HLO_Tensor:$rhs,
    OptionalAttr<HLO_PrecisionConfig>:$precision_config,
    OptionalAttr<HLO_DotAlgorithm>:$algorithm);
  let assemblyFormat = [{
    $lhs `,` $rhs `` custom<DotOptions>($precision_config, $algorithm)
    attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_ConvolutionOp : HLO_PureOp<"convolution"> {
  let arguments = (ins HLO_Tensor:$lhs, HLO_Tensor:$rhs,
    OptionalAttr<DenseI64ArrayAttr>:$window_strides,
    OptionalAttr<I64ElementsAttr>:$padding,
    OptionalAttr<DenseI64ArrayAttr>:$lhs_dilation,
    OptionalAttr<DenseI64ArrayAttr>:$rhs_dilation,
    OptionalAttr<DenseBoolArrayAttr>:$window_reversal,
    HLO_ConvDims:$dimension_numbers, HLO_IntAttr:$feature_group_count,
    HLO_IntAttr:$batch_group_count,
    OptionalAttr<HLO_PrecisionConfig>:$precision_config);
  let assemblyFormat = [{
    `(` operands `)` `dim_numbers` `=` custom<ConvDims>($dimension_numbers) `,`
    `window` `=` custom<ConvWindow>($window_strides, $padding, $lhs_dilation,
                                    $rhs_dilation, $window_reversal)
    attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// The window over the spatial dimensions.
    Window getWindow();
  }];
}

def HLO_ReduceOp : HLO_CombinerOp<"reduce", [SameVariadicOperandSize]> {
  let arguments = (ins Variadic<HLO_Tensor>:$inputs,
    Variadic<HLO_Tensor>:$init_values, DenseI64ArrayAttr:$dimensions);
  let hasCustomAssemblyFormat = 1;
}

def HLO_ReduceWindowOp
    : HLO_CombinerOp<"reduce_window", [SameVariadicOperandSize]> {
  let arguments = (ins Variadic<HLO_Tensor>:$inputs,
    Variadic<HLO_Tensor>:$init_values, DenseI64ArrayAttr:$window_dimensions,
    OptionalAttr<DenseI64ArrayAttr>:$window_strides,
    OptionalAttr<DenseI64ArrayAttr>:$base_dilations,
    OptionalAttr<DenseI64ArrayAttr>:$window_dilations,
    OptionalAttr<I64ElementsAttr>:$padding);
  let extraClassDeclaration = "Window getWindow();";
}

def HLO_SelectAndScatterOp : HLO_CombinerOp<"select_and_scatter"> {
  let arguments = (ins HLO_Tensor:$operand, HLO_Tensor:$source,
    HLO_Tensor:$init_value, OptionalAttr<DenseI64ArrayAttr>:$window_dimensions,
    OptionalAttr<DenseI64ArrayAttr>:$window_strides,
    OptionalAttr<I64ElementsAttr>:$padding);
  let results = (outs HLO_Tensor:$result);
  let regions = (region SizedRegion<1>:$select, SizedRegion<1>:$scatter);
  let extraClassDeclaration = "Window getWindow();";
}

def HLO_ScatterOp : HLO_CombinerOp<"scatter", [SameVariadicOperandSize]> {
  let arguments = (ins Variadic<HLO_Tensor>:$inputs,
    HLO_IntTensor:$scatter_indices, Variadic<HLO_Tensor>:$updates,
    HLO_ScatterDims:$scatter_dimension_numbers,
    OptionalAttr<BoolAttr>:$indices_are_sorted,
    OptionalAttr<BoolAttr>:$unique_indices);
}

def HLO_SortOp : HLO_CombinerOp<"sort"> {
  let arguments = (ins Variadic<HLO_Tensor>:$inputs,
    DefaultValuedOptionalAttr<HLO_IntAttr, "-1">:$dimension,
    OptionalAttr<BoolAttr>:$is_stable);
}

def HLO_MapOp : HLO_CombinerOp<"map"> {
  let arguments = (ins Variadic<HLO_Tensor>:$inputs,
    DenseI64ArrayAttr:$dimensions);
  let results = (outs HLO_Tensor:$result);
}

#endif // TILE_DIALECT_STABLEHLO_STRUCTUREDOPS_TD
