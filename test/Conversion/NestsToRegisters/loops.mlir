// RUN: tile-opt %s --tile-nests-to-registers --split-input-file --verify-diagnostics | FileCheck %s

#same = affine_map<(i, j) -> (i, j)>

// The plan's steps decide the loop, and a stored view is not loaded again.
// CHECK-LABEL: func.func @steps(
// CHECK-NOT: alloca
// CHECK: scf.for %{{.*}} = %c0_i32 to %c16_i32
// CHECK-COUNT-2: llvm.load
// CHECK-NOT: llvm.load
// CHECK-NOT: nest.
func.func @steps(%a: memref<256x128xf32>, %b: memref<256x128xf32>) {
  %x = nest.view %a at #same : memref<256x128xf32> to tensor<256x128xf32>
  %y = nest.view %b at #same : memref<256x128xf32> to tensor<256x128xf32>
  %room = nest.scratch : !nest.scratch<256x128>
  %kept = nest.view %room at #same : !nest.scratch<256x128> to tensor<256x128xf32>
  nest.group {
    nest.loops [256, 128] lanes 1 steps [16, 128] {
      nest.store %x to %kept : tensor<256x128xf32>
      nest.store %kept to %y : tensor<256x128xf32>
    }
  }
  return
}

// -----

#same = affine_map<(i, j) -> (i, j)>

// A pipeline without a product starts a chunk's sums before it stores any.
// CHECK-LABEL: func.func @sums(
// CHECK: scf.for
// CHECK-COUNT-2: xlu.add.f32
// CHECK: store
func.func @sums(%o: memref<256x128xf32>, %c: memref<256x1xf32>) {
  %z = nest.view %o at #same : memref<256x128xf32> to tensor<256x128xf32>
  %column = nest.view %c at affine_map<(i) -> (i, 0)> : memref<256x1xf32> to tensor<256xf32>
  %sums = nest.fold <add> %z lanes 1 : tensor<256x128xf32> to tensor<256x1xf32>
  %flat = nest.remap %sums at affine_map<(i) -> (i, 0)> : tensor<256x1xf32> to tensor<256xf32>
  nest.group {
    nest.pipeline [#nest.section<row = 0, rows = 256, column = 0, width = 1, steps = 1, chunk = 16>]
        cycles 0 {
      nest.loops [256] {
        nest.store %flat to %column : tensor<256xf32>
      }
    }
  }
  return
}

// -----

#same = affine_map<(i, j) -> (i, j)>

func.func @unplanned(%a: memref<256x128xf32>) {
  %x = nest.view %a at #same : memref<256x128xf32> to tensor<256x128xf32>
  nest.group {
    // expected-error @+1 {{has no steps and is in no pipeline}}
    nest.loops [256, 128] lanes 1 {
      nest.store %x to %x : tensor<256x128xf32>
    }
  }
  return
}
