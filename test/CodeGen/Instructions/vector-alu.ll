; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; What every vector ALU has.

declare <1024 x i32> @llvm.tile.iota()
declare <1024 x i32> @llvm.tile.prng()
declare <1024 x i32> @llvm.tile.splat(i32)
declare i32 @llvm.tile.extract(<1024 x i32>)
declare void @llvm.tile.prng.seed(<1024 x i32>)

define <1024 x i32> @add(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry add(
; CHECK: vadd v0, v0, v1
  %r = add <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @sub(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry sub(
; CHECK: vsub v0, v0, v1
  %r = sub <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @and(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry and(
; CHECK: vand v0, v0, v1
  %r = and <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @or(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry or(
; CHECK: vor v0, v0, v1
  %r = or <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @xor(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry xor(
; CHECK: vxor v0, v0, v1
  %r = xor <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @shl(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry shl(
; CHECK: vshl v0, v0, v1
  %r = shl <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @lshr(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry lshr(
; CHECK: vshr v0, v0, v1
  %r = lshr <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @ashr(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry ashr(
; CHECK: vsar v0, v0, v1
  %r = ashr <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @smin(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry smin(
; CHECK: vmin v0, v0, v1
  %r = call <1024 x i32> @llvm.smin.v1024i32(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @smax(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry smax(
; CHECK: vmax v0, v0, v1
  %r = call <1024 x i32> @llvm.smax.v1024i32(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @umin(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry umin(
; CHECK: vminu v0, v0, v1
  %r = call <1024 x i32> @llvm.umin.v1024i32(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @umax(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry umax(
; CHECK: vmaxu v0, v0, v1
  %r = call <1024 x i32> @llvm.umax.v1024i32(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @ctlz(<1024 x i32> %a) {
; CHECK-LABEL: .entry ctlz(
; CHECK: vclz v0, v0
  %r = call <1024 x i32> @llvm.ctlz.v1024i32(<1024 x i32> %a, i1 false)
  ret <1024 x i32> %r
}

define <1024 x i32> @ctpop(<1024 x i32> %a) {
; CHECK-LABEL: .entry ctpop(
; CHECK: vpopcnt v0, v0
  %r = call <1024 x i32> @llvm.ctpop.v1024i32(<1024 x i32> %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @and_not(<1024 x i32> %a, <1024 x i32> %b) {
; CHECK-LABEL: .entry and_not(
; CHECK: vandn v0, v0, v1
  %n = xor <1024 x i32> %b, splat (i32 -1)
  %r = and <1024 x i32> %a, %n
  ret <1024 x i32> %r
}

define <1024 x i32> @splat(i32 %a) {
; CHECK-LABEL: .entry splat(
; CHECK: vmov v0, s0
  %r = call <1024 x i32> @llvm.tile.splat(i32 %a)
  ret <1024 x i32> %r
}

define <1024 x i32> @iota() {
; CHECK-LABEL: .entry iota
; CHECK: viota v0
  %r = call <1024 x i32> @llvm.tile.iota()
  ret <1024 x i32> %r
}

define i32 @extract(<1024 x i32> %a) {
; CHECK-LABEL: .entry extract(
; CHECK: vextract s0, v0
  %r = call i32 @llvm.tile.extract(<1024 x i32> %a)
  ret i32 %r
}

define void @prng_seed(<1024 x i32> %a) {
; CHECK-LABEL: .entry prng_seed(
; CHECK: vprng.seed v0
  call void @llvm.tile.prng.seed(<1024 x i32> %a)
  ret void
}

define <1024 x i32> @prng() {
; CHECK-LABEL: .entry prng
; CHECK: vprng v0
  %r = call <1024 x i32> @llvm.tile.prng()
  ret <1024 x i32> %r
}

define <1024 x float> @fadd(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry fadd(
; CHECK: vadd.f32 v0, v0, v1
  %r = fadd <1024 x float> %a, %b
  ret <1024 x float> %r
}

define <1024 x float> @fsub(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry fsub(
; CHECK: vsub.f32 v0, v0, v1
  %r = fsub <1024 x float> %a, %b
  ret <1024 x float> %r
}

define <1024 x float> @fmul(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry fmul(
; CHECK: vmul.f32 v0, v0, v1
  %r = fmul <1024 x float> %a, %b
  ret <1024 x float> %r
}

define <1024 x float> @minimum(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry minimum(
; CHECK: vmin.f32 v0, v0, v1
  %r = call <1024 x float> @llvm.minimum.v1024f32(<1024 x float> %a, <1024 x float> %b)
  ret <1024 x float> %r
}

define <1024 x float> @maximum(<1024 x float> %a, <1024 x float> %b) {
; CHECK-LABEL: .entry maximum(
; CHECK: vmax.f32 v0, v0, v1
  %r = call <1024 x float> @llvm.maximum.v1024f32(<1024 x float> %a, <1024 x float> %b)
  ret <1024 x float> %r
}

define <1024 x float> @floor(<1024 x float> %a) {
; CHECK-LABEL: .entry floor(
; CHECK: vfloor.f32 v0, v0
  %r = call <1024 x float> @llvm.floor.v1024f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @ceil(<1024 x float> %a) {
; CHECK-LABEL: .entry ceil(
; CHECK: vceil.f32 v0, v0
  %r = call <1024 x float> @llvm.ceil.v1024f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @trunc(<1024 x float> %a) {
; CHECK-LABEL: .entry trunc(
; CHECK: vtrunc.f32 v0, v0
  %r = call <1024 x float> @llvm.trunc.v1024f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x float> @roundeven(<1024 x float> %a) {
; CHECK-LABEL: .entry roundeven(
; CHECK: vrint.f32 v0, v0
  %r = call <1024 x float> @llvm.roundeven.v1024f32(<1024 x float> %a)
  ret <1024 x float> %r
}

define <1024 x i32> @fptosi(<1024 x float> %a) {
; CHECK-LABEL: .entry fptosi(
; CHECK: vcvt.s32.f32 v0, v0
  %r = fptosi <1024 x float> %a to <1024 x i32>
  ret <1024 x i32> %r
}

define <1024 x float> @sitofp(<1024 x i32> %a) {
; CHECK-LABEL: .entry sitofp(
; CHECK: vcvt.f32.s32 v0, v0
  %r = sitofp <1024 x i32> %a to <1024 x float>
  ret <1024 x float> %r
}
