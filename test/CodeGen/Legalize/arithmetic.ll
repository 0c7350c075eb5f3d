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
; CHECK-NEXT:     %2 = bitcast <1024 x float> %1 to <1024 x i32>
; CHECK-NEXT:     %3 = call <1024 x float> @llvm.roundeven.v1024f32(<1024 x float> %1)
; CHECK-NEXT:     %4 = bitcast <1024 x float> %3 to <1024 x i32>
; CHECK-NEXT:     %5 = fmul <1024 x float> %3, %x
; CHECK-NEXT:     %6 = fcmp oeq <1024 x float> %5, splat (float 1.000000e+00)
; CHECK-NEXT:     %7 = select <1024 x i1> %6, <1024 x i32> %4, <1024 x i32> %2
; CHECK-NEXT:     %8 = bitcast <1024 x i32> %7 to <1024 x float>
; CHECK-NEXT:     ret <1024 x float> %8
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
; CHECK-NEXT:     %4 = fcmp une <1024 x float> %y, %y
; CHECK-NEXT:     %5 = select <1024 x i1> %4, <1024 x i32> %1, <1024 x i32> %3
; CHECK-NEXT:     %6 = and <1024 x i32> %1, splat (i32 -2139095041)
; CHECK-NEXT:     %7 = or <1024 x i32> %6, splat (i32 1073741824)
; CHECK-NEXT:     %8 = bitcast <1024 x i32> %7 to <1024 x float>
; CHECK-NEXT:     %9 = call <1024 x float> @llvm.tile.eup.rcp.f32(<1024 x float> %8)
; CHECK-NEXT:     %10 = bitcast <1024 x float> %9 to <1024 x i32>
; CHECK-NEXT:     %11 = and <1024 x i32> %10, splat (i32 -4096)
; CHECK-NEXT:     %12 = and <1024 x i32> %7, splat (i32 -4096)
; CHECK-NEXT:     %13 = bitcast <1024 x i32> %12 to <1024 x float>
; CHECK-NEXT:     %14 = bitcast <1024 x i32> %11 to <1024 x float>
; CHECK-NEXT:     %15 = fmul <1024 x float> %13, %14
; CHECK-NEXT:     %16 = fsub <1024 x float> splat (float 1.000000e+00), %15
; CHECK-NEXT:     %17 = bitcast <1024 x i32> %7 to <1024 x float>
; CHECK-NEXT:     %18 = bitcast <1024 x i32> %12 to <1024 x float>
; CHECK-NEXT:     %19 = fsub <1024 x float> %17, %18
; CHECK-NEXT:     %20 = bitcast <1024 x i32> %11 to <1024 x float>
; CHECK-NEXT:     %21 = fmul <1024 x float> %19, %20
; CHECK-NEXT:     %22 = fsub <1024 x float> %16, %21
; CHECK-NEXT:     %23 = fmul <1024 x float> %9, %22
; CHECK-NEXT:     %24 = bitcast <1024 x i32> %11 to <1024 x float>
; CHECK-NEXT:     %25 = fadd <1024 x float> %24, %23
; CHECK-NEXT:     %26 = bitcast <1024 x i32> %5 to <1024 x float>
; CHECK-NEXT:     %27 = call <1024 x float> @llvm.maximum.v1024f32(<1024 x float> %26, <1024 x float> splat (float 0x3830000000000000))
; CHECK-NEXT:     %28 = fmul <1024 x float> %25, %27
; CHECK-NEXT:     %29 = fmul <1024 x float> %x, %28
; CHECK-NEXT:     %30 = bitcast <1024 x i32> %5 to <1024 x float>
; CHECK-NEXT:     %31 = fmul <1024 x float> %30, splat (float 0x47B0000000000000)
; CHECK-NEXT:     %32 = call <1024 x float> @llvm.minimum.v1024f32(<1024 x float> %31, <1024 x float> splat (float 1.000000e+00))
; CHECK-NEXT:     %33 = fmul <1024 x float> %29, %32
; CHECK-NEXT:     %34 = bitcast <1024 x float> %33 to <1024 x i32>
; CHECK-NEXT:     %35 = call <1024 x float> @llvm.roundeven.v1024f32(<1024 x float> %33)
; CHECK-NEXT:     %36 = bitcast <1024 x float> %35 to <1024 x i32>
; CHECK-NEXT:     %37 = fmul <1024 x float> %35, %y
; CHECK-NEXT:     %38 = fcmp oeq <1024 x float> %37, %x
; CHECK-NEXT:     %39 = select <1024 x i1> %38, <1024 x i32> %36, <1024 x i32> %34
; CHECK-NEXT:     %40 = bitcast <1024 x i32> %39 to <1024 x float>
; CHECK-NEXT:     ret <1024 x float> %40
  %r = fdiv afn <1024 x float> %x, %y
  ret <1024 x float> %r
}

