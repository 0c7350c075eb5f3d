//===- Base.td - Shared classes of operations --------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_BASE_TD
#define TILE_DIALECT_STABLEHLO_BASE_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "tile/Dialect/StableHLO/Attributes.td"

def HLO_TypeRule : OpInterface<"TypeRule"> {
  let cppNamespace = "::tile::stablehlo";
  let description = [{
    One rule serves the verifier, builders and shape refinement: the declared
    result types must be compatible with those that it gives.
  }];
  let methods = [
    InterfaceMethod<[{
      Checks the operands and attributes, and appends the result types. What
      they do not determine is taken from the declared results.
    }], "::llvm::LogicalResult", "inferTypes",
    (ins "::llvm::SmallVectorImpl<::mlir::Type> &":$Types)>
  ];
  let verify = [{ return ::tile::stablehlo::verifyTypeRule($_op); }];
  let verifyWithRegions = 1;
}

class HLO_Trait<string name> : NativeOpTrait<name> {
  let cppNamespace = "::tile::stablehlo";
}

defvar HLO_Pure = [NoMemoryEffect, ConditionallySpeculatable,
                   HLO_Trait<"SpeculatableIfSizesAgree">];
defvar HLO_OwnRule = [DeclareOpInterfaceMethods<HLO_TypeRule>];
defvar HLO_Map = [HLO_TypeRule, HLO_Trait<"SameTypeRule">,
                  HLO_Trait<"Elementwise">];

// Element types that Tile refuses pass here, so that the error can name them.
defvar HLO_Tensor = AnyRankedTensor;
def HLO_IntTensor : RankedTensorOf<[AnyInteger]>;
def HLO_BoolTensor : RankedTensorOf<[I1]>;
def HLO_FloatTensor : RankedTensorOf<[
    Type<Neg<AnyInteger.predicate>, "floating-point">]>;
def HLO_NumberTensor : RankedTensorOf<[Type<Neg<I1.predicate>, "numeric">]>;
def HLO_Value : AnyTypeOf<[HLO_Tensor, NestedTupleOf<[HLO_Tensor]>]>;

// Signed, unlike I64Attr, whose accessor gives an unsigned value.
def HLO_IntAttr : SignlessIntegerAttrBase<I64, "64-bit integer"> {
  let returnType = "int64_t";
  let convertFromStorage = "$_self.getInt()";
}

class HLO_Op<string mnemonic, list<Trait> traits = []>
    : Op<StableHLO_Dialect, mnemonic, traits>;

// An operation with one result, no effects and a rule of its own.
class HLO_PureOp<string mnemonic, list<Trait> traits = []>
    : HLO_Op<mnemonic, HLO_Pure # HLO_OwnRule # traits> {
  let results = (outs HLO_Tensor:$result);
}

#endif // TILE_DIALECT_STABLEHLO_BASE_TD
