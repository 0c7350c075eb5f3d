// RUN: tile-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: memref<8x256xf32>) {
  // expected-error @+1 {{needs a map from 1 dimensions and 0 symbols to 2 indices}}
  %x = nest.view %a at affine_map<(i) -> (i)> : memref<8x256xf32> to tensor<8xf32>
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  // expected-error @+1 {{needs a map that is linear in its dimensions}}
  %y = nest.remap %x at affine_map<(i) -> (i mod 2, 0)> : tensor<8x256xf32> to tensor<8xf32>
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  // expected-error @+1 {{can fold only a dimension within a register}}
  %y = nest.fold <add> %x lanes 1 : tensor<8x256xf32> to tensor<8x1xf32>
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  // expected-error @+1 {{lacks the form that it prefers}}
  %y = nest.apply %x {cost = 1 : i32} : (tensor<8x256xf32>) -> tensor<8x256xf32>
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  // expected-error @+1 {{needs a region that takes, then yields}}
  %y = nest.apply %x {cost = 1 : i32} : (tensor<8x256xf32>) -> tensor<8x256xi32> strips {
  ^bb0(%in: vector<1024xf32>):
    nest.yield %in : vector<1024xf32>
  }
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  // expected-error @+1 {{needs B x M x K and B x K x N}}
  %y = nest.product %x, %x {width = 8} : (tensor<8x256xf32>, tensor<8x256xf32>) -> tensor<8x8xf32>
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  // expected-error @+1 {{must be stored by the first statement of a nest}}
  %y = nest.transpose %x from 0 {packing = 1} : tensor<8x256xf32>
  nest.group {
    nest.loops [8, 256] lanes 1 {
      nest.store %x to %x : tensor<8x256xf32>
      nest.store %y to %x : tensor<8x256xf32>
    }
  }
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  nest.group {
    nest.loops [8, 128] lanes 1 {
      // expected-error @+1 {{must have the shape of its loops}}
      nest.store %x to %x : tensor<8x256xf32>
    }
  }
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  %x = nest.view %a at affine_map<(i, j) -> (i, j)> : memref<8x256xf32> to tensor<8x256xf32>
  %y = nest.remap %x at affine_map<(i, j) -> (i, j)> : tensor<8x256xf32> to tensor<8x256xf32>
  nest.group {
    nest.loops [8, 256] lanes 1 {
      // expected-error @+1 {{can write only a view}}
      nest.store %x to %y : tensor<8x256xf32>
    }
  }
  return
}

// -----

func.func @f(%a: memref<8x256xf32>) {
  // expected-error @+1 {{a word cannot hold 3 elements}}
  %s = nest.scratch : !nest.scratch<8x128, packing = 3>
  return
}
