// RUN: tile-opt %s --stablehlo-flatten | FileCheck %s

!v = tensor<4xf32>
!pair = tuple<!v, tuple<tensor<i32>, !v>>

sdy.mesh @mesh = <["x"=1]>

// Tuples flatten depth first; calls, composites and annotations leave no trace.
// CHECK-NOT: sdy
// CHECK: func.func @main(%[[A:.*]]: tensor<4xf32> {tile.type = tensor<4xf32>}, %[[I:.*]]: tensor<i32> {{.*}}, %[[B:.*]]: tensor<4xf32> {{.*}}) ->
// CHECK-NEXT: %[[ONCE:.*]] = stablehlo.negate %[[B]]
// CHECK-NEXT: %[[TWICE:.*]] = stablehlo.negate %[[ONCE]]
// CHECK-NEXT: return %[[TWICE]], %[[I]], %[[B]]
// CHECK-NOT: func.func
func.func @main(%pair: !pair) -> !pair {
  %inner = stablehlo.get_tuple_element %pair[1] : (!pair) -> tuple<tensor<i32>, !v>
  %b = stablehlo.get_tuple_element %inner[1] : (tuple<tensor<i32>, !v>) -> !v
  %0 = call @flip(%b) : (!v) -> !v
  %1 = stablehlo.composite "my.flip" %0 {decomposition = @flip} : (!v) -> !v
  %2 = stablehlo.custom_call @Sharding(%1) {mhlo.sharding = "{replicated}"} : (!v) -> !v
  %3 = sdy.sharding_constraint %2 <@mesh, [{"x"}]> : !v
  sdy.sharding_group %3 group_id=0 : !v
  %4 = stablehlo.tuple %3, %inner : !pair
  return %4 : !pair
}

func.func private @flip(%x: !v) -> !v {
  %0 = stablehlo.negate %x : !v
  return %0 : !v
}
