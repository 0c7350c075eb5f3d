; RUN: llc-tile -mcpu=%mcpu -verify-machineinstrs < %s | FileCheck %s

; A jump through a register. control-flow.ll and calls.ll have the other jumps.

define i32 @indirect(i1 %first) {
; CHECK-LABEL: .entry indirect(
; CHECK: smov {{s[0-9]+}}, .Ltmp
; CHECK: br.ind s{{[0-9]+}}
; CHECK: .Ltmp{{[01]}}:
; CHECK: .Ltmp{{[01]}}:
  %to = select i1 %first, ptr blockaddress(@indirect, %one), ptr blockaddress(@indirect, %two)
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}
