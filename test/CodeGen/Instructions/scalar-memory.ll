; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; Loads and stores of SMEM.

define i32 @word(ptr addrspace(2) %p) {
; CHECK-LABEL: .entry word(
; CHECK: sld s0, [s0]
  %r = load i32, ptr addrspace(2) %p
  ret i32 %r
}

define i32 @sext_i16(ptr addrspace(2) %p) {
; CHECK-LABEL: .entry sext_i16(
; CHECK: sld.s16 s0, [s0]
  %x = load i16, ptr addrspace(2) %p
  %r = sext i16 %x to i32
  ret i32 %r
}

define i32 @zext_i16(ptr addrspace(2) %p) {
; CHECK-LABEL: .entry zext_i16(
; CHECK: sld.u16 s0, [s0]
  %x = load i16, ptr addrspace(2) %p
  %r = zext i16 %x to i32
  ret i32 %r
}

define i32 @sext_i8(ptr addrspace(2) %p) {
; CHECK-LABEL: .entry sext_i8(
; CHECK: sld.s8 s0, [s0]
  %x = load i8, ptr addrspace(2) %p
  %r = sext i8 %x to i32
  ret i32 %r
}

define i32 @zext_i8(ptr addrspace(2) %p) {
; CHECK-LABEL: .entry zext_i8(
; CHECK: sld.u8 s0, [s0]
  %x = load i8, ptr addrspace(2) %p
  %r = zext i8 %x to i32
  ret i32 %r
}

define void @store_word(ptr addrspace(2) %p, i32 %a) {
; CHECK-LABEL: .entry store_word(
; CHECK: sst s1, [s0]
  store i32 %a, ptr addrspace(2) %p
  ret void
}

define void @store_i16(ptr addrspace(2) %p, i32 %a) {
; CHECK-LABEL: .entry store_i16(
; CHECK: sst.b16 s1, [s0]
  %x = trunc i32 %a to i16
  store i16 %x, ptr addrspace(2) %p
  ret void
}

define void @store_i8(ptr addrspace(2) %p, i32 %a) {
; CHECK-LABEL: .entry store_i8(
; CHECK: sst.b8 s1, [s0]
  %x = trunc i32 %a to i8
  store i8 %x, ptr addrspace(2) %p
  ret void
}
