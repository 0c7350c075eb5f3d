; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -verify-machineinstrs -O0 -stop-after=tile-legalize < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V5
; RUN: llc-tile -mcpu=tpu-v4 -verify-machineinstrs -O0 -stop-after=tile-legalize < %s \
; RUN:   | FileCheck %s --check-prefixes=CHECK,V4

; Kernels spend their vector ALU slots on these, so their lengths are pinned.

define <1024 x float> @exp(<1024 x float> %x) {
; CHECK-LABEL: @exp(
; CHECK-NEXT:     %1 = fmul <1024 x float> %x, splat (float 0x3FF7154760000000)
; CHECK-NEXT:     %2 = call <1024 x float> @llvm.tile.eup.exp2.f32(<1024 x float> %1)
; CHECK-NEXT:     ret <1024 x float> %2
  %r = call afn <1024 x float> @llvm.exp(<1024 x float> %x)
  ret <1024 x float> %r
}

define <1024 x float> @log(<1024 x float> %x) {
; CHECK-LABEL: @log(
; CHECK-NEXT:     %1 = call <1024 x float> @llvm.tile.eup.log2.f32(<1024 x float> %x)
; CHECK-NEXT:     %2 = fmul <1024 x float> %1, splat (float 0x3FE62E4300000000)
; CHECK-NEXT:     ret <1024 x float> %2
  %r = call <1024 x float> @llvm.log(<1024 x float> %x)
  ret <1024 x float> %r
}

define <1024 x float> @tanh(<1024 x float> %x) {
; CHECK-LABEL: @tanh(
; CHECK-NEXT:     %1 = call <1024 x float> @llvm.tile.eup.tanh.f32(<1024 x float> %x)
; CHECK-NEXT:     ret <1024 x float> %1
  %r = call <1024 x float> @llvm.tanh(<1024 x float> %x)
  ret <1024 x float> %r
}

define <1024 x float> @reciprocal(<1024 x float> %x) {
; CHECK-LABEL: @reciprocal(
; CHECK-NEXT:     %1 = call <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float> %x)
; CHECK-NEXT:     %2 = call <1024 x float> @llvm.roundeven.v1024f32(<1024 x float> %1)
; CHECK-NEXT:     %3 = fmul <1024 x float> %2, %x
; CHECK-NEXT:     %4 = fcmp oeq <1024 x float> %3, splat (float 1.000000e+00)
; CHECK-NEXT:     %5 = select <1024 x i1> %4, <1024 x float> %2, <1024 x float> %1
; CHECK-NEXT:     ret <1024 x float> %5
  %r = fdiv afn <1024 x float> splat (float 1.0), %x
  ret <1024 x float> %r
}

define <1024 x float> @divide_by_constant(<1024 x float> %x) {
; CHECK-LABEL: @divide_by_constant(
; CHECK-NEXT:     %1 = fmul <1024 x float> %x, splat (float 0x3FD5555560000000)
; CHECK-NEXT:     ret <1024 x float> %1
  %r = fdiv afn <1024 x float> %x, splat (float 3.0)
  ret <1024 x float> %r
}

define <1024 x float> @divide(<1024 x float> %x, <1024 x float> %y) {
; CHECK-LABEL: @divide(
; CHECK-NEXT:     %1 = bitcast <1024 x float> %y to <1024 x i32>
; CHECK-NEXT:     %2 = and <1024 x i32> %1, splat (i32 2139095040)
; CHECK-NEXT:     %3 = xor <1024 x i32> %2, splat (i32 2139095040)
; CHECK-NEXT:     %4 = bitcast <1024 x i32> %3 to <1024 x float>
; CHECK-NEXT:     %5 = fcmp une <1024 x float> %y, %y
; CHECK-NEXT:     %6 = select <1024 x i1> %5, <1024 x float> %y, <1024 x float> %4
; CHECK-NEXT:     %7 = bitcast <1024 x float> %y to <1024 x i32>
; CHECK-NEXT:     %8 = and <1024 x i32> %7, splat (i32 -2139095041)
; CHECK-NEXT:     %9 = or <1024 x i32> %8, splat (i32 1073741824)
; CHECK-NEXT:     %10 = bitcast <1024 x i32> %9 to <1024 x float>
; CHECK-NEXT:     %11 = call <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float> %10)
; CHECK-NEXT:     %12 = bitcast <1024 x float> %11 to <1024 x i32>
; CHECK-NEXT:     %13 = and <1024 x i32> %12, splat (i32 -4096)
; CHECK-NEXT:     %14 = bitcast <1024 x i32> %13 to <1024 x float>
; CHECK-NEXT:     %15 = and <1024 x i32> %9, splat (i32 -4096)
; CHECK-NEXT:     %16 = bitcast <1024 x i32> %15 to <1024 x float>
; CHECK-NEXT:     %17 = fmul <1024 x float> %16, %14
; CHECK-NEXT:     %18 = fsub <1024 x float> splat (float 1.000000e+00), %17
; CHECK-NEXT:     %19 = fsub <1024 x float> %10, %16
; CHECK-NEXT:     %20 = fmul <1024 x float> %19, %14
; CHECK-NEXT:     %21 = fsub <1024 x float> %18, %20
; CHECK-NEXT:     %22 = fmul <1024 x float> %11, %21
; CHECK-NEXT:     %23 = fadd <1024 x float> %14, %22
; CHECK-NEXT:     %24 = call <1024 x float> @llvm.maximum.v1024f32(<1024 x float> %6, <1024 x float> splat (float 0x3830000000000000))
; CHECK-NEXT:     %25 = fmul <1024 x float> %23, %24
; CHECK-NEXT:     %26 = fmul <1024 x float> %x, %25
; CHECK-NEXT:     %27 = fmul <1024 x float> %6, splat (float 0x47B0000000000000)
; CHECK-NEXT:     %28 = call <1024 x float> @llvm.minimum.v1024f32(<1024 x float> %27, <1024 x float> splat (float 1.000000e+00))
; CHECK-NEXT:     %29 = fmul <1024 x float> %26, %28
; CHECK-NEXT:     %30 = call <1024 x float> @llvm.roundeven.v1024f32(<1024 x float> %29)
; CHECK-NEXT:     %31 = fmul <1024 x float> %30, %y
; CHECK-NEXT:     %32 = fcmp oeq <1024 x float> %31, %x
; CHECK-NEXT:     %33 = select <1024 x i1> %32, <1024 x float> %30, <1024 x float> %29
; CHECK-NEXT:     ret <1024 x float> %33
  %r = fdiv afn <1024 x float> %x, %y
  ret <1024 x float> %r
}

define <1024 x float> @sqrt(<1024 x float> %x) {
; CHECK-LABEL: @sqrt(
; CHECK-NEXT:     %1 = fcmp olt <1024 x float> %x, splat (float 1.000000e+00)
; CHECK-NEXT:     %2 = select <1024 x i1> %1, <1024 x float> splat (float 0x41F0000000000000), <1024 x float> splat (float 0x3DF0000000000000)
; CHECK-NEXT:     %3 = fmul <1024 x float> %x, %2
; CHECK-NEXT:     %4 = call <1024 x float> @llvm.tile.eup.rsqrt.f32(<1024 x float> %3)
; CHECK-NEXT:     %5 = fmul <1024 x float> %3, %4
; CHECK-NEXT:     %6 = bitcast <1024 x float> %5 to <1024 x i32>
; CHECK-NEXT:     %7 = add <1024 x i32> %6, splat (i32 2048)
; CHECK-NEXT:     %8 = and <1024 x i32> %7, splat (i32 -4096)
; CHECK-NEXT:     %9 = bitcast <1024 x i32> %8 to <1024 x float>
; CHECK-NEXT:     %10 = fmul <1024 x float> %9, %9
; CHECK-NEXT:     %11 = fsub <1024 x float> %3, %10
; CHECK-NEXT:     %12 = fmul <1024 x float> %4, splat (float 5.000000e-01)
; CHECK-NEXT:     %13 = fmul <1024 x float> %11, %12
; CHECK-NEXT:     %14 = fadd <1024 x float> %9, %13
; CHECK-NEXT:     %15 = select <1024 x i1> %1, <1024 x float> splat (float 0x3EF0000000000000), <1024 x float> splat (float 6.553600e+04)
; CHECK-NEXT:     %16 = fmul <1024 x float> %14, %15
; CHECK-NEXT:     %17 = call <1024 x float> @llvm.fabs.v1024f32(<1024 x float> %x)
; CHECK-NEXT:     %18 = fcmp oeq <1024 x float> %3, %17
; CHECK-NEXT:     %19 = select <1024 x i1> %18, <1024 x float> %3, <1024 x float> %16
; CHECK-NEXT:     ret <1024 x float> %19
  %r = call afn <1024 x float> @llvm.sqrt(<1024 x float> %x)
  ret <1024 x float> %r
}

define <1024 x i32> @multiply(<1024 x i32> %x, <1024 x i32> %y) {
; V5-LABEL: @multiply(
; V5-NEXT:     %r = mul <1024 x i32> %x, %y
; V5-NEXT:     ret <1024 x i32> %r
; V4-LABEL: @multiply(
; V4-NEXT:     %1 = and <1024 x i32> %x, splat (i32 2047)
; V4-NEXT:     %2 = sitofp <1024 x i32> %1 to <1024 x float>
; V4-NEXT:     %3 = lshr <1024 x i32> %x, splat (i32 11)
; V4-NEXT:     %4 = and <1024 x i32> %3, splat (i32 2047)
; V4-NEXT:     %5 = sitofp <1024 x i32> %4 to <1024 x float>
; V4-NEXT:     %6 = lshr <1024 x i32> %x, splat (i32 22)
; V4-NEXT:     %7 = sitofp <1024 x i32> %6 to <1024 x float>
; V4-NEXT:     %8 = and <1024 x i32> %y, splat (i32 2047)
; V4-NEXT:     %9 = sitofp <1024 x i32> %8 to <1024 x float>
; V4-NEXT:     %10 = lshr <1024 x i32> %y, splat (i32 11)
; V4-NEXT:     %11 = and <1024 x i32> %10, splat (i32 2047)
; V4-NEXT:     %12 = sitofp <1024 x i32> %11 to <1024 x float>
; V4-NEXT:     %13 = lshr <1024 x i32> %y, splat (i32 22)
; V4-NEXT:     %14 = sitofp <1024 x i32> %13 to <1024 x float>
; V4-NEXT:     %15 = fmul <1024 x float> %2, %9
; V4-NEXT:     %16 = fptosi <1024 x float> %15 to <1024 x i32>
; V4-NEXT:     %17 = fmul <1024 x float> %2, %12
; V4-NEXT:     %18 = fmul <1024 x float> %5, %9
; V4-NEXT:     %19 = fadd <1024 x float> %17, %18
; V4-NEXT:     %20 = fptosi <1024 x float> %19 to <1024 x i32>
; V4-NEXT:     %21 = shl <1024 x i32> %20, splat (i32 11)
; V4-NEXT:     %22 = add <1024 x i32> %16, %21
; V4-NEXT:     %23 = fmul <1024 x float> %2, %14
; V4-NEXT:     %24 = fmul <1024 x float> %5, %12
; V4-NEXT:     %25 = fadd <1024 x float> %23, %24
; V4-NEXT:     %26 = fmul <1024 x float> %7, %9
; V4-NEXT:     %27 = fadd <1024 x float> %25, %26
; V4-NEXT:     %28 = fptosi <1024 x float> %27 to <1024 x i32>
; V4-NEXT:     %29 = shl <1024 x i32> %28, splat (i32 22)
; V4-NEXT:     %30 = add <1024 x i32> %22, %29
; V4-NEXT:     ret <1024 x i32> %30
  %r = mul <1024 x i32> %x, %y
  ret <1024 x i32> %r
}

define <1024 x i32> @multiply_by_constant(<1024 x i32> %x) {
; V5-LABEL: @multiply_by_constant(
; V5-NEXT:     %r = mul <1024 x i32> %x, splat (i32 10)
; V5-NEXT:     ret <1024 x i32> %r
; V4-LABEL: @multiply_by_constant(
; V4-NEXT:     %1 = shl <1024 x i32> %x, splat (i32 1)
; V4-NEXT:     %2 = shl <1024 x i32> %x, splat (i32 3)
; V4-NEXT:     %3 = add <1024 x i32> %1, %2
; V4-NEXT:     ret <1024 x i32> %3
  %r = mul <1024 x i32> %x, splat (i32 10)
  ret <1024 x i32> %r
}
