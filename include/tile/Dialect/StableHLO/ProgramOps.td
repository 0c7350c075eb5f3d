//===- ProgramOps.td - Control flow and tuples -------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_PROGRAMOPS_TD
#define TILE_DIALECT_STABLEHLO_PROGRAMOPS_TD

include "tile/Dialect/StableHLO/Base.td"

class HLO_ControlOp<string mnemonic>
    : HLO_Op<mnemonic, [RecursiveMemoryEffects] # HLO_OwnRule> {
  let results = (outs Variadic<HLO_Value>);
}

def HLO_ReturnOp : HLO_Op<"return", [Pure, Terminator]> {
  let arguments = (ins Variadic<HLO_Value>:$values);
  let assemblyFormat = "$values attr-dict (`:` type($values)^)?";
}

def HLO_WhileOp : HLO_ControlOp<"while"> {
  let arguments = (ins Variadic<HLO_Value>:$inits);
  let regions = (region SizedRegion<1>:$cond, SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
}

def HLO_CaseOp : HLO_ControlOp<"case"> {
  let description = "An index out of range selects the last branch.";
  let arguments = (ins 0DTensorOf<[I32]>:$index);
  let regions = (region VariadicRegion<SizedRegion<1>>:$branches);
}

def HLO_IfOp : HLO_ControlOp<"if"> {
  let arguments = (ins 0DTensorOf<[I1]>:$pred);
  let regions = (region SizedRegion<1>:$true_branch,
    SizedRegion<1>:$false_branch);
}

def HLO_TupleOp : HLO_PureOp<"tuple"> {
  let arguments = (ins Variadic<HLO_Value>:$values);
  let results = (outs HLO_Value:$result);
  let assemblyFormat = [{
    $values attr-dict `:` custom<TupleType>(type($result), type($values))
  }];
}

def HLO_GetTupleElementOp : HLO_PureOp<"get_tuple_element"> {
  let arguments = (ins NestedTupleOf<[HLO_Tensor]>:$operand, I32Attr:$index);
  let results = (outs HLO_Value:$result);
  let assemblyFormat = [{
    $operand `[` $index `]` attr-dict `:` functional-type(operands, results)
  }];
}

def HLO_BarrierOp
    : HLO_Op<"optimization_barrier", [NoMemoryEffect] # HLO_OwnRule> {
  let description = "Nothing fuses or folds across a barrier.";
  let arguments = (ins Variadic<HLO_Value>:$values);
  let results = (outs Variadic<HLO_Value>:$copies);
  let assemblyFormat = [{
    attr-dict ($values^ `:` custom<PairedTypes>(type($values), type($copies)))
    : (`(` `)`)?
  }];
}

def HLO_CompositeOp : HLO_Op<"composite"> {
  let summary = "A named operation that a function defines";
  let arguments = (ins Variadic<HLO_Value>:$inputs, StrAttr:$name,
    FlatSymbolRefAttr:$decomposition);
  let results = (outs Variadic<HLO_Value>);
  let assemblyFormat =
      "$name $inputs attr-dict `:` functional-type(operands, results)";
}

def HLO_CustomCallOp : HLO_Op<"custom_call",
    [DeclareOpInterfaceMethods<MemoryEffectsOpInterface>]> {
  let arguments = (ins Variadic<HLO_Value>:$inputs, StrAttr:$call_target_name,
    DefaultValuedOptionalAttr<BoolAttr, "false">:$has_side_effect,
    OptionalAttr<AnyAttrOf<[StrAttr, DictionaryAttr]>>:$backend_config,
    OptionalAttr<TypedArrayAttrBase<HLO_Alias, "aliases">>
        :$output_operand_aliases);
  let results = (outs Variadic<HLO_Value>);
  let assemblyFormat = [{
    custom<CallTarget>($call_target_name) `(` $inputs `)` attr-dict
    `:` functional-type(operands, results)
  }];
}

class HLO_TokenOp<string mnemonic> : HLO_Op<mnemonic, [Pure]> {
  let summary = "A token. One core does everything in order anyway";
  let arguments = (ins Variadic<HLO_BoolTensor>:$inputs);
  let results = (outs HLO_BoolTensor:$result);
  let assemblyFormat =
      "$inputs attr-dict `:` custom<Tokens>(ref($inputs), type($inputs), type($result))";
}
def HLO_AfterAllOp : HLO_TokenOp<"after_all">;
def HLO_CreateTokenOp : HLO_TokenOp<"create_token">;

class HLO_TransferOp<string mnemonic> : HLO_Op<mnemonic> {
  let description = "The last operand and the last result are tokens.";
  let arguments = (ins Variadic<HLO_Tensor>:$inputs, HLO_Channel:$channel_handle,
    DefaultValuedOptionalAttr<BoolAttr, "false">:$is_host_transfer);
  let results = (outs Variadic<HLO_Tensor>);
}
def HLO_SendOp : HLO_TransferOp<"send">;
def HLO_RecvOp : HLO_TransferOp<"recv">;

class HLO_DeviceIdOp<string mnemonic> : HLO_Op<mnemonic, [Pure]> {
  let results = (outs 0DTensorOf<[UI32]>:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def HLO_PartitionIdOp : HLO_DeviceIdOp<"partition_id">;
def HLO_ReplicaIdOp : HLO_DeviceIdOp<"replica_id">;

#endif // TILE_DIALECT_STABLEHLO_PROGRAMOPS_TD
