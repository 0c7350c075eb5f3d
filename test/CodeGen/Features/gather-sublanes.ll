; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-gather-sublanes -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Gather across the sublanes of a register.

declare <1024 x i32> @llvm.tile.gather.sublanes(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @gather_sublanes(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry gather_sublanes(
; NATIVE-NEXT:   { vgather v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry gather_sublanes(
; EMULATED-NEXT:   { viota v2
; EMULATED-NEXT:     vrot1 v3, v0
; EMULATED-NEXT:   { vshr v4, v2, 7
; EMULATED-NEXT:     vrot1 v5, v3
; EMULATED-NEXT:   { vsub v6, v4, v1
; EMULATED-NEXT:     vrot1 v7, v5
; EMULATED-NEXT:   { vand v8, v6, 7
; EMULATED-NEXT:     vrot1 v9, v7
; EMULATED-NEXT:   { vcmp.eq m0, v8, 1
; EMULATED-NEXT:     vcmp.eq m1, v8, 2
; EMULATED-NEXT:     vcmp.eq m2, v8, 3
; EMULATED-NEXT:     vcmp.eq m3, v8, 4
; EMULATED-NEXT:   { vsel v10, m0, v3, v0
; EMULATED-NEXT:     vrot1 v11, v9
; EMULATED-NEXT:     vcmp.eq m4, v8, 5
; EMULATED-NEXT:     vcmp.eq m5, v8, 6
; EMULATED-NEXT:   { vsel v12, m1, v5, v10
; EMULATED-NEXT:     vcmp.eq m6, v8, 7
; EMULATED-NEXT:   { vsel v13, m2, v7, v12
; EMULATED-NEXT:     vrot1 v14, v11
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vsel v15, m3, v9, v13
; EMULATED-NEXT:   { vsel v16, m4, v11, v15
; EMULATED-NEXT:     vrot1 v17, v14
; EMULATED-NEXT:   { vsel v18, m5, v14, v16
; EMULATED-NEXT:   { vsel v0, m6, v17, v18
  %r = call <1024 x i32> @llvm.tile.gather.sublanes(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
