; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -O0 -stop-after=tile-legalize < %s | FileCheck %s

; Vectors become registers, and accesses cover whole rows.

define void @two_registers(ptr %p) {
; CHECK-LABEL: @two_registers(
; CHECK-NEXT:     %1 = load <1024 x i32>, ptr %p, align 512
; CHECK-NEXT:     %2 = getelementptr i8, ptr %p, i32 4096
; CHECK-NEXT:     %3 = load <1024 x i32>, ptr %2, align 512
; CHECK-NEXT:     %4 = bitcast <1024 x i32> %1 to <1024 x float>
; CHECK-NEXT:     %5 = bitcast <1024 x i32> %1 to <1024 x float>
; CHECK-NEXT:     %6 = fadd <1024 x float> %4, %5
; CHECK-NEXT:     %7 = bitcast <1024 x float> %6 to <1024 x i32>
; CHECK-NEXT:     %8 = bitcast <1024 x i32> %3 to <1024 x float>
; CHECK-NEXT:     %9 = bitcast <1024 x i32> %3 to <1024 x float>
; CHECK-NEXT:     %10 = fadd <1024 x float> %8, %9
; CHECK-NEXT:     %11 = bitcast <1024 x float> %10 to <1024 x i32>
; CHECK-NEXT:     store <1024 x i32> %7, ptr %p, align 512
; CHECK-NEXT:     %12 = getelementptr i8, ptr %p, i32 4096
; CHECK-NEXT:     store <1024 x i32> %11, ptr %12, align 512
; CHECK-NEXT:     ret void
  %x = load <2048 x float>, ptr %p, align 512
  %r = fadd <2048 x float> %x, %x
  store <2048 x float> %r, ptr %p, align 512
  ret void
}

define void @two_rows(ptr %p) {
; CHECK-LABEL: @two_rows(
; CHECK-NEXT:     %1 = call <1024 x i32> @llvm.tile.load(ptr %p, i32 1, i32 3)
; CHECK-NEXT:     %2 = add <1024 x i32> %1, %1
; CHECK-NEXT:     call void @llvm.tile.store(<1024 x i32> %2, ptr %p, i32 1, i32 3)
; CHECK-NEXT:     ret void
  %x = load <256 x i32>, ptr %p, align 512
  %r = add <256 x i32> %x, %x
  store <256 x i32> %r, ptr %p, align 512
  ret void
}

define <1024 x i32> @unaligned(ptr %p) {
; CHECK-LABEL: @unaligned(
; CHECK-NEXT:     %1 = ptrtoint ptr %p to i32
; CHECK-NEXT:     %2 = and i32 %1, 511
; CHECK-NEXT:     %3 = lshr i32 %2, 2
; CHECK-NEXT:     %4 = add i32 %2, 4096
; CHECK-NEXT:     %5 = add i32 %4, 511
; CHECK-NEXT:     %6 = lshr i32 %5, 9
; CHECK-NEXT:     %7 = sub i32 0, %2
; CHECK-NEXT:     %8 = getelementptr i8, ptr %p, i32 %7
; CHECK-NEXT:     %9 = call <1024 x i32> @llvm.tile.load(ptr %8, i32 1, i32 255)
; CHECK-NEXT:     %10 = sub i32 0, %2
; CHECK-NEXT:     %11 = getelementptr i8, ptr %p, i32 %10
; CHECK-NEXT:     %12 = getelementptr i8, ptr %11, i32 512
; CHECK-NEXT:     %13 = sub i32 %6, 1
; CHECK-NEXT:     %14 = call i32 @llvm.smax.i32(i32 %13, i32 0)
; CHECK-NEXT:     %15 = call i32 @llvm.smin.i32(i32 %14, i32 8)
; CHECK-NEXT:     %16 = shl i32 1, %15
; CHECK-NEXT:     %17 = sub i32 %16, 1
; CHECK-NEXT:     %18 = call <1024 x i32> @llvm.tile.load(ptr %12, i32 1, i32 %17)
; CHECK-NEXT:     %19 = call <1024 x i1> @llvm.tile.mask.rect(i32 0, i32 8, i32 %3, i32 128)
; CHECK-NEXT:     %20 = select <1024 x i1> %19, <1024 x i32> %9, <1024 x i32> %18
; CHECK-NEXT:     %21 = sub i32 0, %3
; CHECK-NEXT:     %22 = call <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32> %20, i32 %21)
; CHECK-NEXT:     ret <1024 x i32> %22
  %r = load <1024 x i32>, ptr %p, align 4
  ret <1024 x i32> %r
}

; Neighbours in memory stay in one lane, so widening them moves nothing.
define void @packed(ptr %p) {
; CHECK-LABEL: @packed(
; CHECK-NEXT:     %1 = load <1024 x i32>, ptr %p, align 512
; CHECK-NEXT:     %2 = and <1024 x i32> %1, splat (i32 65535)
; CHECK-NEXT:     %3 = lshr <1024 x i32> %1, splat (i32 16)
; CHECK-NEXT:     %4 = shl <1024 x i32> %2, splat (i32 16)
; CHECK-NEXT:     %5 = shl <1024 x i32> %3, splat (i32 16)
; CHECK-NEXT:     %6 = bitcast <1024 x i32> %4 to <1024 x float>
; CHECK-NEXT:     %7 = bitcast <1024 x i32> %4 to <1024 x float>
; CHECK-NEXT:     %8 = fmul <1024 x float> %6, %7
; CHECK-NEXT:     %9 = bitcast <1024 x i32> %5 to <1024 x float>
; CHECK-NEXT:     %10 = bitcast <1024 x i32> %5 to <1024 x float>
; CHECK-NEXT:     %11 = fmul <1024 x float> %9, %10
; CHECK-NEXT:     %12 = call <1024 x i32> @llvm.tile.pack.i.bf16(<1024 x float> %8, <1024 x float> %11)
; CHECK-NEXT:     store <1024 x i32> %12, ptr %p, align 512
; CHECK-NEXT:     ret void
  %x = load <2048 x bfloat>, ptr %p, align 512
  %wide = fpext <2048 x bfloat> %x to <2048 x float>
  %square = fmul <2048 x float> %wide, %wide
  %r = fptrunc <2048 x float> %square to <2048 x bfloat>
  store <2048 x bfloat> %r, ptr %p, align 512
  ret void
}

define <1024 x i32> @ramp() {
; CHECK-LABEL: @ramp(
; CHECK-NEXT:     %1 = call <1024 x i32> @llvm.tile.iota()
; CHECK-NEXT:     ret <1024 x i32> %1
  %r = call <1024 x i32> @llvm.stepvector()
  ret <1024 x i32> %r
}

define <4 x i32> @shuffle(<4 x i32> %x, <4 x i32> %y) {
; CHECK-LABEL: @shuffle(
; CHECK-NEXT:     %1 = call <1024 x i32> @llvm.tile.xlu.rotate(<1024 x i32> %x, i32 127)
; CHECK-NEXT:     %2 = call <1024 x i1> @llvm.tile.mask.rect(i32 0, i32 1, i32 2, i32 4)
; CHECK-NEXT:     %3 = select <1024 x i1> %2, <1024 x i32> %y, <1024 x i32> %1
; CHECK-NEXT:     ret <1024 x i32> %3
  %r = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 1, i32 2, i32 6, i32 7>
  ret <4 x i32> %r
}

define i32 @scalar_local(i32 %i) {
; CHECK-LABEL: @scalar_local(
; CHECK-NEXT:     %array = alloca [4 x i32], align 8, addrspace(2)
; CHECK-NEXT:     %at = getelementptr i32, ptr addrspace(2) %array, i32 %i
; CHECK-NEXT:     store i32 %i, ptr addrspace(2) %at, align 4
; CHECK-NEXT:     %r = load i32, ptr addrspace(2) %array, align 4
; CHECK-NEXT:     ret i32 %r
  %array = alloca [4 x i32], align 16
  %at = getelementptr i32, ptr %array, i32 %i
  store i32 %i, ptr %at
  %r = load i32, ptr %array
  ret i32 %r
}
