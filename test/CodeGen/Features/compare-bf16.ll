; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-compare-bf16 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Packed bf16 compare.

declare <1024 x i32> @llvm.tile.cmp.oeq.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.oge.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ogt.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ole.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.olt.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.one.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ord.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ueq.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.uge.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ugt.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ule.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.ult.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.une.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.uno.bf16(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @cmp_oeq_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_oeq_bf16(
; NATIVE-NEXT:   { vcmp.oeq.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_oeq_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.oeq.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.oeq.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.oeq.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_oge_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_oge_bf16(
; NATIVE-NEXT:   { vcmp.oge.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_oge_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.oge.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.oge.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.oge.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ogt_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ogt_bf16(
; NATIVE-NEXT:   { vcmp.ogt.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ogt_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ogt.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ogt.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ogt.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ole_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ole_bf16(
; NATIVE-NEXT:   { vcmp.ole.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ole_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ole.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ole.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ole.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_olt_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_olt_bf16(
; NATIVE-NEXT:   { vcmp.olt.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_olt_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.olt.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.olt.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.olt.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_one_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_one_bf16(
; NATIVE-NEXT:   { vcmp.one.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_one_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.one.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.one.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.one.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ord_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ord_bf16(
; NATIVE-NEXT:   { vcmp.ord.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ord_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ord.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ord.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ord.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ueq_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ueq_bf16(
; NATIVE-NEXT:   { vcmp.ueq.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ueq_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ueq.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ueq.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ueq.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_uge_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_uge_bf16(
; NATIVE-NEXT:   { vcmp.uge.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_uge_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.uge.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.uge.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.uge.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ugt_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ugt_bf16(
; NATIVE-NEXT:   { vcmp.ugt.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ugt_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ugt.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ugt.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ugt.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ule_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ule_bf16(
; NATIVE-NEXT:   { vcmp.ule.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ule_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ule.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ule.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ule.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_ult_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_ult_bf16(
; NATIVE-NEXT:   { vcmp.ult.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_ult_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.ult.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.ult.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.ult.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_une_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_une_bf16(
; NATIVE-NEXT:   { vcmp.une.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_une_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.une.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.une.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.une.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @cmp_uno_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry cmp_uno_bf16(
; NATIVE-NEXT:   { vcmp.uno.bf16 m0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { vsel v0, m0, -1, 0
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry cmp_uno_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcmp.uno.f32 m0, v2, v3
; EMULATED-NEXT:     vcmp.uno.f32 m1, v4, v5
; EMULATED-NEXT:   { vsel v6, m0, -1, 0
; EMULATED-NEXT:     vsel v7, m1, -1, 0
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshl v9, v7, 16
; EMULATED-NEXT:   { vor v0, v8, v9
  %r = call <1024 x i32> @llvm.tile.cmp.uno.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
