; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v4 -mattr=-mask-halves -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Masks hold a bit for each 16-bit element.

declare <1024 x i32> @llvm.tile.select.b16(<1024 x i32>, <1024 x i32>, <1024 x i32>)
declare void @llvm.tile.store.masked.b16(<1024 x i32>, <1024 x i32>, ptr, i32, i32)

define <1024 x i32> @select_b16(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %c) {
; NATIVE-LABEL: .entry select_b16(
; NATIVE-NEXT:   { vmask.b16 m0, v0
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, v1, v2
; EMULATED-LABEL: .entry select_b16(
; EMULATED-NEXT:   { vand v3, v0, 65535
; EMULATED-NEXT:     vxor v4, v1, v2
; EMULATED-NEXT:   { vcmp.ne m0, v3, 0
; EMULATED-NEXT:     vand v5, v4, 65535
; EMULATED-NEXT:   { vsel v6, m0, v5, 0
; EMULATED-NEXT:     vand v7, v0, -65536
; EMULATED-NEXT:   { vxor v8, v2, v6
; EMULATED-NEXT:     vcmp.ne m1, v7, 0
; EMULATED-NEXT:   { vand v9, v4, -65536
; EMULATED-NEXT:   { vsel v10, m1, v9, 0
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vxor v0, v8, v10
  %r = call <1024 x i32> @llvm.tile.select.b16(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %c)
  ret <1024 x i32> %r
}

define void @store_masked_b16(<1024 x i32> %a, <1024 x i32> %b, ptr %c) {
; NATIVE-LABEL: .entry store_masked_b16(
; NATIVE-NEXT:   { vmask.b16 m0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vst.masked v0, m0, [s0]
; EMULATED-LABEL: .entry store_masked_b16(
; EMULATED-NEXT:   { vld v2, [s0]
; EMULATED-NEXT:     vand v3, v1, 65535
; EMULATED-NEXT:     vand v4, v1, -65536
; EMULATED-NEXT:   { vcmp.ne m0, v3, 0
; EMULATED-NEXT:     vxor v5, v0, v2
; EMULATED-NEXT:   { vand v6, v5, 65535
; EMULATED-NEXT:     vcmp.ne m1, v4, 0
; EMULATED-NEXT:   { vsel v7, m0, v6, 0
; EMULATED-NEXT:     vand v8, v5, -65536
; EMULATED-NEXT:   { vxor v9, v2, v7
; EMULATED-NEXT:     vsel v10, m1, v8, 0
; EMULATED-NEXT:   { vxor v11, v9, v10
; EMULATED-NEXT:     vcmp.ne m2, v1, 0
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vst.masked v11, m2, [s0]
  call void @llvm.tile.store.masked.b16(<1024 x i32> %a, <1024 x i32> %b, ptr %c, i32 1, i32 255)
  ret void
}
