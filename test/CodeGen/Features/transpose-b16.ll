; RUN: llc-tile -mcpu=tpu-v4 -native-only < %s | FileCheck %s --check-prefix=NATIVE
; RUN: not llc-tile -mcpu=tpu-v4 -mattr=-transpose-b16 < %s 2>&1 | FileCheck %s --check-prefix=MISSING

; Transpose of packed 16-bit data. Only kernels can do without it, by widening their elements.
; MISSING: error: {{.*}} needs the feature {{.?}}transpose-b16

declare <1024 x i32> @llvm.tile.xlu.pop(i32)
declare void @llvm.tile.xlu.transpose.b16(i32, <1024 x i32>)
declare void @llvm.tile.xlu.transpose.b16.end(i32, <1024 x i32>, i32)

define <1024 x i32> @transpose(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry transpose(
; NATIVE: xlu.transpose.b16 u0
; NATIVE: xlu.transpose.b16.end u0
; NATIVE: xlu.pop v0, u0
  call void @llvm.tile.xlu.transpose.b16(i32 0, <1024 x i32> %a)
  call void @llvm.tile.xlu.transpose.b16.end(i32 0, <1024 x i32> %b, i32 1)
  %r = call <1024 x i32> @llvm.tile.xlu.pop(i32 0)
  ret <1024 x i32> %r
}
