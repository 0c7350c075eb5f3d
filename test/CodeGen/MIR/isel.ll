; RUN: llc-tile -run-pass=tile-isel %s -o - | FileCheck %s

; Selection gives every operand a register.
; CHECK-LABEL: name: add_five
; CHECK:      %[[FIVE:[0-9]+]]:sr = SMOV 5
; CHECK-NEXT: SADD %{{[0-9]+}}, {{.*}}%[[FIVE]]
define i32 @add_five(i32 %a) {
  %r = add i32 %a, 5
  ret i32 %r
}
