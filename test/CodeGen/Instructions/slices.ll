; RUN: llc-tile -mcpu=%mcpu -devices=4 -native-only -verify-machineinstrs < %s | FileCheck %s

; What reaches another core.

; CHECK: .slice 4, 1

declare i32 @llvm.tile.core.id()
declare i32 @llvm.tile.device.id()
declare ptr addrspace(3) @llvm.tile.sem.barrier(i32)
declare void @llvm.tile.dma.remote(ptr addrspace(3), i32, i32)
declare void @llvm.tile.dma.vmem.vmem(ptr, i32, ptr, i32, i32, ptr addrspace(3))
declare void @llvm.tile.sem.signal.remote(ptr addrspace(3), i32, i32, i32)

define void @signal() {
; CHECK-LABEL: .entry signal
; CHECK-DAG: device.id [[DEVICE:s[0-9]+]]
; CHECK-DAG: core.id [[CORE:s[0-9]+]]
; CHECK-DAG: sem.barrier [[BARRIER:s[0-9]+]], 3
; CHECK-DAG: sxor [[PEER:s[0-9]+]], [[DEVICE]], 1
; CHECK: sem.signal.remote [[BARRIER]], 2, [[PEER]], [[CORE]]
  %device = call i32 @llvm.tile.device.id()
  %core = call i32 @llvm.tile.core.id()
  %barrier = call ptr addrspace(3) @llvm.tile.sem.barrier(i32 3)
  %peer = xor i32 %device, 1
  call void @llvm.tile.sem.signal.remote(ptr addrspace(3) %barrier, i32 2, i32 %peer, i32 %core)
  ret void
}

define void @copy(ptr %to, ptr %from, ptr addrspace(3) %sent, ptr addrspace(3) %received, i32 %peer) {
; CHECK-LABEL: .entry copy(
; CHECK: dma.remote s2, s4, 0
; CHECK: dma.vmem.vmem s0, s1, 128, s3
  call void @llvm.tile.dma.remote(ptr addrspace(3) %sent, i32 %peer, i32 0)
  call void @llvm.tile.dma.vmem.vmem(ptr %to, i32 0, ptr %from, i32 0, i32 128, ptr addrspace(3) %received)
  ret void
}
