//===- TPUOps.td - Programs, references and DMA ------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_TPUOPS_TD
#define TILE_DIALECT_TPU_TPUOPS_TD

include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/InferIntRangeInterface.td"
include "mlir/Interfaces/ViewLikeInterface.td"
include "tile/Dialect/TPU/TPUVectorOps.td"

defvar TPU_Semaphores = MemRefOf<[TPU_SemaphoreType, TPU_DMASemaphoreType]>;
defvar TPU_Semaphore =
    MemRefRankOf<[TPU_SemaphoreType, TPU_DMASemaphoreType], [0]>;
def TPU_Pointer : Type<
    CPred<"::llvm::isa<::mlir::LLVM::LLVMPointerType>($_self)">,
    "LLVM pointer">;

//===----------------------------------------------------------------------===//
// Programs and grids
//===----------------------------------------------------------------------===//

// A kernel may print or fail, so a launch with no outputs is not dead.
def TPU_LaunchOp : TPU_Op<"launch", [AttrSizedOperandSegments,
    DeclareOpInterfaceMethods<SymbolUserOpInterface>,
    MemoryEffects<[MemWrite]>]> {
  let summary = "Runs a kernel over its grid (Tile's own)";
  let description = [{
    `grid` gives the kernel's dynamic iteration bounds. `inputs` are whole
    arrays, the prefetched scalars first. An output that is also an input is
    updated in place, but the blocks of a user's kernel do not start with its
    contents. Element types need only have the width of the kernel's.
    `scalars` are the kernel's last arguments, after its scratch buffers.
  }];
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<I32>:$grid,
    Arg<Variadic<AnyStaticShapeMemRef>, "", [MemRead]>:$inputs,
    Arg<Variadic<AnyStaticShapeMemRef>, "", [MemRead, MemWrite]>:$outputs,
    Variadic<AnyTypeOf<[AnySignlessInteger, AnyFloat]>>:$scalars);
  let assemblyFormat = [{
    $kernel (`grid` `(` $grid^ `)`)? (`ins` `(` $inputs^ `:` type($inputs) `)`)?
    (`outs` `(` $outputs^ `:` type($outputs) `)`)?
    (`scalars` `(` $scalars^ `:` type($scalars) `)`)? attr-dict
  }];
  let extraClassDeclaration = [{
    /// The inputs, then the outputs.
    ::mlir::OperandRange getArrays() {
      return getOperands().drop_front(getGrid().size())
                          .drop_back(getScalars().size());
    }
  }];
}

def TPU_IterationBoundOp : TPU_Op<"iteration_bound", [Pure]> {
  let summary = "The size of a dimension of the grid";
  let arguments = (ins I32Attr:$dim);
  let results = (outs I32:$result);
  let assemblyFormat = "$dim attr-dict `:` type($result)";
}

class TPU_IdOp<string mnemonic, string unit> : TPU_Op<mnemonic, [Pure]> {
  let summary = "The number of this " # unit;
  let results = (outs I32:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}
def TPU_DeviceIdOp : TPU_IdOp<"device_id", "device">;
def TPU_CoreIdOp : TPU_IdOp<"core_id", "core">;

def TPU_RegionOp : TPU_Op<"region", [RecursiveMemoryEffects, NoRegionArguments,
    AutomaticAllocationScope, SingleBlockImplicitTerminator<"YieldOp">]> {
  let summary = "A scope for the buffers that it allocates";
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$region);
  let hasRegionVerifier = 1;
}

def TPU_YieldOp
    : TPU_Op<"yield", [Pure, ReturnLike, Terminator, HasParent<"RegionOp">]> {
  let summary = "Gives the results of a `tpu.region`";
  let arguments = (ins Variadic<AnyType>:$results);
  let assemblyFormat = "attr-dict ($results^ `:` type($results))?";
  let builders = [OpBuilder<(ins), [{ /* No operands. */ }]>];
}

def TPU_AssumeMultipleOp : TPU_Op<"assume_multiple", [Pure,
    SameOperandsAndResultType,
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>]> {
  let summary = "Returns a value, and promises that `multiple` divides it";
  let arguments = (ins AnySignlessIntegerOrIndex:$value,
    ConfinedAttr<I32Attr, [IntPositive]>:$multiple);
  let results = (outs AnySignlessIntegerOrIndex:$result);
  let assemblyFormat = "$value `,` $multiple attr-dict `:` type($result)";
}

