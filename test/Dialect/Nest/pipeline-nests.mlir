// RUN: tile-opt %s -mcpu=tpu-v6e --tile-pipeline-nests | FileCheck %s
// RUN: tile-opt %s -mcpu=tpu-v6e --tile-pipeline-nests --trace-passes=pipeline 2>&1 >/dev/null \
// RUN:   | FileCheck %s --check-prefix=TRACE

#same = affine_map<(i, j) -> (i, j)>
#batch = affine_map<(b, i, j) -> (i, j)>

// CHECK-LABEL: func.func @alone(
// CHECK: nest.loops [2048, 128] lanes 1 steps [{{[0-9]+}}, 128] cycles
// TRACE: has loops of its own, for about {{[0-9]+}} cycles
func.func @alone(%a: memref<2048x128xf32>, %b: memref<2048x128xf32>) {
  %x = nest.view %a at #same : memref<2048x128xf32> to tensor<2048x128xf32>
  %y = nest.view %b at #same : memref<2048x128xf32> to tensor<2048x128xf32>
  nest.group {
    nest.loops [2048, 128] lanes 1 {
      nest.store %x to %y : tensor<2048x128xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @after_product(
// CHECK: nest.pipeline [#nest.section<row = 0, rows = 2048, column = 0, width = 128, steps = 1, chunk = {{[0-9]+}}>] cycles
// CHECK-NEXT: nest.loops [2048, 128] lanes 1 {
// CHECK: nest.loops [2048] {
// TRACE: 2 nests up to {{.*}} cycles apart, {{[0-9]+}} together
func.func @after_product(
    %b: memref<2048x128xf32>, %w: memref<128x128xf32>, %o: memref<2048x128xf32>, %c: memref<2048x1xf32>) {
  %z = nest.view %o at #same : memref<2048x128xf32> to tensor<2048x128xf32>
  %column = nest.view %c at affine_map<(i) -> (i, 0)> : memref<2048x1xf32> to tensor<2048xf32>
  %sums = nest.fold <add> %z lanes 1 : tensor<2048x128xf32> to tensor<2048x1xf32>
  %flat = nest.remap %sums at affine_map<(i) -> (i, 0)> : tensor<2048x1xf32> to tensor<2048xf32>
  %lhs = nest.view %b at #batch : memref<2048x128xf32> to tensor<1x2048x128xf32>
  %rhs = nest.view %w at #batch : memref<128x128xf32> to tensor<1x128x128xf32>
  %p = nest.product %lhs, %rhs {width = 128}
      : (tensor<1x2048x128xf32>, tensor<1x128x128xf32>) -> tensor<2048x128xf32>
  nest.group {
    nest.loops [2048, 128] lanes 1 {
      nest.store %p to %z : tensor<2048x128xf32>
    }
    nest.loops [2048] {
      nest.store %flat to %column : tensor<2048xf32>
    }
  }
  return
}
