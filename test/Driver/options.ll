; The options that llc-tile shares with llc.

; RUN: llc-tile < %s | FileCheck %s --check-prefixes=ASM,V5E
; RUN: llvm-as %s -o %t.bc && llc-tile %t.bc && FileCheck %s --check-prefix=ASM < %t.s
; RUN: llc-tile -O0 -mtriple=tile %s -o - | FileCheck %s --check-prefix=ASM
; RUN: llc-tile -filetype=null %s | count 0
; V5E: .cpu "tpu-v5e"
; ASM: .entry twice(vmem)
; ASM: vadd.f32

; RUN: llc-tile -mcpu=viperfish < %s | FileCheck %s --check-prefix=V5P
; RUN: llc-tile "-mcpu=TPU v5" < %s | FileCheck %s --check-prefix=V5P
; V5P: .cpu "tpu-v5p"
; RUN: llc-tile -mcpu=tpu-v4 -mattr=+valu-bf16,-gather-lanes,-mxu-int8 < %s \
; RUN:   | FileCheck %s --check-prefix=FEATURES
; FEATURES: .cpu "tpu-v4", "-gather-lanes,+valu-bf16"

; RUN: llc-tile -mcpu=help | FileCheck %s --check-prefix=HELP
; RUN: llc-tile -mattr=help | FileCheck %s --check-prefix=HELP
; HELP: tpu-v2 also jellyfish, TPU v2
; HELP: tpu-7x
; HELP: mxu-int8 8-bit integer matrix operands

; RUN: llc-tile -stop-after=tile-fold-operands %s -o %t.mir
; RUN: FileCheck %s --check-prefix=MIR < %t.mir
; RUN: llc-tile -start-after=tile-fold-operands -verify-machineinstrs %t.mir -o - \
; RUN:   | FileCheck %s --check-prefix=ASM
; RUN: llc-tile -x mir -run-pass=tile-schedule < %t.mir | FileCheck %s --check-prefix=MIR
; MIR: name: twice
; MIR: VADD_F32

; RUN: llc-tile -filetype=null -print-after-all -time-passes %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=PASSES
; PASSES: IR Dump After Tile scheduling
; PASSES: IR Dump After Tile bundling
; PASSES: Pass execution timing report

; RUN: llc-tile -filetype=null -pass-remarks-analysis=prologepilog \
; RUN:   -pass-remarks-output=%t.yaml %s 2>&1 | FileCheck %s --check-prefix=REMARK
; RUN: FileCheck %s --check-prefix=YAML < %t.yaml
; REMARK: options.ll:[[@LINE+3]]:0: remark: 0 stack bytes
; YAML: Pass: prologepilog

define void @twice(ptr %p) {
  %v = load <1024 x float>, ptr %p
  %w = fadd <1024 x float> %v, %v
  store <1024 x float> %w, ptr %p
  ret void
}