define <1024 x float> @sqrt(<1024 x float> %x) {
; CHECK-LABEL: @sqrt(
; CHECK-NEXT:     %1 = fcmp olt <1024 x float> %x, splat (float 1.000000e+00)
; CHECK-NEXT:     %2 = select <1024 x i1> %1, <1024 x i32> splat (i32 1333788672), <1024 x i32> splat (i32 796917760)
; CHECK-NEXT:     %3 = bitcast <1024 x i32> %2 to <1024 x float>
; CHECK-NEXT:     %4 = fmul <1024 x float> %x, %3
; CHECK-NEXT:     %5 = bitcast <1024 x float> %4 to <1024 x i32>
; CHECK-NEXT:     %6 = call <1024 x float> @llvm.tile.eup.rsqrt.f32(<1024 x float> %4)
; CHECK-NEXT:     %7 = fmul <1024 x float> %4, %6
; CHECK-NEXT:     %8 = bitcast <1024 x float> %7 to <1024 x i32>
; CHECK-NEXT:     %9 = add <1024 x i32> %8, splat (i32 2048)
; CHECK-NEXT:     %10 = and <1024 x i32> %9, splat (i32 -4096)
; CHECK-NEXT:     %11 = bitcast <1024 x i32> %10 to <1024 x float>
; CHECK-NEXT:     %12 = bitcast <1024 x i32> %10 to <1024 x float>
; CHECK-NEXT:     %13 = fmul <1024 x float> %11, %12
; CHECK-NEXT:     %14 = fsub <1024 x float> %4, %13
; CHECK-NEXT:     %15 = fmul <1024 x float> %6, splat (float 5.000000e-01)
; CHECK-NEXT:     %16 = fmul <1024 x float> %14, %15
; CHECK-NEXT:     %17 = bitcast <1024 x i32> %10 to <1024 x float>
; CHECK-NEXT:     %18 = fadd <1024 x float> %17, %16
; CHECK-NEXT:     %19 = select <1024 x i1> %1, <1024 x i32> splat (i32 931135488), <1024 x i32> splat (i32 1199570944)
; CHECK-NEXT:     %20 = bitcast <1024 x i32> %19 to <1024 x float>
; CHECK-NEXT:     %21 = fmul <1024 x float> %18, %20
; CHECK-NEXT:     %22 = bitcast <1024 x float> %21 to <1024 x i32>
; CHECK-NEXT:     %23 = call <1024 x float> @llvm.fabs.v1024f32(<1024 x float> %x)
; CHECK-NEXT:     %24 = fcmp oeq <1024 x float> %4, %23
; CHECK-NEXT:     %25 = select <1024 x i1> %24, <1024 x i32> %5, <1024 x i32> %22
; CHECK-NEXT:     %26 = bitcast <1024 x i32> %25 to <1024 x float>
; CHECK-NEXT:     ret <1024 x float> %26
  %r = call afn <1024 x float> @llvm.sqrt(<1024 x float> %x)
  ret <1024 x float> %r
}

define <1024 x i32> @multiply(<1024 x i32> %x, <1024 x i32> %y) {
; V5-LABEL: @multiply(
; V5-NEXT:     %1 = mul <1024 x i32> %x, %y
; V5-NEXT:     ret <1024 x i32> %1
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
; V5-NEXT:     %1 = mul <1024 x i32> %x, splat (i32 10)
; V5-NEXT:     ret <1024 x i32> %1
; V4-LABEL: @multiply_by_constant(
; V4-NEXT:     %1 = shl <1024 x i32> %x, splat (i32 1)
; V4-NEXT:     %2 = shl <1024 x i32> %x, splat (i32 3)
; V4-NEXT:     %3 = add <1024 x i32> %1, %2
; V4-NEXT:     ret <1024 x i32> %3
  %r = mul <1024 x i32> %x, splat (i32 10)
  ret <1024 x i32> %r
}
