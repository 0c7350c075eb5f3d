// RUN: tile-opt %s --tile-fuse-nests --verify-diagnostics | FileCheck %s

#same = affine_map<(i, j) -> (i, j)>
#batch = affine_map<(b, i, j) -> (i, j)>

// CHECK-LABEL: func.func @pointwise(
// CHECK: nest.loops
// CHECK-COUNT-2: nest.store
// CHECK-NOT: nest.loops
func.func @pointwise(%a: memref<256x128xf32>, %b: memref<256x128xf32>, %c: memref<256x128xf32>) {
  %x = nest.view %a at #same : memref<256x128xf32> to tensor<256x128xf32>
  %y = nest.view %b at #same : memref<256x128xf32> to tensor<256x128xf32>
  %z = nest.view %c at #same : memref<256x128xf32> to tensor<256x128xf32>
  nest.group {
    nest.loops [256, 128] lanes 1 {
      nest.store %x to %y : tensor<256x128xf32>
    }
    nest.loops [256, 128] lanes 1 {
      nest.store %y to %z : tensor<256x128xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @reversed(
// CHECK-COUNT-2: nest.loops
func.func @reversed(%a: memref<256x128xf32>, %b: memref<256x128xf32>) {
  %x = nest.view %a at #same : memref<256x128xf32> to tensor<256x128xf32>
  %y = nest.view %b at #same : memref<256x128xf32> to tensor<256x128xf32>
  %back = nest.view %b at affine_map<(i, j) -> (255 - i, j)> : memref<256x128xf32> to tensor<256x128xf32>
  nest.group {
    nest.loops [256, 128] lanes 1 {
      nest.store %x to %y : tensor<256x128xf32>
    }
    nest.loops [256, 128] lanes 1 {
      // expected-remark @+1 {{an element depends on other elements}}
      nest.store %back to %x : tensor<256x128xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @feeder(
// CHECK: %[[P:.*]] = nest.product
// CHECK: nest.loops [256, 128] lanes 1 fed_by {
// CHECK-NEXT: nest.loops
// CHECK: } do {
// CHECK-NEXT: nest.store %[[P]]
func.func @feeder(
    %a: memref<256x128xf32>, %b: memref<256x128xf32>, %w: memref<128x128xf32>, %o: memref<256x128xf32>) {
  %x = nest.view %a at #same : memref<256x128xf32> to tensor<256x128xf32>
  %y = nest.view %b at #same : memref<256x128xf32> to tensor<256x128xf32>
  %z = nest.view %o at #same : memref<256x128xf32> to tensor<256x128xf32>
  %lhs = nest.view %b at #batch : memref<256x128xf32> to tensor<1x256x128xf32>
  %rhs = nest.view %w at #batch : memref<128x128xf32> to tensor<1x128x128xf32>
  %p = nest.product %lhs, %rhs {width = 128}
      : (tensor<1x256x128xf32>, tensor<1x128x128xf32>) -> tensor<256x128xf32>
  nest.group {
    nest.loops [256, 128] lanes 1 {
      nest.store %x to %y : tensor<256x128xf32>
    }
    nest.loops [256, 128] lanes 1 {
      nest.store %p to %z : tensor<256x128xf32>
    }
  }
  return
}
