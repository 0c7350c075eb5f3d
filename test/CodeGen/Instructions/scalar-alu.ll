; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; The scalar ALU.

define i32 @add(i32 %a, i32 %b) {
; CHECK-LABEL: .entry add(
; CHECK: sadd s0, s0, s1
  %r = add i32 %a, %b
  ret i32 %r
}

define i32 @sub(i32 %a, i32 %b) {
; CHECK-LABEL: .entry sub(
; CHECK: ssub s0, s0, s1
  %r = sub i32 %a, %b
  ret i32 %r
}

define i32 @and(i32 %a, i32 %b) {
; CHECK-LABEL: .entry and(
; CHECK: sand s0, s0, s1
  %r = and i32 %a, %b
  ret i32 %r
}

define i32 @or(i32 %a, i32 %b) {
; CHECK-LABEL: .entry or(
; CHECK: sor s0, s0, s1
  %r = or i32 %a, %b
  ret i32 %r
}

define i32 @xor(i32 %a, i32 %b) {
; CHECK-LABEL: .entry xor(
; CHECK: sxor s0, s0, s1
  %r = xor i32 %a, %b
  ret i32 %r
}

define i32 @shl(i32 %a, i32 %b) {
; CHECK-LABEL: .entry shl(
; CHECK: sshl s0, s0, s1
  %r = shl i32 %a, %b
  ret i32 %r
}

define i32 @lshr(i32 %a, i32 %b) {
; CHECK-LABEL: .entry lshr(
; CHECK: sshr s0, s0, s1
  %r = lshr i32 %a, %b
  ret i32 %r
}

define i32 @ashr(i32 %a, i32 %b) {
; CHECK-LABEL: .entry ashr(
; CHECK: ssar s0, s0, s1
  %r = ashr i32 %a, %b
  ret i32 %r
}

define i32 @smin(i32 %a, i32 %b) {
; CHECK-LABEL: .entry smin(
; CHECK: smin s0, s0, s1
  %r = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i32 @smax(i32 %a, i32 %b) {
; CHECK-LABEL: .entry smax(
; CHECK: smax s0, s0, s1
  %r = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i32 @umin(i32 %a, i32 %b) {
; CHECK-LABEL: .entry umin(
; CHECK: sminu s0, s0, s1
  %r = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i32 @umax(i32 %a, i32 %b) {
; CHECK-LABEL: .entry umax(
; CHECK: smaxu s0, s0, s1
  %r = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  ret i32 %r
}

define i32 @ctlz(i32 %a) {
; CHECK-LABEL: .entry ctlz(
; CHECK: sclz s0, s0
  %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  ret i32 %r
}

define i32 @ctpop(i32 %a) {
; CHECK-LABEL: .entry ctpop(
; CHECK: spopcnt s0, s0
  %r = call i32 @llvm.ctpop.i32(i32 %a)
  ret i32 %r
}

define i32 @mul(i32 %a, i32 %b) {
; CHECK-LABEL: .entry mul(
; CHECK: smul s0, s0, s1
  %r = mul i32 %a, %b
  ret i32 %r
}

define i32 @sdiv(i32 %a, i32 %b) {
; CHECK-LABEL: .entry sdiv(
; CHECK: sdiv s0, s0, s1
  %r = sdiv i32 %a, %b
  ret i32 %r
}

define i32 @udiv(i32 %a, i32 %b) {
; CHECK-LABEL: .entry udiv(
; CHECK: sdivu s0, s0, s1
  %r = udiv i32 %a, %b
  ret i32 %r
}

define i32 @srem(i32 %a, i32 %b) {
; CHECK-LABEL: .entry srem(
; CHECK: srem s0, s0, s1
  %r = srem i32 %a, %b
  ret i32 %r
}

define i32 @urem(i32 %a, i32 %b) {
; CHECK-LABEL: .entry urem(
; CHECK: sremu s0, s0, s1
  %r = urem i32 %a, %b
  ret i32 %r
}

define i32 @sext_high(i32 %a, i32 %b) {
; CHECK-LABEL: .entry sext_high(
; CHECK: smulh s0, s0, s1
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %p = mul i64 %x, %y
  %h = lshr i64 %p, 32
  %r = trunc i64 %h to i32
  ret i32 %r
}

define i32 @zext_high(i32 %a, i32 %b) {
; CHECK-LABEL: .entry zext_high(
; CHECK: smulhu s0, s0, s1
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %p = mul i64 %x, %y
  %h = lshr i64 %p, 32
  %r = trunc i64 %h to i32
  ret i32 %r
}

define float @fadd(float %a, float %b) {
; CHECK-LABEL: .entry fadd(
; CHECK: sadd.f32 s0, s0, s1
  %r = fadd float %a, %b
  ret float %r
}

define float @fsub(float %a, float %b) {
; CHECK-LABEL: .entry fsub(
; CHECK: ssub.f32 s0, s0, s1
  %r = fsub float %a, %b
  ret float %r
}

define float @fmul(float %a, float %b) {
; CHECK-LABEL: .entry fmul(
; CHECK: smul.f32 s0, s0, s1
  %r = fmul float %a, %b
  ret float %r
}

define float @minimum(float %a, float %b) {
; CHECK-LABEL: .entry minimum(
; CHECK: smin.f32 s0, s0, s1
  %r = call float @llvm.minimum.f32(float %a, float %b)
  ret float %r
}

define float @maximum(float %a, float %b) {
; CHECK-LABEL: .entry maximum(
; CHECK: smax.f32 s0, s0, s1
  %r = call float @llvm.maximum.f32(float %a, float %b)
  ret float %r
}

define float @floor(float %a) {
; CHECK-LABEL: .entry floor(
; CHECK: sfloor.f32 s0, s0
  %r = call float @llvm.floor.f32(float %a)
  ret float %r
}

define float @ceil(float %a) {
; CHECK-LABEL: .entry ceil(
; CHECK: sceil.f32 s0, s0
  %r = call float @llvm.ceil.f32(float %a)
  ret float %r
}

define float @trunc(float %a) {
; CHECK-LABEL: .entry trunc(
; CHECK: strunc.f32 s0, s0
  %r = call float @llvm.trunc.f32(float %a)
  ret float %r
}

define float @roundeven(float %a) {
; CHECK-LABEL: .entry roundeven(
; CHECK: srint.f32 s0, s0
  %r = call float @llvm.roundeven.f32(float %a)
  ret float %r
}

define i32 @fptosi(float %a) {
; CHECK-LABEL: .entry fptosi(
; CHECK: scvt.s32.f32 s0, s0
  %r = fptosi float %a to i32
  ret i32 %r
}

define float @sitofp(i32 %a) {
; CHECK-LABEL: .entry sitofp(
; CHECK: scvt.f32.s32 s0, s0
  %r = sitofp i32 %a to float
  ret float %r
}
