// RUN: tile-opt %s --stablehlo-tree-reductions --cse | FileCheck %s

// The square root, 224, becomes whole rows of 128 lanes.
// CHECK-LABEL: @vector(
// CHECK: %[[FILL:.*]] = stablehlo.constant dense<0.000000e+00>
// CHECK: %[[V1:.*]] = stablehlo.pad %arg0, %[[FILL]], {{.*}} high = [176]
// CHECK: %[[V2:.*]] = stablehlo.reshape %[[V1]] {{.*}} -> tensor<196x256xf32>
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V4]]
func.func @vector(%x: tensor<50000xf32>) -> tensor<f32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<50000xf32>, tensor<f32>) -> tensor<f32>
  return %total : tensor<f32>
}

// Each of 128 lanes has a running total of its own, so two levels suffice.
// CHECK-LABEL: @long_vector(
// CHECK: %[[V1:.*]] = stablehlo.pad %arg0, {{.*}} high = [448]
// CHECK: %[[V2:.*]] = stablehlo.reshape %[[V1]] {{.*}} -> tensor<977x1024xf32>
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V4]]
func.func @long_vector(%x: tensor<1000000xf32>) -> tensor<f32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<1000000xf32>, tensor<f32>) -> tensor<f32>
  return %total : tensor<f32>
}

// A group of rows is whole registers, and divides the length if it can.
// CHECK-LABEL: @columns(
// CHECK: %[[V1:.*]] = stablehlo.reshape %arg0 {{.*}} -> tensor<125x80x100xf32>
// CHECK: %[[V2:.*]] = stablehlo.reduce(%[[V1]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V3]]
func.func @columns(%x: tensor<10000x100xf32>) -> tensor<100xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<10000x100xf32>, tensor<f32>) -> tensor<100xf32>
  return %total : tensor<100xf32>
}

// Outside the registers, a group may have any size.
// CHECK-LABEL: @outer_dimension(
// CHECK: %[[V1:.*]] = stablehlo.reshape %arg0 {{.*}} -> tensor<100x100x2x2x2xf32>
// CHECK: %[[V2:.*]] = stablehlo.reduce(%[[V1]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V3]]
func.func @outer_dimension(%x: tensor<10000x2x2x2xf32>) -> tensor<2x2x2xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<10000x2x2x2xf32>, tensor<f32>) -> tensor<2x2x2xf32>
  return %total : tensor<2x2x2xf32>
}

// The 8 sublanes each have a running total.
// CHECK-LABEL: @narrow_columns(
// CHECK: %[[V1:.*]] = stablehlo.reshape %arg0 {{.*}} -> tensor<1000x1000x5xf32>
// CHECK: %[[V2:.*]] = stablehlo.reduce(%[[V1]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V3]]
func.func @narrow_columns(%x: tensor<1000000x5xf32>) -> tensor<5xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<1000000x5xf32>, tensor<f32>) -> tensor<5xf32>
  return %total : tensor<5xf32>
}

// The rows are shortened first, and the batch joins the second level.
// CHECK-LABEL: @rows_and_batch(
// CHECK: %[[V1:.*]] = stablehlo.pad %arg0, {{.*}} high = [0, 0, 112]
// CHECK: %[[V2:.*]] = stablehlo.reshape %[[V1]] {{.*}} -> tensor<8x100x352x256xf32>
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [3]
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.add across dimensions = [0, 2]
// CHECK: return %[[V4]]
func.func @rows_and_batch(%x: tensor<8x100x90000xf32>) -> tensor<100xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0, 2] : (tensor<8x100x90000xf32>, tensor<f32>) -> tensor<100xf32>
  return %total : tensor<100xf32>
}

