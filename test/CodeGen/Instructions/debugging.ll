; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; Checks, prints and watches.

@text = private constant [2 x i8] c"7\00", section "llvm.metadata"

declare i32 @llvm.tile.watch.get(ptr)
declare void @llvm.tile.check(i1, ptr)
declare void @llvm.tile.host.receive(i32)
declare void @llvm.tile.host.send(i32)
declare void @llvm.tile.print(ptr)
declare void @llvm.tile.print.f32(float)
declare void @llvm.tile.print.s32(i32)
declare void @llvm.tile.print.u32(i32)
declare void @llvm.tile.watch(ptr)
declare void @llvm.tile.watch.set(i32, i32)

define void @check(i1 %a) {
; CHECK-LABEL: .entry check(
; CHECK: (!p0) trap "7"
  call void @llvm.tile.check(i1 %a, ptr @text)
  ret void
}

define void @call_host() {
; CHECK-LABEL: .entry call_host
; CHECK: host.send 1
; CHECK: host.receive 2
  call void @llvm.tile.host.send(i32 1)
  call void @llvm.tile.host.receive(i32 2)
  ret void
}

define void @print() {
; CHECK-LABEL: .entry print
; CHECK: print "7"
  call void @llvm.tile.print(ptr @text)
  ret void
}

define void @print_f32(float %a) {
; CHECK-LABEL: .entry print_f32(
; CHECK: print.f32 s0
  call void @llvm.tile.print.f32(float %a)
  ret void
}

define void @print_s32(i32 %a) {
; CHECK-LABEL: .entry print_s32(
; CHECK: print.s32 s0
  call void @llvm.tile.print.s32(i32 %a)
  ret void
}

define void @print_u32(i32 %a) {
; CHECK-LABEL: .entry print_u32(
; CHECK: print.u32 s0
  call void @llvm.tile.print.u32(i32 %a)
  ret void
}

define void @watch() {
; CHECK-LABEL: .entry watch
; CHECK: watch "7"
  call void @llvm.tile.watch(ptr @text)
  ret void
}

define i32 @watch_get() {
; CHECK-LABEL: .entry watch_get
; CHECK: watch.get s0, "7"
  %r = call i32 @llvm.tile.watch.get(ptr @text)
  ret i32 %r
}

define void @watch_set(i32 %a, i32 %b) {
; CHECK-LABEL: .entry watch_set(
; CHECK: watch.set s0, s1
  call void @llvm.tile.watch.set(i32 %a, i32 %b)
  ret void
}
