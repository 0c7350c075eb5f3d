//===- SdyOps.td - Sharding annotations --------------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_SDYOPS_TD
#define TILE_DIALECT_STABLEHLO_SDYOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Sdy_Dialect : Dialect {
  let name = "sdy";
  let cppNamespace = "::tile::sdy";
  let summary = "Sharding annotations, which mean nothing on one device";
  let description = "Meshes and shardings are kept as uninterpreted text.";
  let extraClassDeclaration = [{
    mlir::Attribute parseAttribute(mlir::DialectAsmParser &Parser,
                                   mlir::Type Type) const override;
  }];
}

def Sdy_MeshOp : Op<Sdy_Dialect, "mesh", [Symbol]> {
  let arguments = (ins SymbolNameAttr:$sym_name, AnyAttr:$mesh);
  let assemblyFormat = [{
    $sym_name `=` custom<Annotation>($mesh, "\"mesh\"") attr-dict
  }];
}

class Sdy_AnnotationOp<string mnemonic>
    : Op<Sdy_Dialect, mnemonic, [Pure, AllTypesMatch<["input", "result"]>]> {
  let arguments = (ins AnyRankedTensor:$input, AnyAttr:$sharding);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = [{
    $input custom<Annotation>($sharding, "\"sharding\"") attr-dict
    `:` type($result)
  }];
}

def Sdy_GroupOp : Op<Sdy_Dialect, "sharding_group"> {
  let arguments = (ins AnyRankedTensor:$input, I64Attr:$group_id);
  let assemblyFormat = [{
    $input `group_id` `` `=` `` $group_id attr-dict `:` type($input)
  }];
}

def Sdy_ConstraintOp : Sdy_AnnotationOp<"sharding_constraint">;
def Sdy_ReshardOp : Sdy_AnnotationOp<"reshard">;

#endif // TILE_DIALECT_STABLEHLO_SDYOPS_TD
