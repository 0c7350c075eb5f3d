; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; Comparisons, mask logic and selection.

declare <1024 x i1> @llvm.tile.mask.rect(i32, i32, i32, i32)

define <1024 x float> @logic(<1024 x float> %a, <1024 x float> %b, <1024 x i32> %i) {
; V4-LABEL: .entry logic(
; V4-NEXT:   { vcmp.olt.f32 m0, v0, v1
; V4-NEXT:     vcmp.eq m1, v2, 0
; V4-NEXT:   { mor m2, m0, m1
; V4-NEXT:     ret
; V4-NEXT:   { vsel v0, m2, v0, 0x3f800000
; V5-LABEL: .entry logic(
; V5-NEXT:   { vcmp.olt.f32 m0, v0, v1
; V5-NEXT:     vcmp.eq m1, v2, 0
; V5-NEXT:     ret
; V5-NEXT:   { mor m2, m0, m1
; V5-NEXT:   { vsel v0, m2, v0, 0x3f800000
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %m = fcmp olt <1024 x float> %a, %b
  %n = icmp eq <1024 x i32> %i, zeroinitializer
  %o = or <1024 x i1> %m, %n
  %r = select <1024 x i1> %o, <1024 x float> %a, <1024 x float> splat (float 1.0)
  ret <1024 x float> %r
}

define <1024 x i32> @rectangle(<1024 x i32> %a, i32 %n) {
; V4-LABEL: .entry rectangle(
; V4-NEXT:   { mrect m0, 0, 3, 0, s0
; V4-NEXT:     ret
; V4-NEXT:   { vsel v0, m0, v0, 9
; V5-LABEL: .entry rectangle(
; V5-NEXT:   { mrect m0, 0, 3, 0, s0
; V5-NEXT:     ret
; V5-NEXT:   { vsel v0, m0, v0, 9
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %m = call <1024 x i1> @llvm.tile.mask.rect(i32 0, i32 3, i32 0, i32 %n)
  %r = select <1024 x i1> %m, <1024 x i32> %a, <1024 x i32> splat (i32 9)
  ret <1024 x i32> %r
}

define <1024 x i32> @scalar_condition(<1024 x i32> %a, <1024 x i32> %b, i32 %n) {
; V4-LABEL: .entry scalar_condition(
; V4-NEXT:   { scmp.gt p0, s0, 0
; V4-NEXT:   { ssel s1, p0, 8, 0
; V4-NEXT:   { mrect m0, 0, s1, 0, 128
; V4-NEXT:     ret
; V4-NEXT:   { vsel v0, m0, v0, v1
; V5-LABEL: .entry scalar_condition(
; V5-NEXT:   { scmp.gt p0, s0, 0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { ssel s1, p0, 8, 0
; V5-NEXT:   { mrect m0, 0, s1, 0, 128
; V5-NEXT:   { vsel v0, m0, v0, v1
  %p = icmp sgt i32 %n, 0
  %r = select i1 %p, <1024 x i32> %a, <1024 x i32> %b
  ret <1024 x i32> %r
}
