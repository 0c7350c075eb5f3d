// Each operation survives its own syntax, the generic form and bytecode.
// RUN: tile-opt %s -o %t.mlir && FileCheck %s < %t.mlir
// RUN: tile-opt %t.mlir | diff %t.mlir -
// RUN: tile-opt %s --mlir-print-op-generic | tile-opt | diff %t.mlir -
// RUN: tile-opt %s --emit-bytecode -o %t.mlirbc
// RUN: tile-opt %t.mlirbc | diff %t.mlir -
// RUN: tile-diff %s %t.mlirbc

!m = tensor<4x6xf32>
!s = tensor<f32>
!i = tensor<i32>
!rows = tensor<?x6xf32, #stablehlo.bounds<8, ?>>

// CHECK: sdy.mesh @mesh = <["x"=1]>
sdy.mesh @mesh = <["x"=1]>

// CHECK-LABEL: @elementwise
func.func @elementwise(%x: !m, %s: !s, %rows: !rows) {
  // CHECK: stablehlo.add %arg0, %arg0 : tensor<4x6xf32>
  %0 = stablehlo.add %x, %x : !m
  // CHECK: stablehlo.maximum %arg0, %arg2 : (tensor<4x6xf32>, tensor<?x6xf32, #stablehlo.bounds<8, ?>>) -> tensor<4x6xf32>
  %1 = stablehlo.maximum %x, %rows : (!m, !rows) -> !m
  // CHECK: stablehlo.compare LT, %arg0, %0, TOTALORDER : ({{.*}}) -> tensor<4x6xi1>
  %2 = stablehlo.compare LT, %x, %0, TOTALORDER : (!m, !m) -> tensor<4x6xi1>
  // CHECK: stablehlo.select %2, %arg0, %0 : tensor<4x6xi1>, tensor<4x6xf32>
  %3 = stablehlo.select %2, %x, %0 : tensor<4x6xi1>, !m
  // CHECK: stablehlo.clamp %arg1, %arg0, %arg1 : (tensor<f32>,
  %4 = stablehlo.clamp %s, %x, %s : (!s, !m, !s) -> !m
  // CHECK: stablehlo.convert %arg0 : (tensor<4x6xf32>) -> tensor<4x6xf8E4M3FN>
  %5 = stablehlo.convert %x : (!m) -> tensor<4x6xf8E4M3FN>
  // CHECK: stablehlo.bitcast_convert %arg0 : (tensor<4x6xf32>) -> tensor<4x6x4xui8>
  %6 = stablehlo.bitcast_convert %x : (!m) -> tensor<4x6x4xui8>
  // CHECK: stablehlo.reduce_precision %arg0, format = e5m10
  %7 = stablehlo.reduce_precision %x, format = e5m10 : !m
  // CHECK: chlo.erf_inv %arg0 : tensor<4x6xf32> -> tensor<4x6xf32>
  %8 = chlo.erf_inv %x : !m -> !m
  // CHECK: chlo.top_k(%arg0, k = 2)
  %9:2 = chlo.top_k(%x, k = 2) : !m -> (tensor<4x2xf32>, tensor<4x2xi32>)
  // CHECK: sdy.sharding_constraint %arg0 <@mesh, [{"x"}, {}]>
  %10 = sdy.sharding_constraint %x <@mesh, [{"x"}, {}]> : !m
  // CHECK: sdy.sharding_group %arg0 group_id=3
  sdy.sharding_group %x group_id=3 : !m
  // CHECK: stablehlo.exponential %arg0 {result_accuracy = #stablehlo.result_accuracy<
  %11 = "stablehlo.exponential"(%x) <{result_accuracy = #stablehlo.result_accuracy<mode = #stablehlo.result_accuracy_mode<HIGHEST>>}> : (!m) -> !m
  return
}

// CHECK-LABEL: @movement
func.func @movement(%x: !m, %s: !s, %i: !i, %at: tensor<3x1xi32>) {
  // CHECK: stablehlo.constant dense<[true, false, true]> : tensor<3xi1>
  %c = stablehlo.constant dense<"0x010001"> : tensor<3xi1>
  // CHECK: stablehlo.iota dim = 1 : tensor<2x3xi64>
  %0 = stablehlo.iota dim = 1 : tensor<2x3xi64>
  // CHECK: stablehlo.broadcast_in_dim %arg0, dims = [2, 0]
  %1 = stablehlo.broadcast_in_dim %x, dims = [2, 0] : (!m) -> tensor<6x5x4xf32>
  // CHECK: stablehlo.transpose %arg0, dims = [1, 0]
  %2 = stablehlo.transpose %x, dims = [1, 0] : (!m) -> tensor<6x4xf32>
  // CHECK: stablehlo.reverse %arg0, dims = [1] : tensor<4x6xf32>
  %3 = stablehlo.reverse %x, dims = [1] : !m
  // CHECK: stablehlo.slice %arg0 [1:3, 0:6:4]
  %4 = stablehlo.slice %x [1:3, 0:6:4] : (!m) -> tensor<2x2xf32>
  // CHECK: stablehlo.pad %arg0, %arg1, low = [-1, 0], high = [0, 2], interior = [1, 0]
  %5 = stablehlo.pad %x, %s, low = [-1, 0], high = [0, 2], interior = [1, 0] : (!m, !s) -> tensor<6x8xf32>
  // CHECK: stablehlo.concatenate %arg0, %arg0, dim = 0
  %6 = stablehlo.concatenate %x, %x, dim = 0 : (!m, !m) -> tensor<8x6xf32>
  // CHECK: stablehlo.dynamic_slice %arg0, %arg2, %arg2, sizes = [2, 2]
  %7 = stablehlo.dynamic_slice %x, %i, %i, sizes = [2, 2] : (!m, !i, !i) -> tensor<2x2xf32>
  // CHECK: stablehlo.dynamic_update_slice %arg0, %{{.*}}, %arg2, %arg2
  %8 = stablehlo.dynamic_update_slice %x, %7, %i, %i : (!m, tensor<2x2xf32>, !i, !i) -> !m
  // CHECK: #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>
  %9 = "stablehlo.gather"(%x, %at) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 6>}> : (!m, tensor<3x1xi32>) -> tensor<3x6xf32>
  // CHECK: #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
  %10 = "stablehlo.scatter"(%x, %at, %9) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: !s, %new: !s):
    stablehlo.return %new : !s
  }) : (!m, tensor<3x1xi32>, tensor<3x6xf32>) -> !m
  // CHECK: stablehlo.set_dimension_size %arg0, %arg2, dim = 0 : ({{.*}}) -> tensor<?x6xf32, #stablehlo.bounds<4, ?>>
  %11 = stablehlo.set_dimension_size %x, %i, dim = 0 : (!m, !i) -> tensor<?x6xf32, #stablehlo.type_extensions<bounds = [4, ?]>>
  return
}

