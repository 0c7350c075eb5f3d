; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-shuffled-store -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Stores that pick a row for each sublane.

declare void @llvm.tile.store.shuffled(<1024 x i32>, ptr, i32, i32)

define void @store_shuffled(<1024 x i32> %a, ptr %b) {
; NATIVE-LABEL: .entry store_shuffled(
; NATIVE-NEXT:   { vst.shuffle v0, [s0], 0x01234567
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry store_shuffled(
; EMULATED-NEXT:   { vst v0, [s0 + 3584], sublanes=0x01
; EMULATED-NEXT:   { vst v0, [s0 + 2560], sublanes=0x02
; EMULATED-NEXT:   { vst v0, [s0 + 1536], sublanes=0x04
; EMULATED-NEXT:   { vst v0, [s0 + 512], sublanes=0x08
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vst v0, [s0 - 512], sublanes=0x10
; EMULATED-NEXT:   { vst v0, [s0 - 1536], sublanes=0x20
; EMULATED-NEXT:   { vst v0, [s0 - 2560], sublanes=0x40
; EMULATED-NEXT:   { vst v0, [s0 - 3584], sublanes=0x80
  call void @llvm.tile.store.shuffled(<1024 x i32> %a, ptr %b, i32 19088743, i32 255)
  ret void
}
