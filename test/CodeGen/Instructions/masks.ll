; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; Vector comparisons, and logic on their results.

declare <1024 x i1> @llvm.tile.mask.rect(i32, i32, i32, i32)
declare void @llvm.tile.store.masked(<1024 x i32>, <1024 x i1>, ptr, i32, i32)

define <1024 x i32> @eq(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry eq(
; CHECK: vcmp.eq m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp eq <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @ne(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry ne(
; CHECK: vcmp.ne m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp ne <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @slt(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry slt(
; CHECK: vcmp.lt m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp slt <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @sle(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry sle(
; CHECK: vcmp.le m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp sle <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @sgt(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry sgt(
; CHECK: vcmp.gt m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp sgt <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @sge(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry sge(
; CHECK: vcmp.ge m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp sge <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @ult(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry ult(
; CHECK: vcmp.ltu m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp ult <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @ule(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry ule(
; CHECK: vcmp.leu m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp ule <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @ugt(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry ugt(
; CHECK: vcmp.gtu m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp ugt <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @uge(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry uge(
; CHECK: vcmp.geu m0, v0, v1
; CHECK: vsel v0, m0, v2, v3
  %c = icmp uge <1024 x i32> %a, %b
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x float> @float_oeq(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_oeq(
; CHECK: vcmp.oeq.f32 m0, v0, v1
  %c = fcmp oeq <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_one(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_one(
; CHECK: vcmp.one.f32 m0, v0, v1
  %c = fcmp one <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_olt(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_olt(
; CHECK: vcmp.olt.f32 m0, v0, v1
  %c = fcmp olt <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ole(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ole(
; CHECK: vcmp.ole.f32 m0, v0, v1
  %c = fcmp ole <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ogt(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ogt(
; CHECK: vcmp.ogt.f32 m0, v0, v1
  %c = fcmp ogt <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_oge(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_oge(
; CHECK: vcmp.oge.f32 m0, v0, v1
  %c = fcmp oge <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ord(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ord(
; CHECK: vcmp.ord.f32 m0, v0, v1
  %c = fcmp ord <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ueq(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ueq(
; CHECK: vcmp.ueq.f32 m0, v0, v1
  %c = fcmp ueq <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_une(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_une(
; CHECK: vcmp.une.f32 m0, v0, v1
  %c = fcmp une <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ult(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ult(
; CHECK: vcmp.ult.f32 m0, v0, v1
  %c = fcmp ult <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ule(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ule(
; CHECK: vcmp.ule.f32 m0, v0, v1
  %c = fcmp ule <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_ugt(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_ugt(
; CHECK: vcmp.ugt.f32 m0, v0, v1
  %c = fcmp ugt <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_uge(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_uge(
; CHECK: vcmp.uge.f32 m0, v0, v1
  %c = fcmp uge <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x float> @float_uno(<1024 x float> %a, <1024 x float> %b, <1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: .entry float_uno(
; CHECK: vcmp.uno.f32 m0, v0, v1
  %c = fcmp uno <1024 x float> %a, %b
  %r = select <1024 x i1> %c, <1024 x float> %x, <1024 x float> %y
  ret <1024 x float> %r
}

define <1024 x i32> @and(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry and(
; CHECK: mand m2, m0, m1
  %p = icmp slt <1024 x i32> %a, %b
  %q = icmp ult <1024 x i32> %x, %y
  %c = and <1024 x i1> %p, %q
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @or(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry or(
; CHECK: mor m2, m0, m1
  %p = icmp slt <1024 x i32> %a, %b
  %q = icmp ult <1024 x i32> %x, %y
  %c = or <1024 x i1> %p, %q
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @xor(<1024 x i32> %a, <1024 x i32> %b, <1024 x i32> %x, <1024 x i32> %y) {
; CHECK-LABEL: .entry xor(
; CHECK: mxor m2, m0, m1
  %p = icmp slt <1024 x i32> %a, %b
  %q = icmp ult <1024 x i32> %x, %y
  %c = xor <1024 x i1> %p, %q
  %r = select <1024 x i1> %c, <1024 x i32> %x, <1024 x i32> %y
  ret <1024 x i32> %r
}

define <1024 x i32> @and_not(<1024 x i32> %a, <1024 x i32> %b, i32 %n) {
; CHECK-LABEL: .entry and_not(
; CHECK: mrect m0, 1, 3, s0, 100
; CHECK: mandn m2, m1, m0
  %q = call <1024 x i1> @llvm.tile.mask.rect(i32 1, i32 3, i32 %n, i32 100)
  %p = icmp slt <1024 x i32> %a, %b
  %o = xor <1024 x i1> %q, splat (i1 true)
  %c = and <1024 x i1> %p, %o
  %r = select <1024 x i1> %c, <1024 x i32> %a, <1024 x i32> %b
  ret <1024 x i32> %r
}

define void @not(<1024 x i32> %a, ptr %to, i32 %n) {
; CHECK-LABEL: .entry not(
; CHECK: mnot m1, m0
  %q = call <1024 x i1> @llvm.tile.mask.rect(i32 1, i32 3, i32 %n, i32 100)
  %c = xor <1024 x i1> %q, splat (i1 true)
  call void @llvm.tile.store.masked(<1024 x i32> %a, <1024 x i1> %c, ptr %to, i32 1, i32 255)
  ret void
}
