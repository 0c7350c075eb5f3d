//===- CollectiveOps.td - Operations between devices -------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_COLLECTIVEOPS_TD
#define TILE_DIALECT_STABLEHLO_COLLECTIVEOPS_TD

include "tile/Dialect/StableHLO/Base.td"

// Their types depend on the size of the slice, so the pass that expands them
// checks those.
class HLO_CollectiveOp<string mnemonic, dag extra>
    : HLO_Op<mnemonic, [HLO_Trait<"Collective">]> {
  let arguments = !con((ins Variadic<HLO_Tensor>:$inputs,
    OptionalAttr<HLO_Channel>:$channel_handle), extra);
  let results = (outs Variadic<HLO_Tensor>);
}

defvar HLO_Groups = (ins I64ElementsAttr:$replica_groups,
  UnitAttr:$use_global_device_ids);

def HLO_AllGatherOp : HLO_CollectiveOp<"all_gather",
    !con(HLO_Groups, (ins HLO_IntAttr:$all_gather_dim))>;

let regions = (region SizedRegion<1>:$body) in {
  def HLO_AllReduceOp : HLO_CollectiveOp<"all_reduce", HLO_Groups>;
  def HLO_ReduceScatterOp : HLO_CollectiveOp<"reduce_scatter",
      !con(HLO_Groups, (ins HLO_IntAttr:$scatter_dimension))>;
}

def HLO_AllToAllOp : HLO_CollectiveOp<"all_to_all",
    (ins I64ElementsAttr:$replica_groups, HLO_IntAttr:$split_dimension,
      HLO_IntAttr:$concat_dimension, HLO_IntAttr:$split_count)>;

def HLO_CollectiveBroadcastOp : HLO_CollectiveOp<"collective_broadcast",
    (ins I64ElementsAttr:$replica_groups)>;

def HLO_CollectivePermuteOp : HLO_CollectiveOp<"collective_permute",
    (ins I64ElementsAttr:$source_target_pairs)>;

def HLO_ExchangeOp : HLO_Op<"exchange"> {
  let summary = "Moves slabs of whole tiles between devices (Tile's own)";
  let description = [{
    A slab is one of as many equal parts along `dim` as a group has members.

    - `Gather` and `RingGather`: slab `i` of the result is member `i`'s input.
    - `Transpose`: slab `i` of the result is one's own slab of that input.
    - `RingReduce`: one's own slab of all inputs, joined by the elementwise
      `combiner`.
    - `Permute`: each row of `groups` is a sender and its receiver.
    - `Ragged`: as `ragged_all_to_all`, with its six inputs.

    On a ring, a slab moves in pieces of the shape `piece`, half of them each
    way. The others only start here, and `stablehlo.await` ends them.
  }];
  let arguments = (ins Variadic<HLO_Tensor>:$inputs, HLO_ExchangeKindAttr:$kind,
    I64ElementsAttr:$groups, HLO_IntAttr:$dim, DenseI64ArrayAttr:$piece,
    OptionalAttr<StrAttr>:$combiner);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat =
      "$kind $inputs attr-dict `:` functional-type(operands, results)";
}

def HLO_AwaitOp : HLO_Op<"await", [AllTypesMatch<["started", "result"]>]> {
  let summary = "Ends an exchange, and holds its source till then (Tile's own)";
  let arguments = (ins HLO_Tensor:$started, HLO_Tensor:$source);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat =
      "$started `from` $source attr-dict `:` type($started) `,` type($source)";
}

#endif // TILE_DIALECT_STABLEHLO_COLLECTIVEOPS_TD
