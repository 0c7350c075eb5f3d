// RUN: tile-opt %s --stablehlo-split-wide | FileCheck %s

// An argument holds its low words, then its high words. A sum carries between them.
// CHECK: func.func @main(%arg0: tensor<2x5xui32>) -> tensor<2x5xui32>
// CHECK: %[[LOW:.*]] = stablehlo.add %[[X:.*]], %[[X]] : tensor<5xui32>
// CHECK: stablehlo.compare LT, %[[LOW]], %[[X]]
// CHECK-NOT: i64>
// CHECK: stablehlo.concatenate
func.func @main(%x: tensor<5xi64>) -> tensor<5xi64> {
  %0 = stablehlo.add %x, %x : tensor<5xi64>
  return %0 : tensor<5xi64>
}
