// RUN: tile-opt %s --tile-vector-to-registers -mcpu=tpu-v5e | FileCheck %s --check-prefixes=CHECK,V5
// RUN: tile-opt %s --tile-vector-to-registers -mcpu=tpu-v6e | FileCheck %s --check-prefixes=CHECK,V6
// RUN: not tile-opt %s --tile-vector-to-registers -mcpu=tpu-v5e -native-only 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT

// CHECK-LABEL: func.func @add_bf16(
// V5-COUNT-2: arith.addf {{.*}} : vector<1024xf32>
// V5-NEXT: llvm.call @llvm.tile.pack.c.bf16(
// V6-NOT: unpack
// V6: llvm.call @llvm.tile.add.bf16(
// CHECK: llvm.store
// STRICT: error: {{.*}}arith.addf on bf16{{.*}}valu-bf16
func.func @add_bf16(%a: memref<16x128xbf16>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  %y = arith.addf %x, %x : vector<16x128xbf16>
  tpu.vector_store %a[%c0, %c0], %y {strides = array<i32>}
      : memref<16x128xbf16>, vector<16x128xbf16>,
  return
}

// Bitwise operations never unpack.
// CHECK-LABEL: func.func @xor_i8(
// CHECK-NOT: pack
// CHECK: arith.xori
// CHECK-NOT: pack
// CHECK: llvm.store
func.func @xor_i8(%a: memref<32x128xi8>, %b: memref<32x128xi8>) {
  %c0 = arith.constant 0 : index
  %x = tpu.vector_load %a[%c0, %c0] {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  %y = tpu.vector_load %b[%c0, %c0] {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  %z = arith.xori %x, %y : vector<32x128xi8>
  tpu.vector_store %a[%c0, %c0], %z {strides = array<i32>}
      : memref<32x128xi8>, vector<32x128xi8>,
  return
}
