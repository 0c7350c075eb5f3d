; RUN: llc-tile -mcpu=tpu-v4 < %s | FileCheck %s
; RUN: not llc-tile -mcpu=tpu-v6e < %s 2>&1 | FileCheck %s --check-prefix=OTHER

; CHECK: .cpu "tpu-v4"
; OTHER: error: the target-cpu or target-features of 'own' differ from -mcpu and -mattr

define void @foreign() "target-cpu"="x86-64" {
  ret void
}

define void @own() "target-cpu"="pufferfish" {
  ret void
}
