; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v2 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,EARLY,V2 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,EARLY,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; Vector arithmetic. A splat is a scalar or immediate operand.
; On v4, one slot multiplies floats and the other adds them.

declare <1024 x float> @llvm.tile.splat.f32(float)
declare i32 @llvm.tile.extract(<1024 x i32>)
declare <1024 x i32> @llvm.tile.iota()
declare void @llvm.tile.prng.seed(<1024 x i32>)
declare <1024 x i32> @llvm.tile.prng()

define <1024 x i32> @integers(<1024 x i32> %a, <1024 x i32> %b) {
; EARLY-LABEL: .entry integers(
; EARLY-NEXT:   { vsub v2, 5, v0
; EARLY-NEXT:     vshr v3, v1, v0
; EARLY-NEXT:     ret
; EARLY-NEXT:   { vmax v0, v2, v3
; V5-LABEL: .entry integers(
; V5-NEXT:   { vsub v2, 5, v0
; V5-NEXT:     vshr v3, v1, v0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { vmax v0, v2, v3
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %s = sub <1024 x i32> splat (i32 5), %a
  %x = lshr <1024 x i32> %b, %a
  %r = call <1024 x i32> @llvm.smax.v1024i32(<1024 x i32> %s, <1024 x i32> %x)
  ret <1024 x i32> %r
}

define <1024 x float> @four_multiplies(<1024 x float> %a, <1024 x float> %b, <1024 x float> %c, <1024 x float> %d) {
; V2-LABEL: .entry four_multiplies(
; V2-NEXT:   { vmul.f32 v4, v0, v0
; V2-NEXT:     vmul.f32 v5, v1, v1
; V2-NEXT:   { vmul.f32 v6, v2, v2
; V2-NEXT:     vmul.f32 v7, v3, v3
; V2-NEXT:   { vadd.f32 v8, v4, v5
; V2-NEXT:   { vadd.f32 v9, v6, v7
; V2-NEXT:     ret
; V2-NEXT:   { vsub.f32 v0, v8, v9
; V4-LABEL: .entry four_multiplies(
; V4-NEXT:   { vmul.f32 v4, v0, v0
; V4-NEXT:   { vmul.f32 v5, v1, v1
; V4-NEXT:   { vmul.f32 v6, v2, v2
; V4-NEXT:   { vmul.f32 v7, v3, v3
; V4-NEXT:     vadd.f32 v8, v4, v5
; V4-NEXT:   { vadd.f32 v9, v6, v7
; V4-NEXT:     ret
; V4-NEXT:   { vsub.f32 v0, v8, v9
; V5-LABEL: .entry four_multiplies(
; V5-NEXT:   { vmul.f32 v4, v0, v0
; V5-NEXT:     vmul.f32 v5, v1, v1
; V5-NEXT:     vmul.f32 v6, v2, v2
; V5-NEXT:     vmul.f32 v7, v3, v3
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { vadd.f32 v8, v4, v5
; V5-NEXT:     vadd.f32 v9, v6, v7
; V5-NEXT:   { nop }
; V5-NEXT:   { vsub.f32 v0, v8, v9
  %w = fmul <1024 x float> %a, %a
  %x = fmul <1024 x float> %b, %b
  %y = fmul <1024 x float> %c, %c
  %z = fmul <1024 x float> %d, %d
  %s = fadd <1024 x float> %w, %x
  %t = fadd <1024 x float> %y, %z
  %r = fsub <1024 x float> %s, %t
  ret <1024 x float> %r
}

define <1024 x float> @scalar_operand(<1024 x float> %a, float %x) {
; EARLY-LABEL: .entry scalar_operand(
; EARLY-NEXT:   { vadd.f32 v0, v0, s0
; EARLY-NEXT:     ret
; EARLY-NEXT:   { nop }
; V5-LABEL: .entry scalar_operand(
; V5-NEXT:   { vadd.f32 v0, v0, s0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %s = call <1024 x float> @llvm.tile.splat.f32(float %x)
  %r = fadd <1024 x float> %a, %s
  ret <1024 x float> %r
}

define <1024 x i32> @convert(<1024 x float> %a) {
; EARLY-LABEL: .entry convert(
; EARLY-NEXT:   { vfloor.f32 v1, v0
; EARLY-NEXT:     ret
; EARLY-NEXT:   { vcvt.s32.f32 v0, v1
; V5-LABEL: .entry convert(
; V5-NEXT:   { vfloor.f32 v1, v0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { vcvt.s32.f32 v0, v1
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %f = call <1024 x float> @llvm.floor.v1024f32(<1024 x float> %a)
  %r = fptosi <1024 x float> %f to <1024 x i32>
  ret <1024 x i32> %r
}

define i32 @first_word(<1024 x i32> %a) {
; EARLY-LABEL: .entry first_word(
; EARLY-NEXT:   { vextract s0, v0
; EARLY-NEXT:     ret
; EARLY-NEXT:   { nop }
; V5-LABEL: .entry first_word(
; V5-NEXT:   { vextract s0, v0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %r = call i32 @llvm.tile.extract(<1024 x i32> %a)
  ret i32 %r
}

define <1024 x i32> @random() {
; EARLY-LABEL: .entry random(
; EARLY-NEXT:   { viota v0
; EARLY-NEXT:   { vprng.seed v0
; EARLY-NEXT:     ret
; EARLY-NEXT:   { vprng v0
; V5-LABEL: .entry random(
; V5-NEXT:   { viota v0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { vprng.seed v0
; V5-NEXT:   { nop }
; V5-NEXT:   { vprng v0
  %i = call <1024 x i32> @llvm.tile.iota()
  call void @llvm.tile.prng.seed(<1024 x i32> %i)
  %r = call <1024 x i32> @llvm.tile.prng()
  ret <1024 x i32> %r
}
