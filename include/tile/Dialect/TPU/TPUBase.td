//===- TPUBase.td - The tpu dialect's attributes -----------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_TPUBASE_TD
#define TILE_DIALECT_TPU_TPUBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinTypeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def TPU_Dialect : Dialect {
  let name = "tpu";
  let cppNamespace = "::tile::tpu";
  let summary = "Kernels for one TensorCore";
  let description = [{
    The operations that JAX's Pallas lowering emits, with Mosaic's names and
    syntax, and a few of Tile's own that join kernels into a program.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"
  ];
  let extraClassDeclaration = [{
    /// What the module's `tpu.machine` stands for; see tile::selectMachine.
    std::shared_ptr<const ::tile::Machine> SelectedMachine;
  }];
}

def TPU_MachineAttr : AttrDef<TPU_Dialect, "Machine"> {
  let mnemonic = "machine";
  let summary = "what a module is compiled for, as `llc-tile` is told it";
  let parameters = (ins StringRefParameter<>:$cpu,
                        StringRefParameter<"", "\"\"">:$features,
                        DefaultValuedParameter<"bool", "false">:$native_only,
                        "uint64_t":$kernel_vmem_bytes);
  let assemblyFormat = "`<` struct(params) `>`";
}

class TPU_Enum<string name, string summary, list<list<string>> cases>
    : I32Enum<name, summary,
              !foreach(i, !range(cases),
                       I32EnumCase<cases[i][0], i, cases[i][1]>)> {
  let cppNamespace = "::tile::tpu";
}

class TPU_EnumAttr<EnumInfo info, string mnemonic>
    : EnumAttr<TPU_Dialect, info, mnemonic> {
  let assemblyFormat = "`<` $value `>`";
}

def TPU_CoreType : TPU_Enum<"CoreType", "kind of core", [
  ["TensorCore", "tc"], ["SparseScalar", "sc_scalar_subcore"],
  ["SparseVector", "sc_vector_subcore"]]>;
def TPU_CoreTypeAttr : TPU_EnumAttr<TPU_CoreType, "core_type">;

def TPU_MemorySpace : TPU_Enum<"MemorySpace", "memory space", [
  ["VMEM", "vmem"], ["HBM", "hbm"], ["SMEM", "smem"],
  ["Semaphore", "semaphore_mem"], ["Any", "any"], ["CMEM", "cmem"],
  ["SharedVMEM", "vmem_shared"], ["Host", "host"]]>;

def TPU_PipelineMode : TPU_Enum<"PipelineMode", "buffering of a window", [
  ["Synchronous", "synchronous"], ["DoubleBuffered", "double_buffered"]]>;
def TPU_PipelineModeAttr : TPU_EnumAttr<TPU_PipelineMode, "pipeline_mode">;

def TPU_RevisitMode : TPU_Enum<"RevisitMode", "when an output block recurs", [
  ["Immediate", "immediate"], ["Any", "any"]]>;
def TPU_RevisitModeAttr : TPU_EnumAttr<TPU_RevisitMode, "revisit_mode">;

def TPU_DimensionSemantics
    : TPU_Enum<"DimensionSemantics", "independence of grid steps", [
  ["Parallel", "parallel"], ["Arbitrary", "arbitrary"],
  ["CoreParallel", "core_parallel"], ["SubcoreParallel", "subcore_parallel"]]>;
def TPU_DimensionSemanticsAttr
    : TPU_EnumAttr<TPU_DimensionSemantics, "dimension_semantics">;

def TPU_ContractPrecision
    : TPU_Enum<"ContractPrecision", "precision of a matrix product", [
  ["BF16", "bf16"], ["FP32", "fp32"], ["BF16x3", "bf16x3"],
  ["BF16x9", "bf16x9"]]>;
def TPU_ContractPrecisionAttr
    : TPU_EnumAttr<TPU_ContractPrecision, "contract_precision">;

def TPU_ReductionKind : TPU_Enum<"ReductionKind", "kind of reduction", [
  ["Sum", "sum"], ["Max", "max"], ["Min", "min"], ["ArgMax", "arg_max"],
  ["ArgMin", "arg_min"]]>;
