; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v2 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V2 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; Value forms become pushes and pops that overlap, on as many units as there are.

declare <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.eup.tanh.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.xlu.add.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.xlu.max.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.xlu.min.f32(<1024 x float>)
declare void @llvm.tile.xlu.transpose(i32, <1024 x i32>)
declare void @llvm.tile.xlu.transpose.end(i32, <1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.xlu.pop(i32)
declare <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32>, i32)

define <1024 x float> @transcendental(<1024 x float> %a, <1024 x float> %b) {
; V2-LABEL: .entry transcendental(
; V2-NEXT:   { eup.exp2.f32 v0
; V2-NEXT:   { eup.tanh.f32 v1
; V2-NEXT:   { eup.pop v1
; V2-NEXT:   { eup.rcp.f32 v1
; V2-NEXT:     eup.pop v2
; V2-NEXT:   { eup.pop v3
; V2-NEXT:     ret
; V2-NEXT:   { vadd.f32 v0, v3, v2
; V4-LABEL: .entry transcendental(
; V4-NEXT:   { eup.exp2.f32 v0
; V4-NEXT:   { eup.tanh.f32 v1
; V4-NEXT:   { eup.pop v1
; V4-NEXT:   { eup.rcp.f32 v1
; V4-NEXT:   { eup.pop v2
; V4-NEXT:   { eup.pop v3
; V4-NEXT:     ret
; V4-NEXT:   { vadd.f32 v0, v3, v2
; V5-LABEL: .entry transcendental(
; V5-NEXT:   { eup.exp2.f32 v0
; V5-NEXT:   { eup.tanh.f32 v1
; V5-NEXT:     ret
; V5-NEXT:   { eup.pop v1
; V5-NEXT:   { eup.rcp.f32 v1
; V5-NEXT:     eup.pop v2
; V5-NEXT:   { eup.pop v3
; V5-NEXT:   { vadd.f32 v0, v3, v2
  %x = call <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float> %a)
  %y = call <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float> %x)
  %z = call <1024 x float> @llvm.tile.eup.tanh.f32(<1024 x float> %b)
  %r = fadd <1024 x float> %y, %z
  ret <1024 x float> %r
}

define <1024 x float> @reductions(<1024 x float> %a, <1024 x float> %b, <1024 x float> %c) {
; V2-LABEL: .entry reductions(
; V2-NEXT:   { xlu.add.f32 u0, v0
; V2-NEXT:   { xlu.max.f32 u0, v1
; V2-NEXT:   { xlu.min.f32 u0, v2
; V2-NEXT:   { xlu.pop v1, u0
; V2-NEXT:   { xlu.pop v2, u0
; V2-NEXT:   { vadd.f32 v3, v1, v2
; V2-NEXT:   { xlu.pop v4, u0
; V2-NEXT:     ret
; V2-NEXT:   { vadd.f32 v0, v3, v4
; V4-LABEL: .entry reductions(
; V4-NEXT:   { xlu.add.f32 u0, v0
; V4-NEXT:     xlu.max.f32 u1, v1
; V4-NEXT:   { xlu.min.f32 u0, v2
; V4-NEXT:   { xlu.pop v1, u0
; V4-NEXT:     xlu.pop v2, u1
; V4-NEXT:   { vadd.f32 v3, v1, v2
; V4-NEXT:   { xlu.pop v4, u0
; V4-NEXT:     ret
; V4-NEXT:   { vadd.f32 v0, v3, v4
; V5-LABEL: .entry reductions(
; V5-NEXT:   { xlu.add.f32 u0, v0
; V5-NEXT:     xlu.max.f32 u1, v1
; V5-NEXT:     ret
; V5-NEXT:   { xlu.min.f32 u2, v2
; V5-NEXT:   { xlu.pop v1, u0
; V5-NEXT:     xlu.pop v2, u1
; V5-NEXT:   { xlu.pop v3, u2
; V5-NEXT:     vadd.f32 v4, v1, v2
; V5-NEXT:   { vadd.f32 v0, v4, v3
  %x = call <1024 x float> @llvm.tile.xlu.add.f32(<1024 x float> %a)
  %y = call <1024 x float> @llvm.tile.xlu.max.f32(<1024 x float> %b)
  %z = call <1024 x float> @llvm.tile.xlu.min.f32(<1024 x float> %c)
  %s = fadd <1024 x float> %x, %y
  %r = fadd <1024 x float> %s, %z
  ret <1024 x float> %r
}

define <1024 x i32> @transpose(<1024 x i32> %a, <1024 x i32> %b) {
; V2-LABEL: .entry transpose(
; V2-NEXT:   { xlu.transpose u0, v0
; V2-NEXT:   { xlu.transpose.end u0, v1, 1
; V2-NEXT:   { xlu.pop v1, u0
; V2-NEXT:   { xlu.rotate u0, v1, 5
; V2-NEXT:     ret
; V2-NEXT:   { xlu.pop v0, u0
; V4-LABEL: .entry transpose(
; V4-NEXT:   { xlu.transpose u0, v0
; V4-NEXT:   { xlu.transpose.end u0, v1, 1
; V4-NEXT:   { xlu.pop v1, u0
; V4-NEXT:   { xlu.rotate u0, v1, 5
; V4-NEXT:     ret
; V4-NEXT:   { xlu.pop v0, u0
; V5-LABEL: .entry transpose(
; V5-NEXT:   { xlu.transpose u0, v0
; V5-NEXT:     ret
; V5-NEXT:   { xlu.transpose.end u0, v1, 1
; V5-NEXT:   { xlu.pop v1, u0
; V5-NEXT:   { xlu.rotate u0, v1, 5
; V5-NEXT:   { xlu.pop v0, u0
  call void @llvm.tile.xlu.transpose(i32 0, <1024 x i32> %a)
  call void @llvm.tile.xlu.transpose.end(i32 0, <1024 x i32> %b, i32 1)
  %x = call <1024 x i32> @llvm.tile.xlu.pop(i32 0)
  %r = call <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32> %x, i32 5)
  ret <1024 x i32> %r
}
