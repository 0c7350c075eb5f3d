//===- Attributes.td - The dialect and its attributes ------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_ATTRIBUTES_TD
#define TILE_DIALECT_STABLEHLO_ATTRIBUTES_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def StableHLO_Dialect : Dialect {
  let name = "stablehlo";
  let cppNamespace = "::tile::stablehlo";
  let summary = "Whole programs on tensors, as JAX lowers them";
  let extraClassDeclaration = [{
    mlir::Attribute parseAttribute(mlir::DialectAsmParser &Parser,
                                   mlir::Type Type) const override;
    void printAttribute(mlir::Attribute Attr,
                        mlir::DialectAsmPrinter &Printer) const override;
    /// A token carries no data, so it is read as `tensor<0xi1>`.
    mlir::Type parseType(mlir::DialectAsmParser &Parser) const override;
    std::optional<ParseOpHook>
    getParseOperationHook(llvm::StringRef Name) const override;

  private:
    void addAlgorithmOps();
    void addCollectiveOps();
    void addDynamicOps();
    void addElementwiseOps();
    void addMovementOps();
    void addStructuredOps();
    void addProgramOps();
  }];
}

class HLO_Enum<string name, list<string> names>
    : I32Enum<name, "a " # name,
              !foreach(i, !range(names), I32EnumCase<names[i], i>)> {
  let cppNamespace = "::tile::stablehlo";
}

class HLO_EnumAttr<HLO_Enum info, string mnemonic>
    : EnumAttr<StableHLO_Dialect, info, mnemonic>;

def HLO_Direction
    : HLO_Enum<"Direction", ["EQ", "NE", "GE", "GT", "LE", "LT"]>;
def HLO_Ordering : HLO_Enum<"Ordering",
    ["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"]>;
def HLO_Precision : HLO_Enum<"Precision", ["DEFAULT", "HIGH", "HIGHEST"]>;
def HLO_AccuracyMode
    : HLO_Enum<"AccuracyMode", ["DEFAULT", "HIGHEST", "TOLERANCE"]>;

def HLO_FftKind : HLO_Enum<"FftKind", ["FFT", "IFFT", "RFFT", "IRFFT"]>;
def HLO_Transposition
    : HLO_Enum<"Transposition", ["NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"]>;
def HLO_Generator : HLO_Enum<"Generator", ["DEFAULT", "THREE_FRY", "PHILOX"]>;
def HLO_Distribution : HLO_Enum<"Distribution", ["UNIFORM", "NORMAL"]>;

def HLO_FftKindAttr : HLO_EnumAttr<HLO_FftKind, "fft_type">;
def HLO_TranspositionAttr : HLO_EnumAttr<HLO_Transposition, "transpose">;
def HLO_GeneratorAttr : HLO_EnumAttr<HLO_Generator, "rng_algorithm">;
def HLO_DistributionAttr : HLO_EnumAttr<HLO_Distribution, "rng_distribution">;
def HLO_AccuracyModeAttr
    : HLO_EnumAttr<HLO_AccuracyMode, "result_accuracy_mode"> {
  let assemblyFormat = "`<` $value `>`";
}
def HLO_DirectionAttr : HLO_EnumAttr<HLO_Direction, "comparison_direction">;
def HLO_OrderingAttr : HLO_EnumAttr<HLO_Ordering, "comparison_type">;
def HLO_PrecisionAttr : HLO_EnumAttr<HLO_Precision, "precision">;
def HLO_PrecisionConfig
    : TypedArrayAttrBase<HLO_PrecisionAttr, "a precision for each operand">;

def HLO_Dims : OptionalArrayRefParameter<"int64_t"> {
  let parser = "::tile::stablehlo::parseDimList($_parser)";
  let printer = "::tile::stablehlo::printDimList($_printer, $_self)";
}
def HLO_Dim : DefaultValuedParameter<"int64_t", "0">;