def TPU_ReductionKindAttr : TPU_EnumAttr<TPU_ReductionKind, "reduction_kind">;

class TPU_Attr<string name, string attrMnemonic> : AttrDef<TPU_Dialect, name> {
  let mnemonic = attrMnemonic;
}

def TPU_MemorySpaceAttr : TPU_Attr<"MemorySpace", "memory_space"> {
  let summary = "A memory, and the kind of core that owns it";
  let parameters = (ins
    EnumParameter<TPU_MemorySpace>:$value,
    DefaultValuedParameter<"CoreType", "CoreType::TensorCore">:$owner);
  let assemblyFormat = "`<` $value (`,` $owner^)? `>`";
}

def TPU_Dimensions : ArrayRefParameter<"int64_t">;

def TPU_ElementWindowAttr : TPU_Attr<"ElementWindow", "element_window"> {
  let summary = "Marks a window that is indexed in elements of a padded array";
  let parameters = (ins TPU_Dimensions:$pad_low, TPU_Dimensions:$pad_high);
  let assemblyFormat = [{
    `<` custom<Dimensions>($pad_low) `,` custom<Dimensions>($pad_high) `>`
  }];
}

def TPU_DotDimensionNumbersAttr
    : TPU_Attr<"DotDimensionNumbers", "dot_dimension_numbers"> {
  let summary = "The role of each dimension in a matrix product";
  let description = [{
    `output_dim_order` has two numbers for each dimension of the result: 0 for
    the left operand or 1 for the right, then a dimension of that operand.
  }];
  let parameters = (ins
    TPU_Dimensions:$lhs_contracting_dims, TPU_Dimensions:$rhs_contracting_dims,
    TPU_Dimensions:$lhs_non_contracting_dims,
    TPU_Dimensions:$rhs_non_contracting_dims, TPU_Dimensions:$output_dim_order,
    TPU_Dimensions:$lhs_batch_dims, TPU_Dimensions:$rhs_batch_dims);
  let assemblyFormat = [{
    `<` custom<Dimensions>($lhs_contracting_dims)
    `,` custom<Dimensions>($rhs_contracting_dims)
    `,` custom<Dimensions>($lhs_non_contracting_dims)
    `,` custom<Dimensions>($rhs_non_contracting_dims)
    `,` custom<Dimensions>($output_dim_order)
    `,` custom<Dimensions>($lhs_batch_dims)
    `,` custom<Dimensions>($rhs_batch_dims) `>`
  }];
}

def TPU_ConvDimensionNumbersAttr
    : TPU_Attr<"ConvDimensionNumbers", "conv_dimension_numbers"> {
  let summary = "The role of each dimension in a convolution";
  let parameters = (ins
    "int64_t":$input_batch, "int64_t":$input_feature,
    TPU_Dimensions:$input_spatial, "int64_t":$kernel_input,
    "int64_t":$kernel_output, TPU_Dimensions:$kernel_spatial,
    "int64_t":$output_batch, "int64_t":$output_feature,
    TPU_Dimensions:$output_spatial);
  let assemblyFormat = [{
    `<` $input_batch `,` $input_feature `,` custom<Dimensions>($input_spatial)
    `,` $kernel_input `,` $kernel_output `,` custom<Dimensions>($kernel_spatial)
    `,` $output_batch `,` $output_feature
    `,` custom<Dimensions>($output_spatial) `>`
  }];
}

class TPU_SemaphoreKind<string name, string typeMnemonic>
    : TypeDef<TPU_Dialect, name, [MemRefElementTypeInterface]> {
  let mnemonic = typeMnemonic;
}
def TPU_SemaphoreType : TPU_SemaphoreKind<"Semaphore", "semaphore">;
def TPU_DMASemaphoreType : TPU_SemaphoreKind<"DMASemaphore", "dma_semaphore">;

class TPU_Op<string mnemonic, list<Trait> traits = []>
    : Op<TPU_Dialect, mnemonic, traits>;

#endif // TILE_DIALECT_TPU_TPUBASE_TD
