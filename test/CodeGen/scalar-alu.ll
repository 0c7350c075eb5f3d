; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; Scalar arithmetic, with immediates folded.

define i32 @integers(i32 %a, i32 %b) {
; V4-LABEL: .entry integers(
; V4-NEXT:   { sadd s2, s0, 70000
; V4-NEXT:     sxor s3, s0, s1
; V4-NEXT:   { smul s4, s2, s1
; V4-NEXT:     ssar s5, s3, 3
; V4-NEXT:   { sminu s0, s4, s5
; V4-NEXT:     ret
; V4-NEXT:   { nop }
; V5-LABEL: .entry integers(
; V5-NEXT:   { sadd s2, s0, 70000
; V5-NEXT:     sxor s3, s0, s1
; V5-NEXT:   { smul s4, s2, s1
; V5-NEXT:     ssar s5, s3, 3
; V5-NEXT:   { sminu s0, s4, s5
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %s = add i32 %a, 70000
  %m = mul i32 %s, %b
  %x = xor i32 %a, %b
  %h = ashr i32 %x, 3
  %r = call i32 @llvm.umin.i32(i32 %m, i32 %h)
  ret i32 %r
}

define i32 @divide(i32 %a, i32 %b) {
; V4-LABEL: .entry divide(
; V4-NEXT:   { sdiv s0, s0, s1
; V4-NEXT:     ret
; V4-NEXT:   { nop }
; V5-LABEL: .entry divide(
; V5-NEXT:   { sdiv s0, s0, s1
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %r = sdiv i32 %a, %b
  ret i32 %r
}

define float @floats(float %a, float %b) {
; V4-LABEL: .entry floats(
; V4-NEXT:   { smul.f32 s2, s0, 2.5
; V4-NEXT:     sxor s3, s1, 0x80000000
; V4-NEXT:   { smax.f32 s0, s2, s3
; V4-NEXT:     ret
; V4-NEXT:   { nop }
; V5-LABEL: .entry floats(
; V5-NEXT:   { smul.f32 s2, s0, 2.5
; V5-NEXT:     sxor s3, s1, 0x80000000
; V5-NEXT:   { smax.f32 s0, s2, s3
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %m = fmul float %a, 2.5
  %n = fneg float %b
  %r = call float @llvm.maximum.f32(float %m, float %n)
  ret float %r
}

define float @convert(float %a) {
; V4-LABEL: .entry convert(
; V4-NEXT:   { scvt.s32.f32 s1, s0
; V4-NEXT:   { sadd s2, s1, 1
; V4-NEXT:     ret
; V4-NEXT:   { scvt.f32.s32 s0, s2
; V5-LABEL: .entry convert(
; V5-NEXT:   { scvt.s32.f32 s1, s0
; V5-NEXT:     ret
; V5-NEXT:   { sadd s2, s1, 1
; V5-NEXT:   { scvt.f32.s32 s0, s2
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %i = fptosi float %a to i32
  %j = add i32 %i, 1
  %r = sitofp i32 %j to float
  ret float %r
}

define i32 @predicates(i32 %a, float %b) {
; V4-LABEL: .entry predicates(
; V4-NEXT:   { scmp.ltu p0, s0, 9
; V4-NEXT:     scmp.une.f32 p1, s1, 0.0
; V4-NEXT:   { pand p2, p0, p1
; V4-NEXT:     ret
; V4-NEXT:   { ssel s0, p2, s0, 7
; V5-LABEL: .entry predicates(
; V5-NEXT:   { scmp.ltu p0, s0, 9
; V5-NEXT:     scmp.une.f32 p1, s1, 0.0
; V5-NEXT:   { ret
; V5-NEXT:   { pand p2, p0, p1
; V5-NEXT:   { nop }
; V5-NEXT:   { ssel s0, p2, s0, 7
; V5-NEXT:   { nop }
  %p = icmp ult i32 %a, 9
  %q = fcmp une float %b, 0.0
  %c = and i1 %p, %q
  %r = select i1 %c, i32 %a, i32 7
  ret i32 %r
}

define i64 @add_i64(i64 %a, i64 %b) {
; V4-LABEL: .entry add_i64(
; V4-NEXT:   { sadd s1, s1, s3
; V4-NEXT:     sadd s2, s0, s2
; V4-NEXT:   { scmp.ltu p0, s2, s0
; V4-NEXT:     smov s0, s2
; V4-NEXT:   { ssel s3, p0, 1, 0
; V4-NEXT:     ret
; V4-NEXT:   { sadd s1, s1, s3
; V5-LABEL: .entry add_i64(
; V5-NEXT:   { sadd s1, s1, s3
; V5-NEXT:     sadd s2, s0, s2
; V5-NEXT:   { scmp.ltu p0, s2, s0
; V5-NEXT:     smov s0, s2
; V5-NEXT:   { ret
; V5-NEXT:   { ssel s3, p0, 1, 0
; V5-NEXT:   { sadd s1, s1, s3
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %r = add i64 %a, %b
  ret i64 %r
}
