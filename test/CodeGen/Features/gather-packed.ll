; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v6e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v6e -mattr=-gather-packed -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Gather of 16- and 8-bit elements.

declare <1024 x i32> @llvm.tile.gather.sublanes.b16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.gather.sublanes.b8(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.xlu.gather.b16(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @gather_sublanes_b16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry gather_sublanes_b16(
; NATIVE-NEXT:   { vgather.b16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry gather_sublanes_b16(
; EMULATED-NEXT:   { vshr v2, v1, 1
; EMULATED-NEXT:     vand v3, v1, 1
; EMULATED-NEXT:     vshr v4, v1, 16
; EMULATED-NEXT:     vshr v5, v1, 17
; EMULATED-NEXT:   { vgather v6, v0, v2
; EMULATED-NEXT:     vshl v7, v3, 4
; EMULATED-NEXT:     vgather v8, v0, v5
; EMULATED-NEXT:     vand v9, v4, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshr v10, v6, v7
; EMULATED-NEXT:     vshl v11, v9, 4
; EMULATED-NEXT:   { vand v12, v10, 65535
; EMULATED-NEXT:     vshr v13, v8, v11
; EMULATED-NEXT:   { vshl v14, v13, 16
; EMULATED-NEXT:   { vor v0, v12, v14
  %r = call <1024 x i32> @llvm.tile.gather.sublanes.b16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @gather_sublanes_b8(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry gather_sublanes_b8(
; NATIVE-NEXT:   { vgather.b8 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry gather_sublanes_b8(
; EMULATED-NEXT:   { vshr v2, v1, 2
; EMULATED-NEXT:     vand v3, v1, 3
; EMULATED-NEXT:     vshr v4, v1, 8
; EMULATED-NEXT:     vshr v5, v1, 10
; EMULATED-NEXT:   { vshr v6, v1, 16
; EMULATED-NEXT:     vshr v7, v1, 18
; EMULATED-NEXT:     vshr v8, v1, 24
; EMULATED-NEXT:     vshr v9, v1, 26
; EMULATED-NEXT:   { vgather v10, v0, v2
; EMULATED-NEXT:     vshl v11, v3, 3
; EMULATED-NEXT:     vgather v12, v0, v5
; EMULATED-NEXT:     vand v13, v4, 3
; EMULATED-NEXT:   { vgather v14, v0, v7
; EMULATED-NEXT:     vand v15, v6, 3
; EMULATED-NEXT:     vgather v16, v0, v9
; EMULATED-NEXT:     vand v17, v8, 3
; EMULATED-NEXT:   { vshr v18, v10, v11
; EMULATED-NEXT:     vshl v19, v13, 3
; EMULATED-NEXT:   { vshl v20, v15, 3
; EMULATED-NEXT:     vshl v21, v17, 3
; EMULATED-NEXT:   { vand v22, v18, 255
; EMULATED-NEXT:     vshr v23, v12, v19
; EMULATED-NEXT:   { vshr v24, v14, v20
; EMULATED-NEXT:     vshr v25, v16, v21
; EMULATED-NEXT:   { vand v26, v23, 255
; EMULATED-NEXT:   { vand v27, v24, 255
; EMULATED-NEXT:     vshl v28, v25, 24
; EMULATED-NEXT:   { vshl v29, v26, 8
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v30, v27, 16
; EMULATED-NEXT:   { vor v31, v22, v29
; EMULATED-NEXT:   { vor v32, v31, v30
; EMULATED-NEXT:   { vor v0, v32, v28
  %r = call <1024 x i32> @llvm.tile.gather.sublanes.b8(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @xlu_gather_b16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry xlu_gather_b16(
; NATIVE-NEXT:   { xlu.gather.b16 u0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { xlu.pop v0, u0
; EMULATED-LABEL: .entry xlu_gather_b16(
; EMULATED-NEXT:   { xlu.gather u0, v0, v1
; EMULATED-NEXT:     vshr v1, v1, 16
; EMULATED-NEXT:   { xlu.gather u1, v0, v1
; EMULATED-NEXT:   { xlu.pop v2, u0
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vand v3, v2, 65535
; EMULATED-NEXT:   { xlu.pop v4, u1
; EMULATED-NEXT:   { vand v5, v4, -65536
; EMULATED-NEXT:   { vor v0, v3, v5
  %r = call <1024 x i32> @llvm.tile.xlu.gather.b16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
