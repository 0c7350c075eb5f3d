// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: tensor<?xf32, #stablehlo.bounds<4>>, %y: tensor<9xf32>) {
  // expected-error @+1 {{needs compatible operands}}
  %0 = stablehlo.add %x, %y : (tensor<?xf32, #stablehlo.bounds<4>>, tensor<9xf32>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32, #stablehlo.bounds<4>>) {
  // expected-error @+1 {{needs one bound for each dimension}}
  %0 = stablehlo.negate %x : tensor<4xf32, #stablehlo.bounds<4>>
  return
}

// -----

func.func @f(%x: tensor<?xf32, #stablehlo.bounds<4>>) {
  // expected-error @+1 {{not compatible with the declared 'tensor<9xf32>'}}
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<?xf32, #stablehlo.bounds<4>>, tensor<?xf32, #stablehlo.bounds<4>>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%x: tensor<4611686018427387904xf32>) {
  // expected-error @+1 {{has a size that overflows}}
  %0 = stablehlo.concatenate %x, %x, dim = 0 : (tensor<4611686018427387904xf32>, tensor<4611686018427387904xf32>) -> tensor<?xf32>
  return
}

// -----

func.func @f(%x: tensor<4xi32>) {
  // expected-error @+1 {{must be ranked tensor of floating-point values}}
  %0 = stablehlo.sqrt %x : tensor<4xi32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>) {
  // expected-error @+1 {{cannot reshape}}
  %0 = stablehlo.reshape %x : (tensor<4x3xf32>) -> tensor<13xf32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>) {
  // expected-error @+1 {{has 1 twice in its permutation}}
  %0 = stablehlo.transpose %x, dims = [1, 1] : (tensor<4x3xf32>) -> tensor<3x3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot broadcast}}
  %0 = stablehlo.broadcast_in_dim %x, dims = [0] : (tensor<4xf32>) -> tensor<5x4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{cannot take 2:5:1}}
  %0 = stablehlo.slice %x [2:5] : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{removes more elements than there are}}
  %0 = stablehlo.pad %x, %s, low = [-5], high = [0], interior = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<0xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %i: tensor<i32>) {
  // expected-error @+1 {{cannot take a slice of sizes [5]}}
  %0 = stablehlo.dynamic_slice %x, %i, sizes = [5] : (tensor<4xf32>, tensor<i32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%x: tensor<4x3xi8>) {
  // expected-error @+1 {{needs a last dimension of 4}}
  %0 = stablehlo.bitcast_convert %x : (tensor<4x3xi8>) -> tensor<4xi32>
  return
}

// -----

func.func @f(%x: tensor<4x3xf32>) {
  // expected-error @+1 {{needs contracting dimensions of the same sizes}}
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [1] x [0] : (tensor<4x3xf32>, tensor<4x3xf32>) -> tensor<4x3xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %s: tensor<f32>) {
  // expected-error @+1 {{has 1 in its dimensions, but the rank is 1}}
  %0 = stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [1] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>, %i: tensor<3x2xi32>) {
  // expected-error @+1 {{needs index vectors as long as its index map}}
  %0 = "stablehlo.gather"(%x, %i) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>} : (tensor<4xf32>, tensor<3x2xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%x: tensor<1x8x2xf32>, %w: tensor<3x4x5xf32>) {
  // expected-error @+1 {{needs as many input features in its kernel}}
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x2xf32>, tensor<3x4x5xf32>) -> tensor<1x6x5xf32>
  return
}

// -----

func.func @f(%x: tensor<i32>) {
  // expected-error @+1 {{needs a region that returns ('tensor<i1>')}}
  %0 = stablehlo.while(%y = %x) : tensor<i32> cond { stablehlo.return %y : tensor<i32> } do { stablehlo.return %y : tensor<i32> }
  return
}

// -----

func.func @f(%t: tuple<tensor<f32>>) {
  // expected-error @+1 {{has no element 1}}
  %0 = stablehlo.get_tuple_element %t[1] : (tuple<tensor<f32>>) -> tensor<f32>
  return
}
