; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; The conversions between widths that every generation has.

declare <1024 x float> @llvm.tile.unpack.c.bf16(<1024 x i32>, i32)
declare <1024 x float> @llvm.tile.unpack.i.bf16(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.pack.c.b16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.c.bf16(<1024 x float>, <1024 x float>)
declare <1024 x i32> @llvm.tile.pack.i.b16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.i.bf16(<1024 x float>, <1024 x float>)
declare <1024 x i32> @llvm.tile.rotate.sublanes.one(<1024 x i32>)
declare <1024 x i32> @llvm.tile.unpack.c.s16(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.c.u16(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.s16(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.u16(<1024 x i32>, i32)

define <1024 x i32> @pack_c_b16(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry pack_c_b16(
; CHECK: vpack.c.b16 v0, v0, v1
  %r = call <1024 x i32> @llvm.tile.pack.c.b16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_c_bf16(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry pack_c_bf16(
; CHECK: vpack.c.bf16 v0, v0, v1
  %r = call <1024 x i32> @llvm.tile.pack.c.bf16(<1024 x float> %a, <1024 x float> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_b16(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry pack_i_b16(
; CHECK: vpack.i.b16 v0, v0, v1
  %r = call <1024 x i32> @llvm.tile.pack.i.b16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_bf16(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry pack_i_bf16(
; CHECK: vpack.i.bf16 v0, v0, v1
  %r = call <1024 x i32> @llvm.tile.pack.i.bf16(<1024 x float> %a, <1024 x float> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @rotate_sublanes_one(<1024 x i32> %a) {
; CHECK-LABEL: .entry rotate_sublanes_one(
; CHECK: vrot1 v0, v0
  %r = call <1024 x i32> @llvm.tile.rotate.sublanes.one(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x float> @unpack_c_bf16(<1024 x i32> %a) {
; CHECK-LABEL: .entry unpack_c_bf16(
; CHECK: vunpack.c.bf16 v0, v0, 1
  %r = call <1024 x float> @llvm.tile.unpack.c.bf16(<1024 x i32> %a, i32 1)
  ret <1024 x float> %r
}

define <1024 x i32> @unpack_c_s16(<1024 x i32> %a) {
; CHECK-LABEL: .entry unpack_c_s16(
; CHECK: vunpack.c.s16 v0, v0, 1
  %r = call <1024 x i32> @llvm.tile.unpack.c.s16(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_u16(<1024 x i32> %a) {
; CHECK-LABEL: .entry unpack_c_u16(
; CHECK: vunpack.c.u16 v0, v0, 1
  %r = call <1024 x i32> @llvm.tile.unpack.c.u16(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x float> @unpack_i_bf16(<1024 x i32> %a) {
; CHECK-LABEL: .entry unpack_i_bf16(
; CHECK: vunpack.i.bf16 v0, v0, 1
  %r = call <1024 x float> @llvm.tile.unpack.i.bf16(<1024 x i32> %a, i32 1)
  ret <1024 x float> %r
}

define <1024 x i32> @unpack_i_s16(<1024 x i32> %a) {
; CHECK-LABEL: .entry unpack_i_s16(
; CHECK: vunpack.i.s16 v0, v0, 1
  %r = call <1024 x i32> @llvm.tile.unpack.i.s16(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_u16(<1024 x i32> %a) {
; CHECK-LABEL: .entry unpack_i_u16(
; CHECK: vunpack.i.u16 v0, v0, 1
  %r = call <1024 x i32> @llvm.tile.unpack.i.u16(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}
