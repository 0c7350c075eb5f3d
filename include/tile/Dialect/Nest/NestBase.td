//===- NestBase.td - The nest dialect and its types --------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_NESTBASE_TD
#define TILE_DIALECT_NEST_NESTBASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"

def Nest_Dialect : Dialect {
  let name = "nest";
  let cppNamespace = "::tile::nest";
  let summary = "Plans for loops over vector registers";
  let description = [{
    A tensor is an *expression*: it says how to compute any register's worth of
    an n-D vector, and does nothing until a *statement* asks for one. Statements
    stand in *nests* of loops.

    An expression reads memory when a statement uses it. It must not be used
    both before and after a write to what it reads.
  }];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def Nest_ScratchType : TypeDef<Nest_Dialect, "Scratch"> {
  let mnemonic = "scratch";
  let summary = "room for a vector, in tiles of one register";
  let description = [{
    Each word holds `packing` elements. If `replicated`, the last dimension has
    one element, which fills its row.
  }];
  let parameters = (ins ArrayRefParameter<"int64_t">:$shape,
                        DefaultValuedParameter<"int64_t", "1">:$packing,
                        DefaultValuedParameter<"bool", "false">:$replicated);
  let assemblyFormat = [{
    `<` custom<Sizes>($shape) (`,` struct($packing, $replicated)^)? `>`
  }];
  let genVerifyDecl = 1;
}

def Nest_SectionAttr : AttrDef<Nest_Dialect, "Section"> {
  let mnemonic = "section";
  let summary = "a box of a pipeline's work that has a loop of its own";
  let description = [{
    It has every batch, `rows` rows from `row` on, and `steps` times `width`
    columns from `column` on. A trip of its loop starts on `chunk` rows, or
    on all the rows of several `matrices`.
  }];
  let parameters = (ins "int64_t":$row, "int64_t":$rows, "int64_t":$column,
                        "int64_t":$width, "int64_t":$steps, "int64_t":$chunk,
                        DefaultValuedParameter<"int64_t", "1">:$matrices);
  let assemblyFormat = "`<` struct(params) `>`";
  let genVerifyDecl = 1;
}

#endif // TILE_DIALECT_NEST_NESTBASE_TD