// CHECK-LABEL: @structured
func.func @structured(%x: !m, %s: !s, %image: tensor<1x8x8x2xf32>, %filter: tensor<3x3x2x5xf32>) {
  // CHECK: stablehlo.dot_general %arg0, %arg0, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [HIGH, DEFAULT]
  %0 = stablehlo.dot_general %x, %x, batching_dims = [0] x [0], contracting_dims = [1] x [1], precision = [HIGH, DEFAULT] : (!m, !m) -> tensor<4xf32>
  // CHECK: dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, f, 0, 1], window = {stride = [2, 1], pad = {{\[}}[0, 1], [1, 1]]}
  %1 = stablehlo.convolution(%image, %filter) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, f, 0, 1], window = {stride = [2, 1], pad = [[0, 1], [1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x8x8x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x5x4x8xf32>
  // CHECK: stablehlo.reduce(%arg0 init: %arg1) applies stablehlo.add across dimensions = [1]
  %2 = stablehlo.reduce(%x init: %s) applies stablehlo.add across dimensions = [1] : (!m, !s) -> tensor<4xf32>
  // CHECK: stablehlo.reduce(%arg0 init: %arg1), (%arg0 init: %arg1) across dimensions = [0]
  // CHECK-NEXT: reducer(%[[A:.*]]: tensor<f32>, %{{.*}}: tensor<f32>) (%{{.*}}: tensor<f32>, %[[D:.*]]: tensor<f32>)
  // CHECK-NEXT: stablehlo.return %[[A]], %[[D]]
  %3:2 = stablehlo.reduce(%x init: %s), (%x init: %s) across dimensions = [0] : (!m, !m, !s, !s) -> (tensor<6xf32>, tensor<6xf32>)
   reducer(%a: !s, %b: !s) (%c: !s, %d: !s) {
    stablehlo.return %a, %d : !s, !s
  }
  return
}

// CHECK-LABEL: @control
func.func @control(%x: !m, %go: tensor<i1>, %i: !i) {
  // CHECK: stablehlo.while(%[[X:.*]] = %arg0) : tensor<4x6xf32>
  // CHECK: do {
  // CHECK-NEXT: stablehlo.return %[[X]]
  %0 = stablehlo.while(%y = %x) : !m
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return %y : !m
  }
  // CHECK: "stablehlo.case"(%arg2)
  %1 = "stablehlo.case"(%i) ({ stablehlo.return %x : !m }, { stablehlo.return %0 : !m }) : (!i) -> !m
  // CHECK: stablehlo.tuple %arg0, %arg2 : tuple<tensor<4x6xf32>, tensor<i32>>
  %2 = stablehlo.tuple %x, %i : tuple<!m, !i>
  // CHECK: stablehlo.get_tuple_element %2[1]
  %3 = stablehlo.get_tuple_element %2[1] : (tuple<!m, !i>) -> !i
  // CHECK: stablehlo.optimization_barrier %arg0, %arg2 : tensor<4x6xf32>, tensor<i32>
  %4:2 = stablehlo.optimization_barrier %x, %i : !m, !i
  // CHECK: stablehlo.composite "my.op" %arg0, %arg1, %arg2 {decomposition = @control}
  stablehlo.composite "my.op" %x, %go, %i {decomposition = @control} : (!m, tensor<i1>, !i) -> ()
  // CHECK: stablehlo.custom_call @Sharding(%arg0)
  %5 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{replicated}"} : (!m) -> !m
  return
}
