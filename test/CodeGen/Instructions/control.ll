; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; Jumps through a register. control-flow.ll and calls.ll have the rest.

define i32 @indirect(ptr %to) {
; CHECK-LABEL: .entry indirect(
  indirectbr ptr %to, [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}
