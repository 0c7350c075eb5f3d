// RUN: tile-opt %s --tile-expand-operations | FileCheck %s

// One product for each position in the window.
// CHECK-LABEL: func.func @convolution(
// CHECK: vector.extract_strided_slice {{.*}}offsets = [0, 0, 0], sizes = [1, 8, 4]
// CHECK: %[[FIRST:.*]] = tpu.matmul
// CHECK: vector.extract_strided_slice {{.*}}offsets = [0, 1, 0], sizes = [1, 8, 4]
// CHECK: tpu.matmul %{{.*}}, %{{.*}}, %[[FIRST]]
// CHECK-NOT: tpu.
func.func @convolution(%x: vector<1x9x4xf32>, %w: vector<2x4x5xf32>,
                       %sum: vector<1x8x5xf32>) -> vector<1x8x5xf32> {
  %y = tpu.conv %x, %w, %sum {
    dimension_numbers = #tpu.conv_dimension_numbers<0, 2, [1], 1, 2, [0], 0, 2, [1]>,
    window_strides = array<i64: 1>, padding = array<i64: 0, 0>,
    lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>,
    window_reversal = array<i1: false>
  } : vector<1x9x4xf32>, vector<2x4x5xf32>, vector<1x8x5xf32> -> vector<1x8x5xf32>
  return %y : vector<1x8x5xf32>
}

// The exponent keeps its width, so only the mantissa needs work.
// CHECK-LABEL: func.func @precision(
// CHECK: arith.constant -65536 : i32
// CHECK-NOT: arith.cmpi
// CHECK: arith.cmpf uno
func.func @precision(%x: f32) -> f32 {
  %y = tpu.reduce_precision %x {exponent_bits = 8 : i32, mantissa_bits = 7 : i32} : f32 -> f32
  return %y : f32
}

// Only the first quotient's last bits are never seen.
// CHECK-LABEL: func.func @quotients(
// CHECK: tpu.reciprocal {{.*}}approx = true
// CHECK: arith.truncf
// CHECK: arith.divf
func.func @quotients(%x: vector<8x128xf32>, %y: vector<8x128xf32>)
    -> (vector<8x128xbf16>, vector<8x128xf32>) {
  %rough = arith.divf %x, %y : vector<8x128xf32>
  %narrow = arith.truncf %rough : vector<8x128xf32> to vector<8x128xbf16>
  %fine = arith.divf %y, %x : vector<8x128xf32>
  return %narrow, %fine : vector<8x128xbf16>, vector<8x128xf32>
}