def TPU_AssumeRangeOp : TPU_Op<"assume_range", [Pure,
    DeclareOpInterfaceMethods<InferIntRangeInterface, ["inferResultRanges"]>]> {
  let summary = "Returns a value known to be in [min, max] (Tile's own)";
  let arguments = (ins I32:$value, I32Attr:$min, I32Attr:$max);
  let results = (outs I32:$result);
  let assemblyFormat = "$value `in` `[` $min `,` $max `]` attr-dict";
}

//===----------------------------------------------------------------------===//
// References
//===----------------------------------------------------------------------===//

class TPU_ViewLikeOp<string mnemonic, list<Trait> traits = []>
    : TPU_Op<mnemonic, !listconcat([Pure, ViewLikeOpInterface], traits)> {
  let arguments = (ins AnyMemRef:$input);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
  let extraClassDeclaration = [{
    ::mlir::Value getViewSource() { return getInput(); }
  }];
  let hasVerifier = 1;
}

def TPU_MemRefSliceOp
    : TPU_ViewLikeOp<"memref_slice", [AttrSizedOperandSegments]> {
  let summary = "The part of a reference that starts at `offsets`";
  let arguments = (ins AnyMemRef:$input, Variadic<I32>:$offsets,
    Variadic<I32>:$dynamic_sizes);
  let assemblyFormat = [{
    $input `[` $offsets `]` (`<` $dynamic_sizes^ `>`)? attr-dict
    `:` type($input) `->` type($result)
  }];
}

def TPU_MemRefSqueezeOp : TPU_ViewLikeOp<"memref_squeeze"> {
  let summary = "Drops dimensions of size 1 from a reference";
}

def TPU_MemRefReshapeOp : TPU_ViewLikeOp<"memref_reshape"> {
  let summary = "Changes a reference's shape and keeps the row-major order";
}

def TPU_MemRefBitcastOp : TPU_ViewLikeOp<"memref_bitcast"> {
  let summary = "Reinterprets a reference as `tpu.bitcast` does a vector";
}

def TPU_MemRefPadOp : TPU_ViewLikeOp<"memref_pad"> {
  let summary = "Extends a reference over the padding of its tiles";
}

def TPU_AnnotateOp : TPU_Op<"annotate", [Pure, SameOperandsAndResultType]> {
  let summary = "Returns a reference, with hints that Tile does not need";
  let arguments = (ins AnyMemRef:$input);
  let results = (outs AnyMemRef:$result);
  let assemblyFormat = "$input attr-dict `:` type($input)";
}

def TPU_AllocaUnionOp : TPU_Op<"alloca_union"> {
  let summary = "Allocates groups of buffers, of which one is in use at a time";
  let arguments = (ins DenseI32ArrayAttr:$group_sizes);
  let results = (outs Variadic<AnyStaticShapeMemRef>:$buffers);
  let assemblyFormat = "attr-dict `:` type($buffers)";
  let hasVerifier = 1;
}

def TPU_MemorySpaceIsOp : TPU_Op<"memref_memory_space_is", [Pure]> {
  let summary = "Whether a reference lies in a given memory";
  let arguments = (ins AnyMemRef:$source, TPU_MemorySpaceAttr:$memory_space);
  let results = (outs I1:$result);
  let assemblyFormat = "$source `,` $memory_space attr-dict `:` type($source)";
}

def TPU_ViewOp : TPU_ViewLikeOp<"view"> {
  let summary = "A whole tiled array inside a buffer (Tile's own)";
  let description = [{
    The array starts `row` rows of 512 bytes into the buffer, and its tiles are
    `tile_rows` elements high.
  }];
  let arguments = (ins AnyStaticShapeMemRef:$input, I32:$row,
    I32Attr:$tile_rows);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = [{
    $input `[` $row `]` `tile_rows` $tile_rows attr-dict
    `:` type($input) `->` type($result)
  }];
}

def TPU_ListedRowsOp : TPU_ViewLikeOp<"listed_rows"> {
  let summary = "An array whose rows lie anywhere in a buffer (Tile's own)";
  let description = [{
    Index `i` of the first dimension is a `tpu.view` at the row that starts
    `rows[i]` units of 32 bytes into the buffer. Only a window of a launch can
    read it.
  }];
  let arguments = (ins AnyStaticShapeMemRef:$input, MemRefRankOf<[I32], [1]>:$rows,
    I32Attr:$tile_rows);
  let results = (outs AnyStaticShapeMemRef:$result);
  let assemblyFormat = [{
    $input `[` $rows `:` type($rows) `]` `tile_rows` $tile_rows attr-dict
    `:` type($input) `->` type($result)
  }];
}

