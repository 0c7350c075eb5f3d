; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-mask-bytes -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Masks hold a bit for each 8-bit element.

declare <1024 x i32> @llvm.tile.select.b8(<1024 x i32>, <1024 x i32>, <1024 x i32>)
declare void @llvm.tile.store.masked.b8(<1024 x i32>, <1024 x i32>, ptr, i32, i32)

define <1024 x i32> @select_b8(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %c) {
; NATIVE-LABEL: .entry select_b8(
; NATIVE-NEXT:   { vmask.b8 m0, v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, v1, v2
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry select_b8(
; EMULATED-NEXT:   { vand v3, v0, 255
; EMULATED-NEXT:     vxor v4, v1, v2
; EMULATED-NEXT:     vand v5, v0, 65280
; EMULATED-NEXT:     vand v6, v0, 0x00ff0000
; EMULATED-NEXT:   { vand v7, v0, 0xff000000
; EMULATED-NEXT:   { vcmp.ne m0, v3, 0
; EMULATED-NEXT:     vand v8, v4, 255
; EMULATED-NEXT:     vcmp.ne m1, v5, 0
; EMULATED-NEXT:     vand v9, v4, 65280
; EMULATED-NEXT:   { vcmp.ne m2, v6, 0
; EMULATED-NEXT:     vand v10, v4, 0x00ff0000
; EMULATED-NEXT:     vcmp.ne m3, v7, 0
; EMULATED-NEXT:     vand v11, v4, 0xff000000
; EMULATED-NEXT:   { vsel v12, m0, v8, 0
; EMULATED-NEXT:     vsel v13, m1, v9, 0
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vxor v14, v2, v12
; EMULATED-NEXT:     vsel v15, m2, v10, 0
; EMULATED-NEXT:     vsel v16, m3, v11, 0
; EMULATED-NEXT:   { vxor v17, v14, v13
; EMULATED-NEXT:   { vxor v18, v17, v15
; EMULATED-NEXT:   { vxor v0, v18, v16
  %r = call <1024 x i32> @llvm.tile.select.b8(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %c)
  ret <1024 x i32> %r
}

define void @store_masked_b8(<1024 x i32> %a, <1024 x i32> %b, ptr %c) {
; NATIVE-LABEL: .entry store_masked_b8(
; NATIVE-NEXT:   { vmask.b8 m0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vst.masked v0, m0, [s0]
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry store_masked_b8(
; EMULATED-NEXT:   { vld v2, [s0]
; EMULATED-NEXT:     vand v3, v1, 255
; EMULATED-NEXT:     vand v4, v1, 65280
; EMULATED-NEXT:     vand v5, v1, 0x00ff0000
; EMULATED-NEXT:     vand v6, v1, 0xff000000
; EMULATED-NEXT:   { vxor v7, v0, v2
; EMULATED-NEXT:     vcmp.ne m0, v1, 0
; EMULATED-NEXT:   { vcmp.ne m1, v3, 0
; EMULATED-NEXT:     vcmp.ne m2, v4, 0
; EMULATED-NEXT:     vcmp.ne m3, v5, 0
; EMULATED-NEXT:     vcmp.ne m4, v6, 0
; EMULATED-NEXT:   { vand v8, v7, 255
; EMULATED-NEXT:     vand v9, v7, 65280
; EMULATED-NEXT:     vand v10, v7, 0x00ff0000
; EMULATED-NEXT:     vand v11, v7, 0xff000000
; EMULATED-NEXT:   { vsel v12, m1, v8, 0
; EMULATED-NEXT:     vsel v13, m2, v9, 0
; EMULATED-NEXT:     vsel v14, m3, v10, 0
; EMULATED-NEXT:     vsel v15, m4, v11, 0
; EMULATED-NEXT:   { vxor v16, v2, v12
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vxor v17, v16, v13
; EMULATED-NEXT:   { vxor v18, v17, v14
; EMULATED-NEXT:   { vxor v19, v18, v15
; EMULATED-NEXT:   { vst.masked v19, m0, [s0]
  call void @llvm.tile.store.masked.b8(<1024 x i32> %a, <1024 x i32> %b, ptr %c, i32 1, i32 255)
  ret void
}
