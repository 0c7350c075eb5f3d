; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; Loops, delay slots and predication.

declare void @llvm.tile.check(i1, ptr)
declare void @llvm.tile.print.s32(i32)

@message = private constant [8 x i8] c"too big\00", section "llvm.metadata"

define void @loop(ptr %p, i32 %n) {
; V4-LABEL: .entry loop(
; V4-NEXT: .Lloop0_1:
; V4-NEXT:   { vld v0, [s0]
; V4-NEXT:     sadd s1, s1, -1
; V4-NEXT:     sadd s0, s0, 4096
; V4-NEXT:   { vadd.f32 v1, v0, v0
; V4-NEXT:     scmp.ne p0, s1, 0
; V4-NEXT:   { vst v1, [s0 - 4096]
; V4-NEXT:     (p0) br .Lloop0_1
; V4-NEXT:   { nop }
; V4-NEXT:   { ret
; V4-NEXT:   { nop }
; V5-LABEL: .entry loop(
; V5-NEXT: .Lloop0_1:
; V5-NEXT:   { vld v0, [s0]
; V5-NEXT:     sadd s1, s1, -1
; V5-NEXT:     sadd s0, s0, 4096
; V5-NEXT:   { vadd.f32 v1, v0, v0
; V5-NEXT:     scmp.ne p0, s1, 0
; V5-NEXT:   { vst v1, [s0 - 4096]
; V5-NEXT:     (p0) br .Lloop0_1
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr <1024 x float>, ptr %p, i32 %i
  %v = load <1024 x float>, ptr %at
  %w = fadd <1024 x float> %v, %v
  store <1024 x float> %w, ptr %at
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %body
exit:
  ret void
}

define void @short_branch(ptr %p, <1024 x i32> %v, i32 %n) {
; V4-LABEL: .entry short_branch(
; V4-NEXT:   { scmp.eq p0, s1, 0
; V4-NEXT:     ret
; V4-NEXT:   { (!p0) vst v0, [s0]
; V5-LABEL: .entry short_branch(
; V5-NEXT:   { scmp.eq p0, s1, 0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { (!p0) vst v0, [s0]
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
entry:
  %skip = icmp eq i32 %n, 0
  br i1 %skip, label %exit, label %then
then:
  store <1024 x i32> %v, ptr %p
  br label %exit
exit:
  ret void
}

define void @check(i32 %n) {
; V4-LABEL: .entry check(
; V4-NEXT:   { scmp.ltu p0, s0, 8
; V4-NEXT:     ret
; V4-NEXT:   { (!p0) trap "too big"
; V4-NEXT:     print.s32 s0
; V5-LABEL: .entry check(
; V5-NEXT:   { scmp.ltu p0, s0, 8
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { (!p0) trap "too big"
; V5-NEXT:     print.s32 s0
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %ok = icmp ult i32 %n, 8
  call void @llvm.tile.check(i1 %ok, ptr @message)
  call void @llvm.tile.print.s32(i32 %n)
  ret void
}

; Both sides start in the delay slots.
define void @work_from_both_sides(ptr %p, <1024 x float> %v, i32 %n) {
; V4-LABEL: .entry work_from_both_sides(
; V4-NEXT:   { scmp.gt p0, s1, 7
; V4-NEXT:   { (!p0) eup.exp2.f32 v0
; V4-NEXT:     (p0) br .Lblock3_2
; V4-NEXT:   { nop }
; V4-NEXT:   { eup.pop v0
; V4-NEXT:     ret
; V4-NEXT:   { vst v0, [s0]
; V4-NEXT: .Lblock3_2:
; V4-NEXT:   { vmul.f32 v0, v0, v0
; V4-NEXT:     ret
; V4-NEXT:   { vst v0, [s0]
; V5-LABEL: .entry work_from_both_sides(
; V5-NEXT:   { scmp.gt p0, s1, 7
; V5-NEXT:   { (!p0) eup.exp2.f32 v0
; V5-NEXT:     (p0) br .Lblock3_2
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { eup.pop v0
; V5-NEXT:     ret
; V5-NEXT:   { vst v0, [s0]
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT: .Lblock3_2:
; V5-NEXT:   { vmul.f32 v0, v0, v0
; V5-NEXT:     ret
; V5-NEXT:   { nop }
; V5-NEXT:   { vst v0, [s0]
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
entry:
  %small = icmp slt i32 %n, 8
  br i1 %small, label %left, label %right
left:
  %e = call <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float> %v)
  store <1024 x float> %e, ptr %p
  ret void
right:
  %w = fmul <1024 x float> %v, %v
  store <1024 x float> %w, ptr %p
  ret void
}
declare <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float>)
