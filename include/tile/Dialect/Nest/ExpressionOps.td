//===- ExpressionOps.td - Vectors not yet computed ---------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_NEST_EXPRESSIONOPS_TD
#define TILE_DIALECT_NEST_EXPRESSIONOPS_TD

include "mlir/Dialect/Vector/IR/VectorAttributes.td"
include "mlir/Interfaces/SideEffectInterfaces.td"
include "tile/Dialect/Nest/NestBase.td"

def Nest_Element : Type<
    CPred<"$_self.isSignlessIntOrFloat() && "
          "$_self.getIntOrFloatBitWidth() <= 32">,
    "number of at most 32 bits">;
def Nest_Array : StaticShapeTensorOf<[Nest_Element]>;
def Nest_Words : StaticShapeTensorOf<[I32]>;
def Nest_Dim : ConfinedAttr<I32Attr, [IntNonNegative]>;

class Nest_Op<string mnemonic, list<Trait> traits = []>
    : Op<Nest_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

class Nest_Expression<string mnemonic, list<Trait> traits = []>
    : Nest_Op<mnemonic, !listconcat([Pure], traits)> {
  let results = (outs Nest_Array:$result);
  let assemblyFormat =
      "operands attr-dict `:` functional-type(operands, results)";
}

// The element at position `p` comes from `map(p) / divisors % moduli`. The map
// is linear in `p`, and a modulus of 0 stands for none.
defvar Nest_IndexMap = (ins Variadic<I32>:$symbols, AffineMapAttr:$map,
                            OptionalAttr<DenseI64ArrayAttr>:$divisors,
                            OptionalAttr<DenseI64ArrayAttr>:$moduli);
defvar Nest_MappedFormat = [{
  $source `at` $map (`[` $symbols^ `]`)? attr-dict `:` type($source) `to`
  type($result)
}];

def Nest_ScratchOp : Nest_Op<"scratch"> {
  let summary = "Room for an intermediate value";
  let description = [{
    LLVM moves `promotable` scratch to registers if all its accesses are at
    constant offsets. Scratch that is never loaded takes no room.
  }];
  let arguments = (ins UnitAttr:$promotable);
  let results = (outs Res<Nest_ScratchType, "", [MemAlloc]>:$result);
  let assemblyFormat =
      "(`promotable` $promotable^)? attr-dict `:` qualified(type($result))";
  let hasVerifier = 0;
}

def Nest_TableOp : Nest_Op<"table", [Pure]> {
  let summary = "Scratch that holds constant elements, in row-major order";
  let arguments = (ins ElementsAttr:$elements);
  let results = (outs Nest_ScratchType:$result);
  let assemblyFormat = "$elements attr-dict `to` qualified(type($result))";
}

def Nest_ViewOp : Nest_Op<"view"> {
  let summary = "Elements of a whole array in VMEM, or of scratch";
  let description = [{
    A view is what statements write, too. Within a nest, users of the same view
    get the stored registers without a load.
  }];
  let arguments = !con((ins AnyTypeOf<[AnyStaticShapeMemRef,
                                       Nest_ScratchType]>:$source),
                       Nest_IndexMap);
  // Equal views must not be merged, as they may be used at different times.
  let results = (outs Res<Nest_Array, "", [MemAlloc]>:$result);
  let assemblyFormat = Nest_MappedFormat;
}

def Nest_RemapOp : Nest_Expression<"remap",
    [AllElementTypesMatch<["source", "result"]>]> {
  let summary = "A broadcast, transpose, slice, reshape, repeat or roll";
  let arguments = !con((ins Nest_Array:$source), Nest_IndexMap);
  let assemblyFormat = Nest_MappedFormat;
}

def Nest_ShuffleOp : Nest_Expression<"shuffle",
    [AllElementTypesMatch<["source", "result"]>]> {
  let summary = "A remap whose lanes are picked from several registers";
  let description = [{
    The result has its lanes along `lanes`, and the source along `from`. Only a
    statement can use it, since the loops around that must repeat its pattern.
  }];
  let arguments = !con((ins Nest_Array:$source), Nest_IndexMap,
                       (ins Nest_Dim:$lanes, Nest_Dim:$from));
  let assemblyFormat = Nest_MappedFormat;
}

def Nest_JoinOp : Nest_Expression<"join", [SameTypeOperands]> {
  let summary = "Concatenates equal pieces of whole registers along the lanes";
  let arguments = (ins Variadic<Nest_Array>:$pieces, Nest_Dim:$lanes);
}

def Nest_ApplyOp : Nest_Expression<"apply"> {
  let summary = "A function of corresponding elements";
  let description = [{
    Each region computes one register of the result, in about `cost`
    instructions. They all give the same elements.

    - `strips` works on registers with one element in each word.
    - `packed` works on packed registers, whose elements all have one width. A
      mask among them is all ones in an element where it is set, and else zero.
    - `repack` changes the width. It takes the packed registers of the only
      operand that have the rows of its result, top rows first.

    With `prefers_packed`, even a single strip is computed packed. With
    `keeps_value`, each result equals its operand, as a number with a sign.
  }];
  let arguments = (ins Variadic<Nest_Array>:$inputs, I32Attr:$cost,
                       UnitAttr:$prefers_packed, UnitAttr:$keeps_value);
  let regions = (region MaxSizedRegion<1>:$strips, MaxSizedRegion<1>:$packed,
                        MaxSizedRegion<1>:$repack);
  let assemblyFormat = [{
    $inputs attr-dict `:` functional-type($inputs, $result)
    (`strips` $strips^)? (`packed` $packed^)? (`repack` $repack^)?
  }];
  let extraClassDeclaration = [{
    /// The types of the arguments of one of the regions, then of its result.
    ::llvm::SmallVector<::mlir::Type> getSignature(::mlir::Region &Form);
  }];
}

