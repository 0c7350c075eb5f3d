; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; Scalar comparisons, and logic on their results.

define i32 @eq(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry eq(
; CHECK: scmp.eq p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp eq i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @ne(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry ne(
; CHECK: scmp.ne p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp ne i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @slt(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry slt(
; CHECK: scmp.lt p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp slt i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @sle(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry sle(
; CHECK: scmp.le p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp sle i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @sgt(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry sgt(
; CHECK: scmp.gt p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp sgt i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @sge(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry sge(
; CHECK: scmp.ge p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp sge i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @ult(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry ult(
; CHECK: scmp.ltu p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp ult i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @ule(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry ule(
; CHECK: scmp.leu p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp ule i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @ugt(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry ugt(
; CHECK: scmp.gtu p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp ugt i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @uge(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry uge(
; CHECK: scmp.geu p0, s0, s1
; CHECK: ssel s0, p0, s2, s3
  %c = icmp uge i32 %a, %b
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define float @float_oeq(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_oeq(
; CHECK: scmp.oeq.f32 p0, s0, s1
  %c = fcmp oeq float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_one(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_one(
; CHECK: scmp.one.f32 p0, s0, s1
  %c = fcmp one float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_olt(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_olt(
; CHECK: scmp.olt.f32 p0, s0, s1
  %c = fcmp olt float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ole(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ole(
; CHECK: scmp.ole.f32 p0, s0, s1
  %c = fcmp ole float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ogt(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ogt(
; CHECK: scmp.ogt.f32 p0, s0, s1
  %c = fcmp ogt float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_oge(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_oge(
; CHECK: scmp.oge.f32 p0, s0, s1
  %c = fcmp oge float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ord(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ord(
; CHECK: scmp.ord.f32 p0, s0, s1
  %c = fcmp ord float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ueq(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ueq(
; CHECK: scmp.ueq.f32 p0, s0, s1
  %c = fcmp ueq float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_une(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_une(
; CHECK: scmp.une.f32 p0, s0, s1
  %c = fcmp une float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ult(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ult(
; CHECK: scmp.ult.f32 p0, s0, s1
  %c = fcmp ult float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ule(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ule(
; CHECK: scmp.ule.f32 p0, s0, s1
  %c = fcmp ule float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_ugt(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_ugt(
; CHECK: scmp.ugt.f32 p0, s0, s1
  %c = fcmp ugt float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_uge(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_uge(
; CHECK: scmp.uge.f32 p0, s0, s1
  %c = fcmp uge float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @float_uno(float %a, float %b, float %x, float %y) {
; CHECK-LABEL: .entry float_uno(
; CHECK: scmp.uno.f32 p0, s0, s1
  %c = fcmp uno float %a, %b
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define i32 @and(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry and(
; CHECK: pand p2, p0, p1
  %p = icmp slt i32 %a, %b
  %q = icmp ult i32 %x, %y
  %c = and i1 %p, %q
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @or(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry or(
; CHECK: por p2, p0, p1
  %p = icmp slt i32 %a, %b
  %q = icmp ult i32 %x, %y
  %c = or i1 %p, %q
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @xor(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry xor(
; CHECK: pxor p2, p0, p1
  %p = icmp slt i32 %a, %b
  %q = icmp ult i32 %x, %y
  %c = xor i1 %p, %q
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

define i32 @same(i32 %a, i32 %b, i32 %x, i32 %y) {
; CHECK-LABEL: .entry same(
; CHECK: pnot p3, p2
  %p = icmp slt i32 %a, %b
  %q = icmp ult i32 %x, %y
  %c = icmp eq i1 %p, %q
  %r = zext i1 %c to i32
  ret i32 %r
}
