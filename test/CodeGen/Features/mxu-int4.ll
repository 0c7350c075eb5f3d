; RUN: split-file %s %t
; RUN: llc-tile -mcpu=tpu-v6e -mattr=+mxu-int4 %t/queue.ll -o - | FileCheck %s --check-prefix=QUEUE
; RUN: llc-tile -mcpu=tpu-7x -mattr=+mxu-int4 %t/accumulators.ll -o - | FileCheck %s --check-prefix=ADD
; RUN: not llc-tile -mcpu=tpu-7x -mattr=-mxu-int4 %t/accumulators.ll -o - 2>&1 | FileCheck %s --check-prefix=MISSING

; 4-bit integer matrix operands. Only kernels can do without, by using other instructions.
; MISSING: error: {{.*}} needs the feature {{.?}}mxu-int4

;--- queue.ll
declare void @llvm.tile.mxu.latch(i32)
declare void @llvm.tile.mxu.push.s4(i32, <1024 x i32>)
declare void @llvm.tile.mxu.push.u4(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.s4(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.s4(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.u4(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.u4(i32, <1024 x i32>)

define void @stage_s4(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_s4(
; QUEUE: mxu.weights.s4 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.s4 u0
  call void @llvm.tile.mxu.weights.s4(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.s4(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @stage_u4(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_u4(
; QUEUE: mxu.weights.u4 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.u4 u0
  call void @llvm.tile.mxu.weights.u4(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.u4(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @mxu_push_s4(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_s4(
; QUEUE: mxu.push.s4 u0
  call void @llvm.tile.mxu.push.s4(i32 0, <1024 x i32> %a)
  ret void
}

define void @mxu_push_u4(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_u4(
; QUEUE: mxu.push.u4 u0
  call void @llvm.tile.mxu.push.u4(i32 0, <1024 x i32> %a)
  ret void
}

;--- accumulators.ll
declare void @llvm.tile.mxu.add.s4(i32, <1024 x i32>, i32)
declare void @llvm.tile.mxu.add.u4(i32, <1024 x i32>, i32)

define void @mxu_add_s4(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_s4(
; ADD: mxu.add.s4 u0
  call void @llvm.tile.mxu.add.s4(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}

define void @mxu_add_u4(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_u4(
; ADD: mxu.add.u4 u0
  call void @llvm.tile.mxu.add.u4(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}
