// RUN: tile-opt %s --tile-lower-watches | FileCheck %s

// The arithmetic moves into the rule, and only the loaded value needs a cell.
// CHECK-LABEL: func @main
// CHECK:       %[[LOADED:.*]] = memref.load
// CHECK-NOT:   arith.muli
// CHECK:       llvm.tile.watch.set{{.*}}%[[LOADED]]
// CHECK-NOT:   arith.addi
// CHECK:       llvm.tile.watch
// CHECK:       (error (rem (add (mul $0 3) 1) 8)); odd
func.func @main(%scalars: memref<i32, #tpu.memory_space<smem>>) {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %loaded = memref.load %scalars[] : memref<i32, #tpu.memory_space<smem>>
  %product = arith.muli %loaded, %three : i32
  %sum = arith.addi %product, %one : i32
  "tpu.watch"(%sum) {rule = "(error (rem % 8))", message = "odd"} : (i32) -> ()
  return
}
