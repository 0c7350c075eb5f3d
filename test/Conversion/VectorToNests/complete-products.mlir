// RUN: tile-opt %s --tile-complete-products | FileCheck %s

// CHECK-LABEL: func.func @corner(
// CHECK: %[[WHOLE:.*]] = tpu.matmul %arg0, %arg1, {{.*}} -> vector<256x256xf32>
// CHECK-NOT: tpu.matmul
// CHECK: %[[FILLED:.*]] = arith.cmpi ugt
// CHECK: %[[RESULT:.*]] = arith.select %[[FILLED]], %{{.*}}, %[[WHOLE]]
// CHECK-NEXT: return %[[RESULT]]
func.func @corner(%a: vector<256x128xf32>, %b: vector<128x256xf32>) -> vector<256x256xf32> {
  %fill = arith.constant dense<-1.0> : vector<128x128xf32>
  %zero = arith.constant dense<0.0> : vector<128x128xf32>
  %zeros = arith.constant dense<0.0> : vector<128x256xf32>
  %top = vector.extract_strided_slice %a {offsets = [0], sizes = [128], strides = [1]}
      : vector<256x128xf32> to vector<128x128xf32>
  %bottom = vector.extract_strided_slice %a {offsets = [128], sizes = [128], strides = [1]}
      : vector<256x128xf32> to vector<128x128xf32>
  %left = vector.extract_strided_slice %b {offsets = [0, 0], sizes = [128, 128], strides = [1, 1]}
      : vector<128x256xf32> to vector<128x128xf32>
  %p = tpu.matmul %top, %left, %zero
      : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32> -> vector<128x128xf32>
  %q = tpu.matmul %bottom, %b, %zeros
      : vector<128x128xf32>, vector<128x256xf32>, vector<128x256xf32> -> vector<128x256xf32>
  %band = tpu.concatenate %p, %fill in 1
      : vector<128x128xf32>, vector<128x128xf32> -> vector<128x256xf32>
  %all = tpu.concatenate %band, %q in 0
      : vector<128x256xf32>, vector<128x256xf32> -> vector<256x256xf32>
  return %all : vector<256x256xf32>
}

// The operand has no rows for the padding.
// CHECK-LABEL: func.func @padded(
// CHECK: tpu.concatenate
func.func @padded(%a: vector<128x128xf32>, %b: vector<128x128xf32>) -> vector<256x128xf32> {
  %zero = arith.constant dense<0.0> : vector<128x128xf32>
  %p = tpu.matmul %a, %b, %zero
      : vector<128x128xf32>, vector<128x128xf32>, vector<128x128xf32> -> vector<128x128xf32>
  %all = tpu.concatenate %p, %zero in 0
      : vector<128x128xf32>, vector<128x128xf32> -> vector<256x128xf32>
  return %all : vector<256x128xf32>
}

// Most of a long product is skipped, which is worth a loop of its own.
// CHECK-LABEL: func.func @mostly_skipped(
// CHECK: tpu.concatenate
func.func @mostly_skipped(%a: vector<1024x1024xf32>, %b: vector<1024x128xf32>) -> vector<1024x128xf32> {
  %zero = arith.constant dense<0.0> : vector<128x128xf32>
  %fill = arith.constant dense<0.0> : vector<896x128xf32>
  %top = vector.extract_strided_slice %a {offsets = [0], sizes = [128], strides = [1]}
      : vector<1024x1024xf32> to vector<128x1024xf32>
  %p = tpu.matmul %top, %b, %zero
      : vector<128x1024xf32>, vector<1024x128xf32>, vector<128x128xf32> -> vector<128x128xf32>
  %all = tpu.concatenate %p, %fill in 0
      : vector<128x128xf32>, vector<896x128xf32> -> vector<1024x128xf32>
  return %all : vector<1024x128xf32>
}
