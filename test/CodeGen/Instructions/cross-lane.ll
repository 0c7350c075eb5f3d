; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; A value form becomes a push and a pop.

declare <1024 x float> @llvm.tile.xlu.add.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.xlu.max.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.xlu.min.f32(<1024 x float>)
declare <1024 x i32> @llvm.tile.xlu.argmax.f32(<1024 x float>)
declare <1024 x i32> @llvm.tile.xlu.argmin.f32(<1024 x float>)
declare <1024 x i32> @llvm.tile.xlu.broadcast(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.xlu.pop(i32)
declare <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32>, i32)
declare void @llvm.tile.xlu.transpose(i32, <1024 x i32>)
declare void @llvm.tile.xlu.transpose.end(i32, <1024 x i32>, i32)

define <1024 x float> @xlu_add_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry xlu_add_f32(
; CHECK: xlu.add.f32 u0, v0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x float> @llvm.tile.xlu.add.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x i32> @xlu_argmax_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry xlu_argmax_f32(
; CHECK: xlu.argmax.f32 u0, v0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x i32> @llvm.tile.xlu.argmax.f32(<1024 x float> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @xlu_argmin_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry xlu_argmin_f32(
; CHECK: xlu.argmin.f32 u0, v0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x i32> @llvm.tile.xlu.argmin.f32(<1024 x float> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @xlu_broadcast(<1024 x i32> %a, i32 %b) {
; CHECK-LABEL: .entry xlu_broadcast(
; CHECK: xlu.broadcast u0, v0, s0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x i32> @llvm.tile.xlu.broadcast(<1024 x i32> %a, i32 %b)
  ret <1024 x i32> %r
}

define <1024 x float> @xlu_max_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry xlu_max_f32(
; CHECK: xlu.max.f32 u0, v0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x float> @llvm.tile.xlu.max.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @xlu_min_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry xlu_min_f32(
; CHECK: xlu.min.f32 u0, v0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x float> @llvm.tile.xlu.min.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x i32> @xlu_rotate(<1024 x i32> %a, i32 %b) {
; CHECK-LABEL: .entry xlu_rotate(
; CHECK: xlu.rotate u0, v0, s0
; CHECK: xlu.pop v0, u0
  %r = call <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32> %a, i32 %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @transpose(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry transpose(
; CHECK: xlu.transpose u0, v0
; CHECK: xlu.transpose.end u0, v1, 1
; CHECK: xlu.pop v0, u0
  call void @llvm.tile.xlu.transpose(i32 0, <1024 x i32> %a)
  call void @llvm.tile.xlu.transpose.end(i32 0, <1024 x i32> %b, i32 1)
  %r = call <1024 x i32> @llvm.tile.xlu.pop(i32 0)
  ret <1024 x i32> %r
}
