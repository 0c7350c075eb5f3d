; RUN: llc-tile -mcpu=tpu-v5e -start-before=licm %s -o - | FileCheck %s

; A store that leaves a loop loses its alignment, and stays one instruction.
; CHECK-NOT: sst
; CHECK: vst
; CHECK-NOT: sst
define void @sunk(ptr %out, <1024 x float> %value) {
  store <1024 x float> %value, ptr %out, align 1
  ret void
}
