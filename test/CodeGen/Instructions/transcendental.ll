; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; A value form becomes a push and a pop.

declare <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.eup.log2.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.eup.rsqrt.f32(<1024 x float>)
declare <1024 x float> @llvm.tile.eup.tanh.f32(<1024 x float>)

define <1024 x float> @eup_exp2_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry eup_exp2_f32(
; CHECK: eup.exp2.f32 v0
; CHECK: eup.pop v0
  %r = call <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @eup_log2_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry eup_log2_f32(
; CHECK: eup.log2.f32 v0
; CHECK: eup.pop v0
  %r = call <1024 x float> @llvm.tile.eup.log2.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @eup_rcp_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry eup_rcp_f32(
; CHECK: eup.rcp.f32 v0
; CHECK: eup.pop v0
  %r = call <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @eup_rsqrt_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry eup_rsqrt_f32(
; CHECK: eup.rsqrt.f32 v0
; CHECK: eup.pop v0
  %r = call <1024 x float> @llvm.tile.eup.rsqrt.f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @eup_tanh_f32(<1024 x float> %a) {
; CHECK-LABEL: .entry eup_tanh_f32(
; CHECK: eup.tanh.f32 v0
; CHECK: eup.pop v0
  %r = call <1024 x float> @llvm.tile.eup.tanh.f32(<1024 x float> %a)
  ret <1024 x float> %r
}
