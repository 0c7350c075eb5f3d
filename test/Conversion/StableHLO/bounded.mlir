// RUN: tile-opt %s --split-input-file --stablehlo-refine-shapes | FileCheck %s --check-prefix=REFINE
// RUN: tile-opt %s --split-input-file --stablehlo-refine-shapes --stablehlo-pad-bounded | FileCheck %s --check-prefix=PAD

!upto4 = tensor<?xf32, #stablehlo.bounds<4>>

// Bounds add up, a static operand settles a size, and branches take the wider.
// REFINE-LABEL: func.func @main
// REFINE: stablehlo.concatenate {{.*}} -> tensor<?xf32, #stablehlo.bounds<7>>
// REFINE: stablehlo.add {{.*}} -> tensor<3xf32>
// REFINE: }) : (tensor<i1>) -> tensor<?xf32, #stablehlo.bounds<7>>

// PAD-LABEL: func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<1xi32> {tile.shape}, %arg2: tensor<3xf32>,
// PAD: stablehlo.dynamic_update_slice {{.*}} -> tensor<7xf32>
// PAD: custom_call @shape_assertion{{.*}}the run-time sizes of the operands of 'stablehlo.add' do not match
// PAD: stablehlo.add {{.*}} : tensor<3xf32>
// PAD: }) : (tensor<i1>) -> (tensor<7xf32>, tensor<i32>)
func.func @main(%x: !upto4, %y: tensor<3xf32>, %which: tensor<i1>) -> tensor<?xf32> {
  %both = stablehlo.concatenate %x, %y, dim = 0 : (!upto4, tensor<3xf32>) -> tensor<?xf32>
  %sum = stablehlo.add %x, %y : (!upto4, tensor<3xf32>) -> tensor<?xf32>
  %either = "stablehlo.if"(%which) ({
    stablehlo.return %both : tensor<?xf32>
  }, {
    stablehlo.return %sum : tensor<?xf32>
  }) : (tensor<i1>) -> tensor<?xf32>
  return %either : tensor<?xf32>
}

// -----

!upto4 = tensor<?xf32, #stablehlo.bounds<4>>

// The padding takes the identity of a reduction.
// PAD-LABEL: func.func @main
// PAD: %[[LEAST:.*]] = stablehlo.constant dense<0xFF800000>
// PAD: %[[INSIDE:.*]] = stablehlo.compare LT
// PAD: %[[FILL:.*]] = stablehlo.broadcast_in_dim %[[LEAST]]
// PAD: %[[MASKED:.*]] = stablehlo.select %[[INSIDE]], %arg0, %[[FILL]]
// PAD: stablehlo.reduce(%[[MASKED]] init: %arg2) applies stablehlo.maximum
func.func @main(%x: !upto4, %start: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.reduce(%x init: %start) applies stablehlo.maximum across dimensions = [0] : (!upto4, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
