; RUN: split-file %s %t
; RUN: llc-tile -mcpu=tpu-v6e -mattr=+mxu-int8 %t/queue.ll -o - | FileCheck %s --check-prefix=QUEUE
; RUN: llc-tile -mcpu=tpu-7x -mattr=+mxu-int8 %t/accumulators.ll -o - | FileCheck %s --check-prefix=ADD
; RUN: not llc-tile -mcpu=tpu-7x -mattr=-mxu-int8 %t/accumulators.ll -o - 2>&1 | FileCheck %s --check-prefix=MISSING

; 8-bit integer matrix operands. Only kernels can do without, by using other instructions.
; MISSING: error: {{.*}} needs the feature {{.?}}mxu-int8

;--- queue.ll
declare void @llvm.tile.mxu.latch(i32)
declare void @llvm.tile.mxu.push.s8(i32, <1024 x i32>)
declare void @llvm.tile.mxu.push.u8(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.s8(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.s8(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.u8(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.u8(i32, <1024 x i32>)

define void @stage_s8(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_s8(
; QUEUE: mxu.weights.s8 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.s8 u0
  call void @llvm.tile.mxu.weights.s8(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.s8(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @stage_u8(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_u8(
; QUEUE: mxu.weights.u8 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.u8 u0
  call void @llvm.tile.mxu.weights.u8(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.u8(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @mxu_push_s8(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_s8(
; QUEUE: mxu.push.s8 u0
  call void @llvm.tile.mxu.push.s8(i32 0, <1024 x i32> %a)
  ret void
}

define void @mxu_push_u8(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_u8(
; QUEUE: mxu.push.u8 u0
  call void @llvm.tile.mxu.push.u8(i32 0, <1024 x i32> %a)
  ret void
}

;--- accumulators.ll
declare void @llvm.tile.mxu.add.s8(i32, <1024 x i32>, i32)
declare void @llvm.tile.mxu.add.u8(i32, <1024 x i32>, i32)

define void @mxu_add_s8(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_s8(
; ADD: mxu.add.s8 u0
  call void @llvm.tile.mxu.add.s8(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}

define void @mxu_add_u8(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_u8(
; ADD: mxu.add.u8 u0
  call void @llvm.tile.mxu.add.u8(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}
