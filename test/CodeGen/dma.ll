; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4 --allow-unused-prefixes
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5 --allow-unused-prefixes

; DMA and semaphores. Starting a DMA takes both scalar slots from v5 on.

declare void @llvm.tile.dma.level(i32, i32, i32)
declare void @llvm.tile.dma.vmem.hbm(ptr, i32, ptr addrspace(1), i32, i32, ptr addrspace(3))
declare void @llvm.tile.sem.wait(ptr addrspace(3), i32)
declare void @llvm.tile.dma.hbm.vmem(ptr addrspace(1), i32, ptr, i32, i32, ptr addrspace(3))
declare void @llvm.tile.sem.signal(ptr addrspace(3), i32)
declare i32 @llvm.tile.sem.read(ptr addrspace(3))

@array = addrspace(1) global [65536 x i8] poison
@block = global [8192 x i8] poison
@done = addrspace(3) global i32 poison

define <1024 x i32> @fetch(i32 %at) {
; V4-LABEL: .entry fetch(
; V4-NEXT:   { dma.level 2, 128, 512
; V4-NEXT:     sadd s1, s0, 16
; V4-NEXT:   { dma.vmem.hbm 512, s1, 128, 4
; V4-NEXT:   { sem.wait 4, 256
; V4-NEXT:     ret
; V4-NEXT:   { vld v0, [0 + 512]
; V5-LABEL: .entry fetch(
; V5-NEXT:   { dma.level 2, 128, 512
; V5-NEXT:     sadd s1, s0, 16
; V5-NEXT:   { dma.vmem.hbm 512, s1, 128, 4
; V5-NEXT:   { sem.wait 4, 256
; V5-NEXT:     ret
; V5-NEXT:   { vld v0, [0 + 512]
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  call void @llvm.tile.dma.level(i32 2, i32 128, i32 512)
  call void @llvm.tile.dma.vmem.hbm(ptr @block, i32 0, ptr addrspace(1) @array, i32 %at, i32 128, ptr addrspace(3) @done)
  call void @llvm.tile.sem.wait(ptr addrspace(3) @done, i32 256)
  %r = load <1024 x i32>, ptr @block
  ret <1024 x i32> %r
}

define void @wide_pointer(ptr addrspace(1) %p) {
; V4-LABEL: .entry wide_pointer(
; V4-NEXT:   { sshr s2, s0, 5
; V4-NEXT:     sshl s3, s1, 27
; V4-NEXT:   { sor s4, s3, s2
; V4-NEXT:   { sadd s5, s4, 16
; V4-NEXT:     ret
; V4-NEXT:   { dma.hbm.vmem s5, 512, 128, 4
; V5-LABEL: .entry wide_pointer(
; V5-NEXT:   { sshr s2, s0, 5
; V5-NEXT:     sshl s3, s1, 27
; V5-NEXT:   { sor s4, s3, s2
; V5-NEXT:     ret
; V5-NEXT:   { sadd s5, s4, 16
; V5-NEXT:   { dma.hbm.vmem s5, 512, 128, 4
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  call void @llvm.tile.dma.hbm.vmem(ptr addrspace(1) %p, i32 16, ptr @block, i32 0, i32 128, ptr addrspace(3) @done)
  ret void
}

define i32 @count() {
; V4-LABEL: .entry count(
; V4-NEXT:   { sem.signal 4, 3
; V4-NEXT:     ret
; V4-NEXT:   { sem.read s0, 4
; V5-LABEL: .entry count(
; V5-NEXT:   { sem.signal 4, 3
; V5-NEXT:     ret
; V5-NEXT:   { sem.read s0, 4
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
; V5-NEXT:   { nop }
  call void @llvm.tile.sem.signal(ptr addrspace(3) @done, i32 3)
  %r = call i32 @llvm.tile.sem.read(ptr addrspace(3) @done)
  ret i32 %r
}
