// A loop that makes no trip may be all that keeps mismatched sizes apart.
// RUN: tile-opt %s --loop-invariant-code-motion | FileCheck %s

!some = tensor<?xf32, #stablehlo.bounds<8>>
!four = tensor<4xf32>

// CHECK-LABEL: @hoists_what_is_always_defined
func.func @hoists_what_is_always_defined(%x: !some, %y: !four, %n: index) {
  // CHECK: stablehlo.add
  // CHECK: stablehlo.negate
  // CHECK: stablehlo.get_dimension_size
  // CHECK: scf.for
  // CHECK-NEXT: }
  scf.for %i = %n to %n step %n {
    %0 = stablehlo.add %y, %y : !four
    %1 = stablehlo.negate %x : !some
    %2 = stablehlo.get_dimension_size %x, dim = 0 : (!some) -> tensor<i32>
  }
  return
}

// CHECK-LABEL: @keeps_what_needs_sizes_to_agree
func.func @keeps_what_needs_sizes_to_agree(%x: !some, %y: !some, %size: tensor<i32>, %n: index) {
  // CHECK-NOT: stablehlo.{{[a-z_]+}} %
  // CHECK: scf.for
  // CHECK: stablehlo.add
  // CHECK: stablehlo.negate
  // CHECK: stablehlo.slice
  // CHECK: stablehlo.reshape
  // CHECK: stablehlo.set_dimension_size
  scf.for %i = %n to %n step %n {
    %0 = stablehlo.add %x, %y : !some
    %1 = stablehlo.negate %x : (!some) -> !four
    %2 = stablehlo.slice %x [0:4] : (!some) -> !four
    %3 = stablehlo.reshape %x : (!some) -> tensor<2x2xf32>
    %4 = stablehlo.set_dimension_size %x, %size, dim = 0 : (!some, tensor<i32>) -> !some
  }
  return
}