// So does a larger batch.
// CHECK-LABEL: @rows_and_large_batch(
// CHECK: %[[V1:.*]] = stablehlo.pad %arg0, {{.*}} high = [0, 0, 112]
// CHECK: %[[V2:.*]] = stablehlo.reshape %[[V1]] {{.*}} -> tensor<32x100x352x256xf32>
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [3]
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.add across dimensions = [0, 2]
// CHECK: return %[[V4]]
func.func @rows_and_large_batch(%x: tensor<32x100x90000xf32>) -> tensor<100xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0, 2] : (tensor<32x100x90000xf32>, tensor<f32>) -> tensor<100xf32>
  return %total : tensor<100xf32>
}

// Rows keep the dimensions before them.
// CHECK-LABEL: @rows(
// CHECK: %[[V1:.*]] = stablehlo.pad %arg0, {{.*}} high = [0, 0, 112]
// CHECK: %[[V2:.*]] = stablehlo.reshape %[[V1]] {{.*}} -> tensor<100x100x352x256xf32>
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.add across dimensions = [3]
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.add across dimensions = [2]
// CHECK: return %[[V4]]
func.func @rows(%x: tensor<100x100x90000xf32>) -> tensor<100x100xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [2] : (tensor<100x100x90000xf32>, tensor<f32>) -> tensor<100x100xf32>
  return %total : tensor<100x100xf32>
}

// The square root would be more than 256 terms.
// CHECK-LABEL: @three_levels(
// CHECK: %[[V1:.*]] = stablehlo.reshape %arg0 {{.*}} -> tensor<4000x250x2x2xf32>
// CHECK: %[[V2:.*]] = stablehlo.reduce(%[[V1]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V3:.*]] = stablehlo.reshape %[[V2]] {{.*}} -> tensor<80x50x2x2xf32>
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.add across dimensions = [1]
// CHECK: %[[V5:.*]] = stablehlo.reduce(%[[V4]] {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V5]]
func.func @three_levels(%x: tensor<1000000x2x2xf32>) -> tensor<2x2xf32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<1000000x2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  return %total : tensor<2x2xf32>
}

// A product is padded with ones.
// CHECK-LABEL: @product(
// CHECK: %[[FILL:.*]] = stablehlo.constant dense<1.000000e+00>
// CHECK: %[[V1:.*]] = stablehlo.pad %arg0, %[[FILL]], {{.*}} high = [176]
// CHECK: %[[V2:.*]] = stablehlo.reshape %[[V1]] {{.*}} -> tensor<196x256xf32>
// CHECK: %[[V3:.*]] = stablehlo.reduce(%[[V2]] {{.*}} applies stablehlo.multiply across dimensions = [1]
// CHECK: %[[V4:.*]] = stablehlo.reduce(%[[V3]] {{.*}} applies stablehlo.multiply across dimensions = [0]
// CHECK: return %[[V4]]
func.func @product(%x: tensor<50000xf32>) -> tensor<f32> {
  %start = stablehlo.constant dense<1.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.multiply across dimensions = [0] : (tensor<50000xf32>, tensor<f32>) -> tensor<f32>
  return %total : tensor<f32>
}

// At most 256 terms meet in a running total here.
// CHECK-LABEL: @short(
// CHECK: %[[V1:.*]] = stablehlo.reduce(%arg0 {{.*}} applies stablehlo.add across dimensions = [0]
// CHECK: return %[[V1]]
func.func @short(%x: tensor<32768xf32>) -> tensor<f32> {
  %start = stablehlo.constant dense<0.0> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<32768xf32>, tensor<f32>) -> tensor<f32>
  return %total : tensor<f32>
}

// A maximum does not round.
// CHECK-LABEL: @maximum(
// CHECK: %[[V1:.*]] = stablehlo.reduce(%arg0 {{.*}} applies stablehlo.maximum across dimensions = [0]
// CHECK: return %[[V1]]
func.func @maximum(%x: tensor<50000xf32>) -> tensor<f32> {
  %start = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %total = stablehlo.reduce(%x init: %start) applies stablehlo.maximum across dimensions = [0] : (tensor<50000xf32>, tensor<f32>) -> tensor<f32>
  return %total : tensor<f32>
}