def Nest_YieldOp : Nest_Op<"yield", [Pure, Terminator, HasParent<"ApplyOp">]> {
  let summary = "The register that a region of `nest.apply` computes";
  let arguments = (ins AnyVectorOfNonZeroRank:$result);
  let assemblyFormat = "$result attr-dict `:` type($result)";
  let hasVerifier = 0;
}

def Nest_IotaOp : Nest_Expression<"iota"> {
  let summary = "The dot product of each element's position with `steps`";
  let arguments = (ins DenseI64ArrayAttr:$steps);
  let results = (outs Nest_Words:$result);
  let assemblyFormat = "$steps attr-dict `:` type($result)";
}

def Nest_RandomOp : Nest_Op<"random"> {
  let summary = "The generator's next bits, in the order that they are asked for";
  let results = (outs Res<Nest_Words, "", [MemAlloc]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
  let hasVerifier = 0;
}

def Nest_FoldOp : Nest_Expression<"fold",
    [AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Reduces dimensions that lie within a register to size 1";
  let arguments = (ins Vector_CombiningKindAttr:$kind,
                       StaticShapeTensorOf<[F32, I32]>:$source,
                       OptionalAttr<Nest_Dim>:$sublanes,
                       OptionalAttr<Nest_Dim>:$lanes);
  let assemblyFormat = [{
    $kind $source (`sublanes` $sublanes^)? (`lanes` $lanes^)? attr-dict `:`
    type($source) `to` type($result)
  }];
}

def Nest_GatherOp : Nest_Expression<"gather",
    [AllElementTypesMatch<["source", "result"]>,
     AllShapesMatch<["indices", "result"]>,
     AllRanksMatch<["source", "result"]>]> {
  let summary = "Gathers along the last dimension or the one before it";
  let description = [{
    Indices are within the axis. If they are as narrow as the elements, the axis
    lies in one packed register, and is gathered there.
  }];
  let arguments = (ins Nest_Array:$source,
                       StaticShapeTensorOf<[I8, I16, I32]>:$indices,
                       Nest_Dim:$axis);
  let extraClassDeclaration = [{
    bool isAlongLanes() { return getAxis() + 1 == getType().getRank(); }
    bool isPacked() {
      return getIndices().getType().getElementTypeBitWidth() < 32;
    }
    /// The elements of the axis that one unpacked register holds.
    int64_t getSpan() {
      return isAlongLanes() ? RegisterWidth : RegisterHeight;
    }
  }];
}

def Nest_SkewOp : Nest_Expression<"skew",
    [AllTypesMatch<["source", "result"]>]> {
  let summary = "Rolls row `r` of whole registers by `amount + r * stride`";
  let arguments = (ins Nest_Array:$source, Variadic<I32>:$symbols,
                       AffineMapAttr:$amount, I64Attr:$stride, Nest_Dim:$rows,
                       Nest_Dim:$lanes);
  let assemblyFormat =
      "$source `by` $amount (`[` $symbols^ `]`)? attr-dict `:` type($result)";
}

def Nest_JoinHalvesOp : Nest_Expression<"join_halves",
    [AllTypesMatch<["top", "bottom"]>,
     AllElementTypesMatch<["top", "result"]>]> {
  let summary = "Concatenates two pieces that each fill half the sublanes";
  let arguments = (ins Nest_Array:$top, Nest_Array:$bottom, Nest_Dim:$rows);
}

// The next two come from a unit with a queue, and so in that unit's order. Only
// the first statement of a nest can use one, and the unit *drives* that nest.

def Nest_TransposeOp : Nest_Expression<"transpose",
    [AllTypesMatch<["source", "result"]>]> {
  let summary = "The same elements, sent through the transpose unit";
  let description = [{
    They enter with their lanes along `from`, or one in each row, and `packing`
    in each word. They leave with the lanes of the nest.
  }];
  let arguments = (ins Nest_Array:$source, OptionalAttr<Nest_Dim>:$from,
                       ConfinedAttr<I64Attr, [IntPositive]>:$packing);
  let assemblyFormat = "$source (`from` $from^)? attr-dict `:` type($result)";
}

def Nest_ProductOp : Nest_Expression<"product"> {
  let summary = "`B x M x K` times `B x K x N`, on the matrix units";
  let description = [{
    The result has no dimensions of size 1. A chunk of it has `width` columns.
    With `transposed_rhs`, the right operand has K along its lanes. An integer
    product may have float operands, if they hold integers of at most 8 bits.
  }];
  let arguments = (ins Nest_Array:$lhs, Nest_Array:$rhs,
                       ConfinedAttr<I64Attr, [IntPositive]>:$width,
                       UnitAttr:$transposed_rhs);
  let results = (outs StaticShapeTensorOf<[F32, I32]>:$result);
  let extraClassDeclaration = [{
    /// B, M and N.
    Shape getSizes();
    int64_t getDepth() { return getLhs().getType().getDimSize(ColumnDim); }
    bool coversRows() { return int64_t(getWidth()) == getSizes()[ColumnDim]; }
  }];
}

#endif // TILE_DIALECT_NEST_EXPRESSIONOPS_TD
