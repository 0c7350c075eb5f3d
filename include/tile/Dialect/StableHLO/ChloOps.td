//===- ChloOps.td - The CHLO that JAX leaves in ------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_CHLOOPS_TD
#define TILE_DIALECT_STABLEHLO_CHLOOPS_TD

include "tile/Dialect/StableHLO/Base.td"

def Chlo_Dialect : Dialect {
  let name = "chlo";
  let cppNamespace = "::tile::chlo";
  let summary = "Operations that decompose into StableHLO";
  let dependentDialects = ["::tile::stablehlo::StableHLODialect"];
  let extraClassDeclaration = [{
    mlir::Attribute parseAttribute(mlir::DialectAsmParser &Parser,
                                   mlir::Type Type) const override;
    void printAttribute(mlir::Attribute Attr,
                        mlir::DialectAsmPrinter &Printer) const override;
  }];
}

class Chlo_UnaryOp<string mnemonic, Type type = HLO_FloatTensor>
    : Op<Chlo_Dialect, mnemonic, HLO_Pure # HLO_Map> {
  let arguments = (ins type:$operand);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat =
      "$operand attr-dict `:` type($operand) `->` type($result)";
}

class Chlo_BinaryOp<string mnemonic, Type type = HLO_FloatTensor>
    : Op<Chlo_Dialect, mnemonic, HLO_Pure # HLO_Map> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat = [{
    operands attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)
  }];
}

def Chlo_AcosOp : Chlo_UnaryOp<"acos">;
def Chlo_AcoshOp : Chlo_UnaryOp<"acosh">;
def Chlo_AsinOp : Chlo_UnaryOp<"asin">;
def Chlo_AsinhOp : Chlo_UnaryOp<"asinh">;
def Chlo_AtanOp : Chlo_UnaryOp<"atan">;
def Chlo_AtanhOp : Chlo_UnaryOp<"atanh">;
def Chlo_BesselI1eOp : Chlo_UnaryOp<"bessel_i1e">;
def Chlo_ConjOp : Chlo_UnaryOp<"conj">;
def Chlo_CoshOp : Chlo_UnaryOp<"cosh">;
def Chlo_DigammaOp : Chlo_UnaryOp<"digamma">;
def Chlo_ErfOp : Chlo_UnaryOp<"erf">;
def Chlo_ErfInvOp : Chlo_UnaryOp<"erf_inv">;
def Chlo_ErfcOp : Chlo_UnaryOp<"erfc">;
def Chlo_LgammaOp : Chlo_UnaryOp<"lgamma">;
def Chlo_SinhOp : Chlo_UnaryOp<"sinh">;
def Chlo_SquareOp : Chlo_UnaryOp<"square", HLO_Tensor>;
def Chlo_TanOp : Chlo_UnaryOp<"tan">;

def Chlo_MulhiOp : Chlo_BinaryOp<"mulhi", HLO_IntTensor>;
def Chlo_NextAfterOp : Chlo_BinaryOp<"next_after">;
def Chlo_PolygammaOp : Chlo_BinaryOp<"polygamma">;
def Chlo_ZetaOp : Chlo_BinaryOp<"zeta">;

def Chlo_TopKOp : Op<Chlo_Dialect, "top_k", HLO_Pure # HLO_OwnRule> {
  let summary = "The greatest elements along the last dimension, in order";
  let arguments = (ins HLO_Tensor:$operand, HLO_IntAttr:$k,
    OptionalAttr<BoolAttr>:$is_stable);
  let results = (outs HLO_Tensor:$values, HLO_Tensor:$indices);
  let assemblyFormat = [{
    `(` $operand `,` `k` `=` $k (`,` `is_stable` `=` $is_stable^)? `)`
    attr-dict `:` type($operand) `->` `(` type($values) `,` type($indices) `)`
  }];
}

def Chlo_RaggedDotDims : AttrDef<Chlo_Dialect, "RaggedDotDims"> {
  let mnemonic = "ragged_dot";
  let parameters = (ins HLO_Dims:$lhs_batching_dimensions,
    HLO_Dims:$rhs_batching_dimensions, HLO_Dims:$lhs_contracting_dimensions,
    HLO_Dims:$rhs_contracting_dimensions, HLO_Dims:$lhs_ragged_dimensions,
    HLO_Dims:$rhs_group_dimensions);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Chlo_RaggedDotOp : Op<Chlo_Dialect, "ragged_dot", HLO_Pure # HLO_OwnRule> {
  let summary = "A product in which one left dimension is cut into groups";
  let description = [{
    If the ragged dimension is free, each group meets its own slice of the right
    operand. If it is contracted, each group gives its own slice of the result.
  }];
  let arguments = (ins HLO_Tensor:$lhs, HLO_Tensor:$rhs,
    HLO_IntTensor:$group_sizes, Chlo_RaggedDotDims:$ragged_dot_dimension_numbers,
    OptionalAttr<HLO_PrecisionConfig>:$precision_config);
  let results = (outs HLO_Tensor:$result);
}

#endif // TILE_DIALECT_STABLEHLO_CHLOOPS_TD