class HLO_Attr<string name, string keyword> : AttrDef<StableHLO_Dialect, name> {
  let mnemonic = keyword;
}

class HLO_StructAttr<string name, string keyword> : HLO_Attr<name, keyword> {
  let assemblyFormat = "`<` struct(params) `>`";
}

def HLO_BoundsAttr : HLO_Attr<"Bounds", "bounds"> {
  let summary = "The greatest size of each dynamic dimension of a tensor";
  let parameters = (ins ArrayRefParameter<"int64_t">:$bounds);
  let hasCustomAssemblyFormat = 1;
}

def HLO_GatherDims : HLO_StructAttr<"GatherDims", "gather"> {
  let parameters = (ins HLO_Dims:$offset_dims, HLO_Dims:$collapsed_slice_dims,
    HLO_Dims:$operand_batching_dims, HLO_Dims:$start_indices_batching_dims,
    HLO_Dims:$start_index_map, HLO_Dim:$index_vector_dim);
}

def HLO_ScatterDims : HLO_StructAttr<"ScatterDims", "scatter"> {
  let parameters = (ins HLO_Dims:$update_window_dims,
    HLO_Dims:$inserted_window_dims, HLO_Dims:$input_batching_dims,
    HLO_Dims:$scatter_indices_batching_dims,
    HLO_Dims:$scatter_dims_to_operand_dims, HLO_Dim:$index_vector_dim);
}

def HLO_DotDims : HLO_StructAttr<"DotDims", "dot"> {
  let parameters = (ins HLO_Dims:$lhs_batching_dimensions,
    HLO_Dims:$rhs_batching_dimensions, HLO_Dims:$lhs_contracting_dimensions,
    HLO_Dims:$rhs_contracting_dimensions);
}

def HLO_DotAlgorithm : HLO_StructAttr<"DotAlgorithm", "dot_algorithm"> {
  let parameters = (ins "::mlir::Type":$lhs_precision_type,
    "::mlir::Type":$rhs_precision_type, "::mlir::Type":$accumulation_type,
    "int64_t":$lhs_component_count, "int64_t":$rhs_component_count,
    "int64_t":$num_primitive_operations, "bool":$allow_imprecise_accumulation);
}

def HLO_Accuracy : HLO_StructAttr<"Accuracy", "result_accuracy"> {
  let summary = "The error that a function's result may have";
  let parameters = (ins OptionalParameter<"::mlir::FloatAttr">:$atol,
    OptionalParameter<"::mlir::FloatAttr">:$rtol, HLO_Dim:$ulps,
    "AccuracyModeAttr":$mode);
}

def HLO_ConvDims : HLO_Attr<"ConvDims", "conv"> {
  let summary = "The roles of a convolution's dimensions";
  let description = [{
    Each list names the batch dimension (the kernel's input features), then the
    spatial ones, then the features (the kernel's output features). It is thus
    the permutation that brings the array into that order.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$input,
    ArrayRefParameter<"int64_t">:$kernel, ArrayRefParameter<"int64_t">:$output);
  let hasCustomAssemblyFormat = 1;
}

def HLO_ExchangeKind : HLO_Enum<"ExchangeKind",
    ["Gather", "Transpose", "Permute", "Ragged", "RingGather", "RingReduce"]>;
def HLO_ExchangeKindAttr : HLO_EnumAttr<HLO_ExchangeKind, "exchange_kind">;

def HLO_Channel : HLO_StructAttr<"Channel", "channel_handle"> {
  let parameters = (ins "int64_t":$handle, "int64_t":$type);
}

def HLO_Alias : HLO_StructAttr<"Alias", "output_operand_alias"> {
  let summary = "A result of a custom call that overwrites an operand";
  let parameters = (ins HLO_Dims:$output_tuple_indices,
    "int64_t":$operand_index, HLO_Dims:$operand_tuple_indices);
}

#endif // TILE_DIALECT_STABLEHLO_ATTRIBUTES_TD
