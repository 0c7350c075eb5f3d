; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v6e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-7x -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK --allow-unused-prefixes

; Packed types, where all their instructions are native.

declare <1024 x i32> @llvm.tile.mul.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.add.i16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.cmp.olt.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.select.b16(<1024 x i32>, <1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.select.b8(<1024 x i32>, <1024 x i32>, <1024 x i32>)
declare <1024 x float> @llvm.tile.unpack.c.bf16(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.pack.c.bf16(<1024 x float>, <1024 x float>)
declare <1024 x i32> @llvm.tile.rotate.sublanes(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.gather.sublanes(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.combine.lo(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @arithmetic(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry arithmetic(
; CHECK-NEXT:   { vmul.bf16 v2, v0, v1
; CHECK-NEXT:     ret
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { vadd.i16 v0, v2, v1
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
  %m = call <1024 x i32> @llvm.tile.mul.bf16(<1024 x i32> %a, <1024 x i32> %b)
  %r = call <1024 x i32> @llvm.tile.add.i16(<1024 x i32> %m, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @compare_and_select(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry compare_and_select(
; CHECK-NEXT:   { vcmp.olt.bf16 m0, v0, v1
; CHECK-NEXT:     ret
; CHECK-NEXT:   { vsel v0, m0, v0, v1
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
  %c = call <1024 x i32> @llvm.tile.cmp.olt.bf16(<1024 x i32> %a, <1024 x i32> %b)
  %r = call <1024 x i32> @llvm.tile.select.b16(<1024 x i32> %c, <1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @select_bytes(<1024 x i32> %c, <1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry select_bytes(
; CHECK-NEXT:   { vmask.b8 m0, v0
; CHECK-NEXT:     ret
; CHECK-NEXT:   { vsel v0, m0, v1, v2
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.select.b8(<1024 x i32> %c, <1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @swap_halves(<1024 x i32> %a) {
; CHECK-LABEL: .entry swap_halves(
; CHECK-NEXT:   { vunpack.c.bf16 v1, v0, 0
; CHECK-NEXT:     vunpack.c.bf16 v2, v0, 1
; CHECK-NEXT:     ret
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { vpack.c.bf16 v0, v2, v1
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
  %lo = call <1024 x float> @llvm.tile.unpack.c.bf16(<1024 x i32> %a, i32 0)
  %hi = call <1024 x float> @llvm.tile.unpack.c.bf16(<1024 x i32> %a, i32 1)
  %r = call <1024 x i32> @llvm.tile.pack.c.bf16(<1024 x float> %hi, <1024 x float> %lo)
  ret <1024 x i32> %r
}

define <1024 x i32> @sublanes(<1024 x i32> %a, <1024 x i32> %i) {
; CHECK-LABEL: .entry sublanes(
; CHECK-NEXT:   { vrot v2, v0, 3
; CHECK-NEXT:     vgather v3, v0, v1
; CHECK-NEXT:     ret
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { vcombine.lo v0, v2, v3
; CHECK-NEXT:   { nop }
; CHECK-NEXT:   { nop }
  %x = call <1024 x i32> @llvm.tile.rotate.sublanes(<1024 x i32> %a, i32 3)
  %y = call <1024 x i32> @llvm.tile.gather.sublanes(<1024 x i32> %a, <1024 x i32> %i)
  %r = call <1024 x i32> @llvm.tile.combine.lo(<1024 x i32> %x, <1024 x i32> %y)
  ret <1024 x i32> %r
}
