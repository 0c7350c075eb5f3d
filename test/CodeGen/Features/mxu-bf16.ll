; RUN: split-file %s %t
; RUN: llc-tile -mcpu=tpu-v6e -mattr=+mxu-bf16 %t/queue.ll -o - | FileCheck %s --check-prefix=QUEUE
; RUN: llc-tile -mcpu=tpu-7x -mattr=+mxu-bf16 %t/accumulators.ll -o - | FileCheck %s --check-prefix=ADD
; RUN: not llc-tile -mcpu=tpu-7x -mattr=-mxu-bf16 %t/accumulators.ll -o - 2>&1 | FileCheck %s --check-prefix=MISSING

; Packed bf16 matrix operands. Only kernels can do without, by using other instructions.
; MISSING: error: {{.*}} needs the feature {{.?}}mxu-bf16

;--- queue.ll
declare void @llvm.tile.mxu.latch(i32)
declare void @llvm.tile.mxu.push.bf16(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.bf16(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.bf16(i32, <1024 x i32>)

define void @stage_bf16(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_bf16(
; QUEUE: mxu.weights.bf16 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.bf16 u0
  call void @llvm.tile.mxu.weights.bf16(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.bf16(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @mxu_push_bf16(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_bf16(
; QUEUE: mxu.push.bf16 u0
  call void @llvm.tile.mxu.push.bf16(i32 0, <1024 x i32> %a)
  ret void
}

;--- accumulators.ll
declare void @llvm.tile.mxu.add.bf16(i32, <1024 x i32>, i32)

define void @mxu_add_bf16(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_bf16(
; ADD: mxu.add.bf16 u0
  call void @llvm.tile.mxu.add.bf16(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}
