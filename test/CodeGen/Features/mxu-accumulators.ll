; RUN: split-file %s %t
; RUN: llc-tile -mcpu=tpu-v6e %t/queue.ll -o - | FileCheck %s --check-prefix=QUEUE
; RUN: llc-tile -mcpu=tpu-7x -mattr=+mxu-accumulators %t/accumulators.ll -o - | FileCheck %s --check-prefix=ADD
; RUN: not llc-tile -mcpu=tpu-7x -mattr=-mxu-accumulators %t/accumulators.ll -o - 2>&1 | FileCheck %s --check-prefix=MISSING

; Matrix results go to accumulators instead of a queue. Only kernels can do without, by using other instructions.
; MISSING: error: {{.*}} needs the feature {{.?}}mxu-accumulators

;--- queue.ll
declare void @llvm.tile.mxu.latch(i32)
declare void @llvm.tile.mxu.push.f32(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.f32(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.f32(i32, <1024 x i32>)

define void @stage_f32(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_f32(
; QUEUE: mxu.weights.f32 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.f32 u0
  call void @llvm.tile.mxu.weights.f32(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.f32(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @mxu_push_f32(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_f32(
; QUEUE: mxu.push.f32 u0
  call void @llvm.tile.mxu.push.f32(i32 0, <1024 x i32> %a)
  ret void
}

;--- accumulators.ll
declare void @llvm.tile.mxu.add.f32(i32, <1024 x i32>, i32)

define void @mxu_add_f32(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_f32(
; ADD: mxu.add.f32 u0
  call void @llvm.tile.mxu.add.f32(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}
