// RUN: tile-opt %s --split-input-file --stablehlo-decompose --cse | FileCheck %s

// A gather becomes a list of rows to fetch, with indices along lanes.
// CHECK-LABEL: @embedding
// CHECK: custom_call @tile.rows(%arg0, {{.*}} : (tensor<9000x256xf32>, tensor<1x2000xi32>) -> tensor<2000x256xf32>
func.func @embedding(%table: tensor<9000x256xf32>, %at: tensor<2000x1xi32>) -> tensor<2000x256xf32> {
  %0 = "stablehlo.gather"(%table, %at) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 256>} : (tensor<9000x256xf32>, tensor<2000x1xi32>) -> tensor<2000x256xf32>
  return %0 : tensor<2000x256xf32>
}

// -----

// A few columns do not pay for transposing the operand.
// CHECK-LABEL: @few_columns
// CHECK-NOT: transpose
// CHECK: stablehlo.while
// CHECK: stablehlo.dynamic_slice %arg0, {{.*}}, sizes = [9000, 1]
func.func @few_columns(%table: tensor<9000x256xf32>, %at: tensor<2x1xi32>) -> tensor<9000x2xf32> {
  %0 = "stablehlo.gather"(%table, %at) {dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 9000, 1>} : (tensor<9000x256xf32>, tensor<2x1xi32>) -> tensor<9000x2xf32>
  return %0 : tensor<9000x2xf32>
}

// -----

// A sort of 1000 elements makes 10 * 11 / 2 passes.
// CHECK-LABEL: @sort
// CHECK: %[[PASSES:.*]] = stablehlo.constant dense<55>
// CHECK: stablehlo.while
// CHECK-NEXT: cond {
// CHECK-NEXT: stablehlo.compare LT, %{{.*}}, %[[PASSES]]
// CHECK-NOT: stablehlo.while
func.func @sort(%x: tensor<1000xi32>) -> tensor<1000xi32> {
  %0 = "stablehlo.sort"(%x) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<1000xi32>) -> tensor<1000xi32>
  return %0 : tensor<1000xi32>
}

// -----

// The rows of a product stay apart, and its columns merge.
// CHECK-LABEL: @product
// CHECK: %[[RIGHT:.*]] = stablehlo.reshape %arg1 : {{.*}} -> tensor<64x96xbf16>
// CHECK: %[[SUM:.*]] = stablehlo.dot_general %arg0, %[[RIGHT]], contracting_dims = [2] x [0] : {{.*}} -> tensor<2x50x96xf32>
// CHECK: stablehlo.convert %[[SUM]]
func.func @product(%x: tensor<2x50x64xbf16>, %w: tensor<64x3x32xbf16>) -> tensor<2x50x3x32xbf16> {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [2] x [0] : (tensor<2x50x64xbf16>, tensor<64x3x32xbf16>) -> tensor<2x50x3x32xbf16>
  return %0 : tensor<2x50x3x32xbf16>
}

// -----

// Nothing is computed with a last dimension of size 1.
// CHECK-LABEL: @column
// CHECK-NEXT: stablehlo.negate %arg0 : tensor<500xf32>
// CHECK-NEXT: return
func.func @column(%x: tensor<500xf32>) -> tensor<500xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<500xf32>) -> tensor<500x1xf32>
  %1 = stablehlo.negate %0 : tensor<500x1xf32>
  %2 = stablehlo.reshape %1 : (tensor<500x1xf32>) -> tensor<500xf32>
  return %2 : tensor<500xf32>
}
