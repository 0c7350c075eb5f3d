; RUN: llc-tile -mcpu=%mcpu -native-only -verify-machineinstrs < %s | FileCheck %s

; A copy between each pair of memories, and semaphores.

declare i32 @llvm.tile.sem.read(ptr addrspace(3))
declare void @llvm.tile.dma.hbm.hbm(ptr addrspace(1), i32, ptr addrspace(1), i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.hbm.smem(ptr addrspace(1), i32, ptr addrspace(2), i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.hbm.vmem(ptr addrspace(1), i32, ptr, i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.level(i32, i32, i32)
declare void @llvm.tile.dma.smem.hbm(ptr addrspace(2), i32, ptr addrspace(1), i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.smem.smem(ptr addrspace(2), i32, ptr addrspace(2), i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.smem.vmem(ptr addrspace(2), i32, ptr, i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.vmem.hbm(ptr, i32, ptr addrspace(1), i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.vmem.smem(ptr, i32, ptr addrspace(2), i32, i32, ptr addrspace(3))
declare void @llvm.tile.dma.vmem.vmem(ptr, i32, ptr, i32, i32, ptr addrspace(3))
declare void @llvm.tile.sem.signal(ptr addrspace(3), i32)
declare void @llvm.tile.sem.wait(ptr addrspace(3), i32)

define void @dma_hbm_hbm(ptr addrspace(1) %a, i32 %b, ptr addrspace(1) %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_hbm_hbm(
; CHECK: dma.hbm.hbm s13, s10, s6, s7
  call void @llvm.tile.dma.hbm.hbm(ptr addrspace(1) %a, i32 %b, ptr addrspace(1) %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_hbm_smem(ptr addrspace(1) %a, i32 %b, ptr addrspace(2) %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_hbm_smem(
; CHECK: dma.hbm.smem s11, s12, s5, s6
  call void @llvm.tile.dma.hbm.smem(ptr addrspace(1) %a, i32 %b, ptr addrspace(2) %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_hbm_vmem(ptr addrspace(1) %a, i32 %b, ptr %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_hbm_vmem(
; CHECK: dma.hbm.vmem s11, s12, s5, s6
  call void @llvm.tile.dma.hbm.vmem(ptr addrspace(1) %a, i32 %b, ptr %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_level(i32 %a, i32 %b, i32 %c) {
; CHECK-LABEL: .entry dma_level(
; CHECK: dma.level s0, s1, s2
  call void @llvm.tile.dma.level(i32 %a, i32 %b, i32 %c)
  ret void
}

define void @dma_smem_hbm(ptr addrspace(2) %a, i32 %b, ptr addrspace(1) %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_smem_hbm(
; CHECK: dma.smem.hbm s10, s9, s5, s6
  call void @llvm.tile.dma.smem.hbm(ptr addrspace(2) %a, i32 %b, ptr addrspace(1) %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_smem_smem(ptr addrspace(2) %a, i32 %b, ptr addrspace(2) %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_smem_smem(
; CHECK: dma.smem.smem s8, s7, s4, s5
  call void @llvm.tile.dma.smem.smem(ptr addrspace(2) %a, i32 %b, ptr addrspace(2) %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_smem_vmem(ptr addrspace(2) %a, i32 %b, ptr %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_smem_vmem(
; CHECK: dma.smem.vmem s8, s7, s4, s5
  call void @llvm.tile.dma.smem.vmem(ptr addrspace(2) %a, i32 %b, ptr %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_vmem_hbm(ptr %a, i32 %b, ptr addrspace(1) %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_vmem_hbm(
; CHECK: dma.vmem.hbm s10, s9, s5, s6
  call void @llvm.tile.dma.vmem.hbm(ptr %a, i32 %b, ptr addrspace(1) %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_vmem_smem(ptr %a, i32 %b, ptr addrspace(2) %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_vmem_smem(
; CHECK: dma.vmem.smem s8, s7, s4, s5
  call void @llvm.tile.dma.vmem.smem(ptr %a, i32 %b, ptr addrspace(2) %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define void @dma_vmem_vmem(ptr %a, i32 %b, ptr %c, i32 %d, i32 %e, ptr addrspace(3) %f) {
; CHECK-LABEL: .entry dma_vmem_vmem(
; CHECK: dma.vmem.vmem s8, s7, s4, s5
  call void @llvm.tile.dma.vmem.vmem(ptr %a, i32 %b, ptr %c, i32 %d, i32 %e, ptr addrspace(3) %f)
  ret void
}

define i32 @sem_read(ptr addrspace(3) %a) {
; CHECK-LABEL: .entry sem_read(
; CHECK: sem.read s0, s0
  %r = call i32 @llvm.tile.sem.read(ptr addrspace(3) %a)
  ret i32 %r
}

define void @sem_signal(ptr addrspace(3) %a, i32 %b) {
; CHECK-LABEL: .entry sem_signal(
; CHECK: sem.signal s0, s1
  call void @llvm.tile.sem.signal(ptr addrspace(3) %a, i32 %b)
  ret void
}

define void @sem_wait(ptr addrspace(3) %a, i32 %b) {
; CHECK-LABEL: .entry sem_wait(
; CHECK: sem.wait s0, s1
  call void @llvm.tile.sem.wait(ptr addrspace(3) %a, i32 %b)
  ret void
}
