; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v6e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v6e -mattr=-valu-i16 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Packed 16-bit add and subtract.

declare <1024 x i32> @llvm.tile.add.i16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.sub.i16(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @add_i16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry add_i16(
; NATIVE-NEXT:   { vadd.i16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry add_i16(
; EMULATED-NEXT:   { vadd v2, v0, v1
; EMULATED-NEXT:     vshr v3, v0, 16
; EMULATED-NEXT:     vshr v4, v1, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vand v5, v2, 65535
; EMULATED-NEXT:     vadd v6, v3, v4
; EMULATED-NEXT:   { vshl v7, v6, 16
; EMULATED-NEXT:   { vor v0, v5, v7
  %r = call <1024 x i32> @llvm.tile.add.i16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @sub_i16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry sub_i16(
; NATIVE-NEXT:   { vsub.i16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry sub_i16(
; EMULATED-NEXT:   { vsub v2, v0, v1
; EMULATED-NEXT:     vshr v3, v0, 16
; EMULATED-NEXT:     vshr v4, v1, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vand v5, v2, 65535
; EMULATED-NEXT:     vsub v6, v3, v4
; EMULATED-NEXT:   { vshl v7, v6, 16
; EMULATED-NEXT:   { vor v0, v5, v7
  %r = call <1024 x i32> @llvm.tile.sub.i16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
