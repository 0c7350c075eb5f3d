; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; The calling convention, and the two stacks.

define internal <1024 x i32> @callee(<1024 x i32> %v, i32 %n) noinline {
; V4-LABEL: .function callee
; V4-NEXT:   { ret
; V4-NEXT:   { nop }
; V5-LABEL: .function callee
; V5-NEXT:   { ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  ret <1024 x i32> %v
}

define <1024 x i32> @keeps_values(<1024 x i32> %v, i32 %n) {
; V4-LABEL: .entry keeps_values(
; V4-NEXT:   { sadd s31, s31, -8
; V4-NEXT:     sadd s30, s30, -4096 }
; V4-NEXT:   { sst s29, [s31 + 4]
; V4-NEXT:     smov s16, s0
; V4-NEXT:     vst v0, [s30]
; V4-NEXT:   { call callee
; V4-NEXT:   { nop }
; V4-NEXT:   { smov s0, s16
; V4-NEXT:     call callee
; V4-NEXT:   { nop }
; V4-NEXT:   { vld v1, [s30]
; V4-NEXT:     sadd s30, s30, 4096
; V4-NEXT:     sld s29, [s31 + 4]
; V4-NEXT:   { vadd v0, v0, v1
; V4-NEXT:     sadd s31, s31, 8 }
; V4-NEXT:   { ret
; V4-NEXT:   { nop }
; V5-LABEL: .entry keeps_values(
; V5-NEXT:   { sadd s31, s31, -8
; V5-NEXT:     sadd s30, s30, -4096 }
; V5-NEXT:   { sst s29, [s31 + 4]
; V5-NEXT:     smov s16, s0
; V5-NEXT:     vst v0, [s30]
; V5-NEXT:   { call callee
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { smov s0, s16
; V5-NEXT:     call callee
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { vld v1, [s30]
; V5-NEXT:     sadd s30, s30, 4096
; V5-NEXT:     sld s29, [s31 + 4]
; V5-NEXT:   { vadd v0, v0, v1
; V5-NEXT:     sadd s31, s31, 8 }
; V5-NEXT:   { ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %x = call <1024 x i32> @callee(<1024 x i32> %v, i32 %n)
  %y = call <1024 x i32> @callee(<1024 x i32> %x, i32 %n)
  %r = add <1024 x i32> %y, %v
  ret <1024 x i32> %r
}

define i32 @indirect(ptr %f) {
; V4-LABEL: .entry indirect(
; V4-NEXT:   { sadd s31, s31, -8
; V4-NEXT:     smov s1, s0 }
; V4-NEXT:   { sst s29, [s31 + 4]
; V4-NEXT:     smov s0, callee
; V4-NEXT:   { call.ind s1
; V4-NEXT:   { nop }
; V4-NEXT:   { sld s29, [s31 + 4]
; V4-NEXT:     sadd s31, s31, 8 }
; V4-NEXT:   { ret
; V4-NEXT:   { nop }
; V5-LABEL: .entry indirect(
; V5-NEXT:   { sadd s31, s31, -8
; V5-NEXT:     smov s1, s0 }
; V5-NEXT:   { sst s29, [s31 + 4]
; V5-NEXT:     smov s0, callee
; V5-NEXT:   { call.ind s1
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { sld s29, [s31 + 4]
; V5-NEXT:     sadd s31, s31, 8 }
; V5-NEXT:   { ret
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  %r = call i32 %f(ptr @callee)
  ret i32 %r
}

define i32 @seventeenth_argument([16 x i32] %first, i32 %n) {
; V4-LABEL: .entry seventeenth_argument(
; V4-NEXT:   { sadd s31, s31, -8 }
; V4-NEXT:   { sld s0, [s31 + 4]
; V4-NEXT:     sadd s31, s31, 8 }
; V4-NEXT:   { ret
; V4-NEXT:   { sadd s0, s0, 1
; V5-LABEL: .entry seventeenth_argument(
; V5-NEXT:   { sadd s31, s31, -8
; V5-NEXT:     ret
; V5-NEXT:   { sld s0, [s31 + 4]
; V5-NEXT:     sadd s31, s31, 8 }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { sadd s0, s0, 1
  %r = add i32 %n, 1
  ret i32 %r
}
