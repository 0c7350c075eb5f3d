; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v4 -mattr=-shuffled-load -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Loads that pick a row for each sublane.

declare <1024 x i32> @llvm.tile.load.shuffled(ptr, i32, i32)

define <1024 x i32> @load_shuffled(ptr %a) {
; NATIVE-LABEL: .entry load_shuffled(
; NATIVE-NEXT:   { vld.shuffle v0, [s0], 0x01234567
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry load_shuffled(
; EMULATED-NEXT:   { vld v0, [s0 + 3584], sublanes=0x01
; EMULATED-NEXT:   { vld v1, [s0 + 2560], sublanes=0x02
; EMULATED-NEXT:   { vor v2, v0, v1
; EMULATED-NEXT:     vld v3, [s0 + 1536], sublanes=0x04
; EMULATED-NEXT:   { vor v4, v2, v3
; EMULATED-NEXT:     vld v5, [s0 + 512], sublanes=0x08
; EMULATED-NEXT:   { vor v6, v4, v5
; EMULATED-NEXT:     vld v7, [s0 - 512], sublanes=0x10
; EMULATED-NEXT:   { vor v8, v6, v7
; EMULATED-NEXT:     vld v9, [s0 - 1536], sublanes=0x20
; EMULATED-NEXT:   { vor v10, v8, v9
; EMULATED-NEXT:     vld v11, [s0 - 2560], sublanes=0x40
; EMULATED-NEXT:   { vor v12, v10, v11
; EMULATED-NEXT:     vld v13, [s0 - 3584], sublanes=0x80
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v0, v12, v13
  %r = call <1024 x i32> @llvm.tile.load.shuffled(ptr %a, i32 19088743, i32 255)
  ret <1024 x i32> %r
}
