; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-rotate-strided -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Lane rotation whose distance grows with the sublane.

declare <1024 x i32> @llvm.tile.xlu.rotate.strided(<1024 x i32>, i32, i32)

define <1024 x i32> @xlu_rotate_strided(<1024 x i32> %a, i32 %b, i32 %c) {
; NATIVE-LABEL: .entry xlu_rotate_strided(
; NATIVE-NEXT:   { xlu.rotate.strided u0, v0, s0, s1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { xlu.pop v0, u0
; EMULATED-LABEL: .entry xlu_rotate_strided(
; EMULATED-NEXT:   { xlu.rotate u0, v0, s0
; EMULATED-NEXT:     sadd s2, s0, s1
; EMULATED-NEXT:     sshl s3, s1, 1
; EMULATED-NEXT:     mrect m0, 1, 2, 0, 128
; EMULATED-NEXT:   { xlu.rotate u1, v0, s2
; EMULATED-NEXT:     sadd s4, s0, s3
; EMULATED-NEXT:     smul s5, s1, 3
; EMULATED-NEXT:     mrect m1, 2, 3, 0, 128
; EMULATED-NEXT:   { xlu.rotate u2, v0, s4
; EMULATED-NEXT:     sadd s6, s0, s5
; EMULATED-NEXT:     sshl s7, s1, 2
; EMULATED-NEXT:     mrect m2, 3, 4, 0, 128
; EMULATED-NEXT:   { sadd s8, s0, s7
; EMULATED-NEXT:     smul s9, s1, 5
; EMULATED-NEXT:     mrect m3, 4, 5, 0, 128
; EMULATED-NEXT:   { sadd s10, s0, s9
; EMULATED-NEXT:     smul s11, s1, 6
; EMULATED-NEXT:     mrect m4, 5, 6, 0, 128
; EMULATED-NEXT:   { sadd s12, s0, s11
; EMULATED-NEXT:     smul s13, s1, 7
; EMULATED-NEXT:     mrect m5, 6, 7, 0, 128
; EMULATED-NEXT:   { sadd s14, s0, s13
; EMULATED-NEXT:     mrect m6, 7, 8, 0, 128
; EMULATED-NEXT:   { xlu.rotate u0, v0, s6
; EMULATED-NEXT:   { xlu.rotate u1, v0, s8
; EMULATED-NEXT:   { xlu.rotate u2, v0, s10
; EMULATED-NEXT:   { xlu.rotate u0, v0, s12
; EMULATED-NEXT:   { xlu.rotate u1, v0, s14
; EMULATED-NEXT:   { xlu.pop v1, u0
; EMULATED-NEXT:   { xlu.pop v2, u1
; EMULATED-NEXT:   { vsel v3, m0, v2, v1
; EMULATED-NEXT:     xlu.pop v4, u2
; EMULATED-NEXT:   { vsel v5, m1, v4, v3
; EMULATED-NEXT:   { xlu.pop v6, u0
; EMULATED-NEXT:   { vsel v7, m2, v6, v5
; EMULATED-NEXT:     xlu.pop v8, u1
; EMULATED-NEXT:   { vsel v9, m3, v8, v7
; EMULATED-NEXT:     xlu.pop v10, u2
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vsel v11, m4, v10, v9
; EMULATED-NEXT:   { xlu.pop v12, u0
; EMULATED-NEXT:   { vsel v13, m5, v12, v11
; EMULATED-NEXT:     xlu.pop v14, u1
; EMULATED-NEXT:   { vsel v0, m6, v14, v13
  %r = call <1024 x i32> @llvm.tile.xlu.rotate.strided(<1024 x i32> %a, i32 %b, i32 %c)
  ret <1024 x i32> %r
}
