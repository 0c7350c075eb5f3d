; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v6e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v6e -mattr=-combine-halves -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Joining halves of two registers.

declare <1024 x i32> @llvm.tile.combine.hi(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.combine.lo(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @combine_hi(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry combine_hi(
; NATIVE-NEXT:   { vcombine.hi v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry combine_hi(
; EMULATED-NEXT:   { vrot v2, v0, 4
; EMULATED-NEXT:     mrect m0, 0, 4, 0, 128
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsel v0, m0, v2, v1
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.combine.hi(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @combine_lo(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry combine_lo(
; NATIVE-NEXT:   { vcombine.lo v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry combine_lo(
; EMULATED-NEXT:   { vrot v1, v1, 4
; EMULATED-NEXT:     mrect m0, 0, 4, 0, 128
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsel v0, m0, v0, v1
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.combine.lo(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
