; RUN: split-file %s %t
; RUN: llc-tile -mcpu=tpu-v6e -mattr=+mxu-e5m2 %t/queue.ll -o - | FileCheck %s --check-prefix=QUEUE
; RUN: llc-tile -mcpu=tpu-7x -mattr=+mxu-e5m2 %t/accumulators.ll -o - | FileCheck %s --check-prefix=ADD
; RUN: not llc-tile -mcpu=tpu-7x -mattr=-mxu-e5m2 %t/accumulators.ll -o - 2>&1 | FileCheck %s --check-prefix=MISSING

; f8E5M2 matrix operands. Only kernels can do without, by using other instructions.
; MISSING: error: {{.*}} needs the feature {{.?}}mxu-e5m2

;--- queue.ll
declare void @llvm.tile.mxu.latch(i32)
declare void @llvm.tile.mxu.push.e5m2(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.e5m2(i32, <1024 x i32>)
declare void @llvm.tile.mxu.weights.t.e5m2(i32, <1024 x i32>)

define void @stage_e5m2(<1024 x i32> %a) {
; QUEUE-LABEL: .entry stage_e5m2(
; QUEUE: mxu.weights.e5m2 u0
; QUEUE: mxu.latch u0
; QUEUE: mxu.weights.t.e5m2 u0
  call void @llvm.tile.mxu.weights.e5m2(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  call void @llvm.tile.mxu.weights.t.e5m2(i32 0, <1024 x i32> %a)
  call void @llvm.tile.mxu.latch(i32 0)
  ret void
}

define void @mxu_push_e5m2(<1024 x i32> %a) {
; QUEUE-LABEL: .entry mxu_push_e5m2(
; QUEUE: mxu.push.e5m2 u0
  call void @llvm.tile.mxu.push.e5m2(i32 0, <1024 x i32> %a)
  ret void
}

;--- accumulators.ll
declare void @llvm.tile.mxu.add.e5m2(i32, <1024 x i32>, i32)

define void @mxu_add_e5m2(<1024 x i32> %a, i32 %b) {
; ADD-LABEL: .entry mxu_add_e5m2(
; ADD: mxu.add.e5m2 u0
  call void @llvm.tile.mxu.add.e5m2(i32 0, <1024 x i32> %a, i32 %b)
  ret void
}
