; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; Loads and stores in SMEM.

@table = addrspace(2) global [8 x i32] zeroinitializer

define void @widths(ptr addrspace(2) %p) {
; V4-LABEL: .entry widths(
; V4-NEXT:   { sld.s8 s1, [s0]
; V4-NEXT:     ret
; V4-NEXT:   { sst.b16 s1, [s0 + 6]
; V5-LABEL: .entry widths(
; V5-NEXT:   { sld.s8 s1, [s0]
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { sst.b16 s1, [s0 + 6]
  %b = load i8, ptr addrspace(2) %p
  %w = sext i8 %b to i16
  %q = getelementptr i8, ptr addrspace(2) %p, i32 6
  store i16 %w, ptr addrspace(2) %q
  ret void
}

define float @global(i32 %i) {
; V4-LABEL: .entry global(
; V4-NEXT:   { sshl s1, s0, 2
; V4-NEXT:     ret
; V4-NEXT:   { sld s0, [s1 + 16]
; V5-LABEL: .entry global(
; V5-NEXT:   { sshl s1, s0, 2
; V5-NEXT:     ret
; V5-NEXT:   { sld s0, [s1 + 16]
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %p = getelementptr i32, ptr addrspace(2) @table, i32 %i
  %r = load float, ptr addrspace(2) %p
  ret float %r
}