def TPU_BufferPointerOp : TPU_Op<"buffer_pointer", [Pure]> {
  let summary = "The address of a buffer or a `tpu.view` (Tile's own)";
  let arguments = (ins AnyStaticShapeMemRef:$buffer);
  let results = (outs TPU_Pointer:$result);
  let assemblyFormat = "$buffer attr-dict `:` type($buffer) `->` type($result)";
  let builders = [OpBuilder<(ins "::mlir::Value":$buffer)>];
}

//===----------------------------------------------------------------------===//
// Semaphores and DMA
//===----------------------------------------------------------------------===//

def TPU_SemaphoreAllocOp : TPU_Op<"sem_alloc"> {
  let summary = "Allocates semaphores, at zero, for the enclosing scope";
  let results = (outs TPU_Semaphores:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def TPU_BarrierSemaphoreOp : TPU_Op<"sem_barrier"> {
  let summary = "The semaphore that a kernel shares with other devices";
  let arguments = (ins DefaultValuedOptionalAttr<I32Attr, "0">:$number);
  let results = (outs TPU_Semaphore:$result);
  let assemblyFormat = "attr-dict `:` type($result)";
}

def TPU_MeetOp : TPU_Op<"meet"> {
  let summary = "Waits for the other core, or for all devices (Tile's own)";
  let arguments = (ins UnitAttr:$across_devices);
  let assemblyFormat = "attr-dict";
}

def TPU_KeepAliveOp : TPU_Op<"keep_alive"> {
  let summary = "Counts as a use of a buffer that a peer reaches (Tile's own)";
  let arguments = (ins TPU_Pointer:$pointer);
  let assemblyFormat = "$pointer attr-dict `:` type($pointer)";
}

def TPU_SemaphoreReadOp : TPU_Op<"sem_read"> {
  let summary = "The value of a semaphore";
  let arguments = (ins TPU_Semaphore:$semaphore);
  let results = (outs I32:$result);
  let assemblyFormat = [{
    $semaphore attr-dict `:` type($semaphore) `->` type($result)
  }];
}

def TPU_SemaphoreWaitOp : TPU_Op<"sem_wait"> {
  let summary = "Waits until a semaphore reaches `amount`, and subtracts that";
  let arguments = (ins TPU_Semaphore:$semaphore, I32:$amount);
  let assemblyFormat = "$semaphore `,` $amount attr-dict `:` type($semaphore)";
}

def TPU_SemaphoreSignalOp : TPU_Op<"sem_signal", [AttrSizedOperandSegments]> {
  let summary = "Adds to a semaphore";
  let arguments = (ins TPU_Semaphore:$semaphore, I32:$amount,
    Optional<I32>:$device_id, Optional<I32>:$core_id,
    Optional<I32>:$subcore_id);
  let assemblyFormat = [{
    $semaphore `,` $amount (`device_id` $device_id^)? (`core_id` $core_id^)?
    (`subcore_id` $subcore_id^)? attr-dict `:` type($semaphore)
  }];
}

class TPU_TransferOp<string mnemonic, dag extra>
    : TPU_Op<mnemonic, [AttrSizedOperandSegments]> {
  let arguments = !con((ins AnyMemRef:$source,
    Optional<TPU_Semaphore>:$source_semaphore, AnyMemRef:$target,
    Optional<TPU_Semaphore>:$target_semaphore, Optional<I32>:$device_id,
    Optional<I32>:$core_id, Optional<I32>:$subcore_id,
    DefaultValuedAttr<I32Attr, "0">:$priority,
    DefaultValuedAttr<BoolAttr, "false">:$strict_ordering), extra);
  let assemblyFormat = [{
    `source` `(` $source `:` type($source) `)`
    `target` `(` $target `:` type($target) `)`
    (`source_semaphore` `(` $source_semaphore^ `:` type($source_semaphore) `)`)?
    (`target_semaphore` `(` $target_semaphore^ `:` type($target_semaphore) `)`)?
    (`device_id` `(` $device_id^ `)`)? (`core_id` `(` $core_id^ `)`)?
    (`subcore_id` `(` $subcore_id^ `)`)? attr-dict
  }];
}

def TPU_EnqueueDMAOp : TPU_TransferOp<"enqueue_dma", (ins UnitAttr:$padded)> {
  let summary = "Starts a copy, which signals `target_semaphore` when done";
  let description = [{
    A DMA semaphore gains the `tpu.dma_size` of the target. `padded` is Tile's
    own: it says that what follows the target in its last two dimensions is
    padding, which the copy may overwrite to move whole granules.
  }];
  let builders = [OpBuilder<(ins "::mlir::Value":$source,
    "::mlir::Value":$target, "::mlir::Value":$semaphore,
    CArg<"bool", "false">:$padded), [{
      build($_builder, $_state, source, {}, target, semaphore, {}, {}, {}, 0,
            false, padded);
  }]>];
  let hasVerifier = 1;
}

def TPU_WaitDMAOp : TPU_TransferOp<"wait_dma", (ins BoolAttr:$wait_target)> {
  let summary = "Waits for the target's or the source's end of a copy";
}

def TPU_WaitDMA2Op : TPU_Op<"wait_dma2", [AttrSizedOperandSegments]> {
  let summary = "Waits on a semaphore for the `tpu.dma_size` of `dst`";
  let arguments = (ins TPU_Semaphore:$semaphore, AnyMemRef:$src, AnyMemRef:$dst,
    Optional<I32>:$device_id, Optional<I32>:$core_id,
    DefaultValuedAttr<BoolAttr, "false">:$strict_ordering);
  let assemblyFormat = [{
    `semaphore` `(` $semaphore `:` type($semaphore) `)`
    `src` `(` $src `:` type($src) `)` `dst` `(` $dst `:` type($dst) `)`
    (`device_id` `(` $device_id^ `)`)? (`core_id` `(` $core_id^ `)`)? attr-dict
  }];
}

def TPU_DMASizeOp : TPU_Op<"dma_size", [Pure]> {
  let summary = "What a copy to `target` adds to its semaphore (Tile's own)";
  let arguments = (ins AnyMemRef:$target, UnitAttr:$padded);
  let results = (outs I32:$result);
  let assemblyFormat = "$target attr-dict `:` type($target)";
}

//===----------------------------------------------------------------------===//
// Debugging
//===----------------------------------------------------------------------===//

def TPU_WatchOp : TPU_Op<"watch"> {
  let summary = "Has the simulator apply a rule, at no cost (Tile's own)";
  let description = [{
    Each `%` in `rule` stands for the next of `values`, and a pointer for the
    address of its buffer. docs/watches.md describes the rules.
  }];
  let arguments = (ins StrAttr:$rule, StrAttr:$message,
    Variadic<AnyTypeOf<[I1, I32, Index, TPU_Pointer]>>:$values);
  let results = (outs Optional<I32>:$result);
  let assemblyFormat = [{
    $rule `,` $message (`(` $values^ `:` type($values) `)`)? attr-dict
    (`->` type($result)^)?
  }];
  let hasVerifier = 1;
}

def TPU_HostTransferOp : TPU_Op<"host_transfer"> {
  let summary = "Moves a channel's buffer to or from the host (Tile's own)";
  let arguments = (ins I32Attr:$channel, BoolAttr:$to_host);
  let assemblyFormat = "attr-dict";
}

def TPU_LogOp : TPU_Op<"log"> {
  let summary = "Prints scalars after `tag`, or in it at $0, $1 and so on";
  let arguments = (ins Variadic<AnyTypeOf<[AnyInteger, AnyFloat]>>:$inputs,
    StrAttr:$tag, DefaultValuedAttr<BoolAttr, "false">:$formatted);
  let assemblyFormat = [{
    $tag attr-dict (`:` `[` $inputs^ `]` `:` type($inputs))?
  }];
}

def TPU_LogBufferOp : TPU_Op<"log_buffer"> {
  let summary = "Prints `tag` and the contents of a buffer";
  let arguments = (ins AnyStaticShapeMemRef:$input, DenseI64ArrayAttr:$shape,
    StrAttr:$tag);
  let assemblyFormat = "$tag attr-dict `:` $input `:` type($input)";
}

def TPU_TraceStartOp : TPU_Op<"trace_start"> {
  let summary = "Opens a named scope";
  let arguments = (ins StrAttr:$message, I32Attr:$level);
}

def TPU_TraceStopOp : TPU_Op<"trace_stop"> {
  let summary = "Closes the innermost named scope";
}

def TPU_TraceValueOp : TPU_Op<"trace_value"> {
  let summary = "Offers a labelled value to a profiler";
  let arguments = (ins AnyTypeOf<[I32, F32]>:$value, StrAttr:$label);
  let assemblyFormat = "$value `,` $label attr-dict `:` type($value)";
}

def TPU_DelayOp : TPU_Op<"delay"> {
  let summary = "Idles for a number of nanoseconds";
  let arguments = (ins I32:$nanos);
  let assemblyFormat = "$nanos attr-dict";
}

def TPU_RequestPStateOp : TPU_Op<"request_p_state"> {
  let summary = "Asks for another clock rate, which the core may ignore";
  let arguments = (ins I32Attr:$p_state);
  let assemblyFormat = "$p_state attr-dict";
}

#endif // TILE_DIALECT_TPU_TPUOPS_TD
