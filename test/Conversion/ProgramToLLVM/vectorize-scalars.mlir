// RUN: tile-opt %s --tile-vectorize-scalars | FileCheck %s

// CHECK-LABEL: func.func @scalars(
// CHECK: arith.extf %{{.*}} : vector<1xf8E5M2> to vector<1xf32>
// CHECK: math.exp %{{.*}} : f32
// CHECK: math.erf %{{.*}} : vector<1xf32>
func.func @scalars(%x: f8E5M2) -> f32 {
  %wide = arith.extf %x : f8E5M2 to f32
  %power = math.exp %wide : f32
  %result = math.erf %power : f32
  return %result : f32
}
