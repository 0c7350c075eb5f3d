; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-stochastic-round -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Stochastic rounding of floats.

declare <1024 x float> @llvm.tile.round.stochastic(<1024 x float>, <1024 x i32>, i32)

define <1024 x float> @round_stochastic(<1024 x float> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry round_stochastic(
; NATIVE-NEXT:   { vround.stochastic v0, v0, v1, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry round_stochastic(
; EMULATED-NEXT:   { vand v1, v1, 1
; EMULATED-NEXT:     vand v2, v0, 0x7fffffff
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vadd v3, v0, v1
; EMULATED-NEXT:     vcmp.olt.f32 m0, v2, 0x7f800000
; EMULATED-NEXT:   { vand v4, v3, -2
; EMULATED-NEXT:   { vsel v0, m0, v4, v0
  %r = call <1024 x float> @llvm.tile.round.stochastic(<1024 x float> %a, <1024 x i32> %b, i32 1)
  ret <1024 x float> %r
}
