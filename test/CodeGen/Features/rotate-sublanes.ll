; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-rotate-sublanes -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Sublane rotation by any distance.

declare <1024 x i32> @llvm.tile.rotate.sublanes(<1024 x i32>, i32)

define <1024 x i32> @rotate_sublanes(<1024 x i32> %a, i32 %b) {
; NATIVE-LABEL: .entry rotate_sublanes(
; NATIVE-NEXT:   { vrot v0, v0, s0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry rotate_sublanes(
; EMULATED-NEXT:   { sand s1, s0, 1
; EMULATED-NEXT:     vrot1 v1, v0
; EMULATED-NEXT:     sshr s2, s0, 1
; EMULATED-NEXT:   { scmp.ne p0, s1, 0
; EMULATED-NEXT:     sand s3, s2, 1
; EMULATED-NEXT:   { scmp.ne p1, s3, 0
; EMULATED-NEXT:     sshr s4, s0, 2
; EMULATED-NEXT:   { ssel s5, p0, 8, 0
; EMULATED-NEXT:     sand s6, s4, 1
; EMULATED-NEXT:   { mrect m0, 0, s5, 0, 128
; EMULATED-NEXT:     ssel s7, p1, 8, 0
; EMULATED-NEXT:     scmp.ne p2, s6, 0
; EMULATED-NEXT:   { vsel v2, m0, v1, v0
; EMULATED-NEXT:     mrect m1, 0, s7, 0, 128
; EMULATED-NEXT:   { vrot1 v3, v2
; EMULATED-NEXT:     ssel s8, p2, 8, 0
; EMULATED-NEXT:   { mrect m2, 0, s8, 0, 128
; EMULATED-NEXT:   { vrot1 v4, v3
; EMULATED-NEXT:   { vsel v5, m1, v4, v2
; EMULATED-NEXT:   { vrot1 v6, v5
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vrot1 v7, v6
; EMULATED-NEXT:   { vrot1 v8, v7
; EMULATED-NEXT:   { vrot1 v9, v8
; EMULATED-NEXT:   { vsel v0, m2, v9, v5
  %r = call <1024 x i32> @llvm.tile.rotate.sublanes(<1024 x i32> %a, i32 %b)
  ret <1024 x i32> %r
}
