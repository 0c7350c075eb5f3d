// RUN: tile-opt %s --tile-merge-rows | FileCheck %s

#batched = #tpu.dot_dimension_numbers<[3], [2], [2], [3], [0, 0, 0, 1, 0, 2, 1, 3], [0, 1], [0, 1]>
#tall = #tpu.dot_dimension_numbers<[2], [0], [0, 1], [1], [0, 0, 0, 1, 1, 1], [], []>

// A reduction across the merged dimensions keeps its shape.
// CHECK-LABEL: func.func @batches(
// CHECK: tpu.matmul {{.*}} vector<1x6x8x16xf32>, vector<1x6x16x32xf32>, vector<1x6x8x32xf32>
// CHECK: math.exp {{.*}} : vector<1x6x8x32xf32>
// CHECK: vector.multi_reduction {{.*}} vector<1x6x8x32xf32> to vector<1x6x8xf32>
// CHECK: vector.multi_reduction {{.*}} vector<2x3x8x32xf32> to vector<2x8x32xf32>
func.func @batches(%x: vector<2x3x8x16xf32>, %y: vector<2x3x16x32xf32>,
                   %rows: vector<2x3x8xf32>, %heads: vector<2x8x32xf32>)
    -> (vector<2x3x8xf32>, vector<2x8x32xf32>) {
  %zero = arith.constant dense<0.0> : vector<2x3x8x32xf32>
  %product = tpu.matmul %x, %y, %zero {dimension_numbers = #batched}
      : vector<2x3x8x16xf32>, vector<2x3x16x32xf32>, vector<2x3x8x32xf32>
      -> vector<2x3x8x32xf32>
  %power = math.exp %product : vector<2x3x8x32xf32>
  %a = vector.multi_reduction <add>, %power, %rows [3]
      : vector<2x3x8x32xf32> to vector<2x3x8xf32>
  %b = vector.multi_reduction <add>, %power, %heads [1]
      : vector<2x3x8x32xf32> to vector<2x8x32xf32>
  return %a, %b : vector<2x3x8xf32>, vector<2x8x32xf32>
}

// CHECK-LABEL: func.func @rows(
// CHECK: tpu.matmul {{.*}} vector<1x32x16xf32>, vector<16x32xf32>, vector<1x32x32xf32>
func.func @rows(%x: vector<2x16x16xf32>, %y: vector<16x32xf32>,
                %sum: vector<2x16x32xf32>) -> vector<2x16x32xf32> {
  %product = tpu.matmul %x, %y, %sum {dimension_numbers = #tall}
      : vector<2x16x16xf32>, vector<16x32xf32>, vector<2x16x32xf32>
      -> vector<2x16x32xf32>
  return %product : vector<2x16x32xf32>
}

// CHECK-LABEL: func.func @unaligned_rows(
// CHECK-NOT: vector.shape_cast
func.func @unaligned_rows(%x: vector<2x9x16xf32>, %y: vector<16x32xf32>,
                          %sum: vector<2x9x32xf32>) -> vector<2x9x32xf32> {
  %product = tpu.matmul %x, %y, %sum {dimension_numbers = #tall}
      : vector<2x9x16xf32>, vector<16x32xf32>, vector<2x9x32xf32>
      -> vector<2x9x32xf32>
  return %product : vector<2x9x32xf32>
}
