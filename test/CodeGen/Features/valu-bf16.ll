; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v6e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v6e -mattr=-valu-bf16 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Packed bf16 arithmetic and reductions.

declare <1024 x i32> @llvm.tile.add.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.eup.exp2.bf16(<1024 x i32>)
declare <1024 x i32> @llvm.tile.eup.log2.bf16(<1024 x i32>)
declare <1024 x i32> @llvm.tile.eup.tanh.bf16(<1024 x i32>)
declare <1024 x i32> @llvm.tile.max.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.min.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.mul.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.sub.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.xlu.add.bf16(<1024 x i32>)
declare <1024 x i32> @llvm.tile.xlu.max.bf16(<1024 x i32>)
declare <1024 x i32> @llvm.tile.xlu.min.bf16(<1024 x i32>)

define <1024 x i32> @add_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry add_bf16(
; NATIVE-NEXT:   { vadd.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry add_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vadd.f32 v6, v2, v3
; EMULATED-NEXT:     vadd.f32 v7, v4, v5
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.i.bf16 v0, v6, v7
  %r = call <1024 x i32> @llvm.tile.add.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @eup_exp2_bf16(<1024 x i32> %a) {
; NATIVE-LABEL: .entry eup_exp2_bf16(
; NATIVE-NEXT:   { eup.exp2.bf16 v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { eup.pop v0
; EMULATED-LABEL: .entry eup_exp2_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v1, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v2, v0, 1
; EMULATED-NEXT:   { eup.exp2.f32 v1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { eup.exp2.f32 v2
; EMULATED-NEXT:   { eup.pop v3
; EMULATED-NEXT:   { eup.pop v4
; EMULATED-NEXT:   { vpack.i.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.eup.exp2.bf16(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @eup_log2_bf16(<1024 x i32> %a) {
; NATIVE-LABEL: .entry eup_log2_bf16(
; NATIVE-NEXT:   { eup.log2.bf16 v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { eup.pop v0
; EMULATED-LABEL: .entry eup_log2_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v1, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v2, v0, 1
; EMULATED-NEXT:   { eup.log2.f32 v1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { eup.log2.f32 v2
; EMULATED-NEXT:   { eup.pop v3
; EMULATED-NEXT:   { eup.pop v4
; EMULATED-NEXT:   { vpack.i.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.eup.log2.bf16(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @eup_tanh_bf16(<1024 x i32> %a) {
; NATIVE-LABEL: .entry eup_tanh_bf16(
; NATIVE-NEXT:   { eup.tanh.bf16 v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { eup.pop v0
; EMULATED-LABEL: .entry eup_tanh_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v1, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v2, v0, 1
; EMULATED-NEXT:   { eup.tanh.f32 v1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { eup.tanh.f32 v2
; EMULATED-NEXT:   { eup.pop v3
; EMULATED-NEXT:   { eup.pop v4
; EMULATED-NEXT:   { vpack.i.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.eup.tanh.bf16(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @max_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry max_bf16(
; NATIVE-NEXT:   { vmax.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry max_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vmax.f32 v6, v2, v3
; EMULATED-NEXT:     vmax.f32 v7, v4, v5
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.i.bf16 v0, v6, v7
  %r = call <1024 x i32> @llvm.tile.max.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @min_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry min_bf16(
; NATIVE-NEXT:   { vmin.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry min_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vmin.f32 v6, v2, v3
; EMULATED-NEXT:     vmin.f32 v7, v4, v5
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.i.bf16 v0, v6, v7
  %r = call <1024 x i32> @llvm.tile.min.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @mul_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry mul_bf16(
; NATIVE-NEXT:   { vmul.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry mul_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vmul.f32 v6, v2, v3
; EMULATED-NEXT:     vmul.f32 v7, v4, v5
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.i.bf16 v0, v6, v7
  %r = call <1024 x i32> @llvm.tile.mul.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @sub_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry sub_bf16(
; NATIVE-NEXT:   { vsub.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry sub_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsub.f32 v6, v2, v3
; EMULATED-NEXT:     vsub.f32 v7, v4, v5
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.i.bf16 v0, v6, v7
  %r = call <1024 x i32> @llvm.tile.sub.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @xlu_add_bf16(<1024 x i32> %a) {
; NATIVE-LABEL: .entry xlu_add_bf16(
; NATIVE-NEXT:   { xlu.add.bf16 u0, v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { xlu.pop v0, u0
; EMULATED-LABEL: .entry xlu_add_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v1, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v2, v0, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { xlu.add.f32 u0, v1
; EMULATED-NEXT:     xlu.add.f32 u1, v2
; EMULATED-NEXT:   { xlu.pop v3, u0
; EMULATED-NEXT:     xlu.pop v4, u1
; EMULATED-NEXT:   { vpack.i.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.xlu.add.bf16(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @xlu_max_bf16(<1024 x i32> %a) {
; NATIVE-LABEL: .entry xlu_max_bf16(
; NATIVE-NEXT:   { xlu.max.bf16 u0, v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { xlu.pop v0, u0
; EMULATED-LABEL: .entry xlu_max_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v1, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v2, v0, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { xlu.max.f32 u0, v1
; EMULATED-NEXT:     xlu.max.f32 u1, v2
; EMULATED-NEXT:   { xlu.pop v3, u0
; EMULATED-NEXT:     xlu.pop v4, u1
; EMULATED-NEXT:   { vpack.i.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.xlu.max.bf16(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @xlu_min_bf16(<1024 x i32> %a) {
; NATIVE-LABEL: .entry xlu_min_bf16(
; NATIVE-NEXT:   { xlu.min.bf16 u0, v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { xlu.pop v0, u0
; EMULATED-LABEL: .entry xlu_min_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v1, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v2, v0, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { xlu.min.f32 u0, v1
; EMULATED-NEXT:     xlu.min.f32 u1, v2
; EMULATED-NEXT:   { xlu.pop v3, u0
; EMULATED-NEXT:     xlu.pop v4, u1
; EMULATED-NEXT:   { vpack.i.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.xlu.min.bf16(<1024 x i32> %a)
  ret <1024 x i32> %r
}
