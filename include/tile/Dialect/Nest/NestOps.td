//===- NestOps.td - Statements and their loops -------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_NESTOPS_TD
#define TILE_DIALECT_NEST_NESTOPS_TD

include "tile/Dialect/Nest/ExpressionOps.td"

def Nest_StoreOp : Nest_Op<"store",
    [HasParent<"LoopsOp">, AllTypesMatch<["source", "target"]>,
     OptionalTypesMatchWith<"the mask has the shape of the source", "source",
         "mask", "::llvm::cast<::mlir::ShapedType>($_self).clone("
                 "::mlir::IntegerType::get($_self.getContext(), 1))">]> {
  let summary = "Writes a view";
  let arguments = (ins Nest_Array:$source, Nest_Array:$target,
                       Optional<Nest_Array>:$mask);
  let assemblyFormat =
      "$source `to` $target (`where` $mask^)? attr-dict `:` type($source)";
}

def Nest_AccumulateOp : Nest_Op<"accumulate",
    [HasParent<"LoopsOp">, AllTypesMatch<["source", "target"]>,
     AllTypesMatch<["totals", "identity"]>]> {
  let summary = "Combines whole registers into fewer";
  let description = [{
    Before the loops, the view `totals` is set to `identity`. The view `target`
    sends each element of `source` to its total. With `by_rows`, only registers
    of the same rows meet, so the first can take the place of the identity.
  }];
  let arguments = (ins Vector_CombiningKindAttr:$kind,
                       StaticShapeTensorOf<[F32, I32]>:$source,
                       Nest_Array:$target, Nest_Array:$totals,
                       Nest_Array:$identity, UnitAttr:$by_rows);
  let assemblyFormat = [{
    $kind $source `into` $target attr-dict `:` type($source) `with` $totals `=`
    $identity `:` type($totals)
  }];
}

def Nest_ExtractOp : Nest_Op<"extract", [MemoryEffects<[MemRead]>]> {
  let summary = "The only element of an expression, as a scalar";
  let arguments = (ins 0DTensorOf<[Nest_Element]>:$source);
  let results = (outs AnyTypeOf<[Nest_Element, Index]>:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `to` type($result)";
  let hasVerifier = 0;
}

class Nest_Container<string mnemonic, list<Trait> traits = []>
    : Nest_Op<mnemonic, !listconcat([NoRegionArguments, NoTerminator], traits)>;

def Nest_LoopsOp : Nest_Container<"loops",
    [ParentOneOf<["GroupOp", "PipelineOp", "LoopsOp"]>]> {
  let summary = "Statements over one shape, run register by register";
  let description = [{
    The dimension `lanes` runs along the lanes. Without one, each row holds one
    element, in every lane if `replicated`. A trip covers a box of `steps`.

    The nest that computes a product's left operand may *feed* it: it runs on
    each box of that operand as the box is pushed.

    `cycles` is the cost model's estimate.
  }];
  let arguments = (ins DenseI64ArrayAttr:$sizes, OptionalAttr<Nest_Dim>:$lanes,
                       UnitAttr:$replicated,
                       OptionalAttr<DenseI64ArrayAttr>:$steps,
                       OptionalAttr<I64Attr>:$cycles);
  let regions = (region MaxSizedRegion<1>:$feeder, SizedRegion<1>:$statements);
  let assemblyFormat = [{
    $sizes (`lanes` $lanes^)? (`replicated` $replicated^)? (`steps` $steps^)?
    (`cycles` $cycles^)? attr-dict-with-keyword (`fed_by` $feeder^ `do`)?
    $statements
  }];
  let extraClassDeclaration = [{
    RegisterLayout getLayout() {
      return {getSizes(), getLanes(), getReplicated()};
    }
    /// The product or transpose that drives the nest, or null.
    ::mlir::Operation *getDriver();
    /// Null if there is none.
    LoopsOp getFeederNest();
  }];
}

def Nest_PipelineOp : Nest_Container<"pipeline", [HasParent<"GroupOp">]> {
  let summary = "Nests that share a software pipeline over chunks of rows";
  let description = [{
    Each row of a nest depends only on the same row of those before it. The
    cost model's `Timetable` orders the work within a trip, and estimates
    `cycles`.

    With `takes_over`, it fills while the pipeline just before it drains. Both
    must do like work, in one section of whole chunks of one size.
  }];
  let arguments = (ins TypedArrayAttrBase<Nest_SectionAttr, "sections">:$sections,
                       I64Attr:$cycles, UnitAttr:$takes_over);
  let regions = (region SizedRegion<1>:$nests);
  let assemblyFormat =
      "$sections `cycles` $cycles attr-dict-with-keyword $nests";
}

def Nest_GroupOp : Nest_Container<"group"> {
  let summary = "Nests and pipelines with nothing else between them";
  let description = [{
    They run in order. Passes move and fuse nests only within a group.
  }];
  let regions = (region SizedRegion<1>:$nests);
  let assemblyFormat = "attr-dict-with-keyword $nests";
}

#endif // TILE_DIALECT_NEST_NESTOPS_TD
