; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,LATE,V5 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v6e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,LATE,V6 --allow-unused-prefixes

; Vector loads and stores, and how many a bundle holds.

declare <1024 x i32> @llvm.tile.load(ptr, i32, i32)
declare void @llvm.tile.store.masked(<1024 x i32>, <1024 x i1>, ptr, i32, i32)
declare <1024 x i32> @llvm.tile.load.shuffled(ptr, i32, i32)

@from = global [4 x <1024 x i32>] poison
@to = global [4 x <1024 x i32>] poison

define void @copy_three() {
; V4-LABEL: .entry copy_three(
; V4-NEXT:   { vld v0, [0 + 4096]
; V4-NEXT:   { vst v0, [0 + 20480]
; V4-NEXT:     vld v1, [0 + 8192]
; V4-NEXT:   { vst v1, [0 + 24576]
; V4-NEXT:     vld v2, [0 + 12288]
; V4-NEXT:     ret
; V4-NEXT:   { vst v2, [0 + 28672]
; V5-LABEL: .entry copy_three(
; V5-NEXT:   { vld v0, [0 + 4096]
; V5-NEXT:     vld v1, [0 + 8192]
; V5-NEXT:     vld v2, [0 + 12288]
; V5-NEXT:     ret
; V5-NEXT:   { vst v0, [0 + 20480]
; V5-NEXT:   { vst v1, [0 + 24576]
; V5-NEXT:   { vst v2, [0 + 28672]
; V5-NEXT:   { nop }
; V6-LABEL: .entry copy_three(
; V6-NEXT:   { vld v0, [0 + 4096]
; V6-NEXT:     vld v1, [0 + 8192]
; V6-NEXT:     vld v2, [0 + 12288]
; V6-NEXT:     ret
; V6-NEXT:   { vst v0, [0 + 20480]
; V6-NEXT:     vst v1, [0 + 24576]
; V6-NEXT:   { vst v2, [0 + 28672]
; V6-NEXT:   { nop }
; V6-NEXT:   { nop }
  %v0 = load <1024 x i32>, ptr getelementptr (<1024 x i32>, ptr @from, i32 0)
  store <1024 x i32> %v0, ptr getelementptr (<1024 x i32>, ptr @to, i32 0)
  %v1 = load <1024 x i32>, ptr getelementptr (<1024 x i32>, ptr @from, i32 1)
  store <1024 x i32> %v1, ptr getelementptr (<1024 x i32>, ptr @to, i32 1)
  %v2 = load <1024 x i32>, ptr getelementptr (<1024 x i32>, ptr @from, i32 2)
  store <1024 x i32> %v2, ptr getelementptr (<1024 x i32>, ptr @to, i32 2)
  ret void
}

define void @strided(ptr %p, <1024 x i32> %c) {
; V4-LABEL: .entry strided(
; V4-NEXT:   { vcmp.ne m0, v0, 0
; V4-NEXT:     vld v1, [s0 + 1024], stride=0
; V4-NEXT:     ret
; V4-NEXT:   { vst.masked v1, m0, [0 + 20480], stride=-1, sublanes=0x01
; LATE-LABEL: .entry strided(
; LATE-NEXT:   { vcmp.ne m0, v0, 0
; LATE-NEXT:     vld v1, [s0 + 1024], stride=0
; LATE-NEXT:     ret
; LATE-NEXT:   { vst.masked v1, m0, [0 + 20480], stride=-1, sublanes=0x01
; LATE-NEXT:   { nop }
; LATE-NEXT:   { nop }
; LATE-NEXT:   { nop }
  %q = getelementptr i8, ptr %p, i32 1024
  %v = call <1024 x i32> @llvm.tile.load(ptr %q, i32 0, i32 255)
  %m = icmp ne <1024 x i32> %c, zeroinitializer
  call void @llvm.tile.store.masked(<1024 x i32> %v, <1024 x i1> %m, ptr @to, i32 -1, i32 1)
  ret void
}

define <1024 x i32> @shuffled(ptr %p) {
; V4-LABEL: .entry shuffled(
; V4-NEXT:   { vld.shuffle v0, [s0], 16, sublanes=0x03
; V4-NEXT:     ret
; V4-NEXT:   { nop }
; LATE-LABEL: .entry shuffled(
; LATE-NEXT:   { vld.shuffle v0, [s0], 16, sublanes=0x03
; LATE-NEXT:     ret
; LATE-NEXT:   { nop }
; LATE-NEXT:   { nop }
; LATE-NEXT:   { nop }
; LATE-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.load.shuffled(ptr %p, i32 16, i32 3)
  ret <1024 x i32> %r
}
