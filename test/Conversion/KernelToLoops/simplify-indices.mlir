// RUN: tile-opt %s --tile-simplify-indices --cse | FileCheck %s

// (4a + 3) mod 16 is 4 (a mod 4) + 3, which needs no division.
// CHECK-LABEL: func.func @modulo(
// CHECK-NOT: arith.rem
// CHECK: %[[REST:.*]] = arith.andi %{{.*}}, %c3_i32
// CHECK: %[[LOW:.*]] = arith.muli %[[REST]], %c4_i32
// CHECK: %[[SUM:.*]] = arith.addi %[[LOW]], %c3_i32
// CHECK: return %[[SUM]]
func.func @modulo(%any: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c16 = arith.constant 16 : i32
  %a = tpu.assume_range %any in [0, 1000]
  %scaled = arith.muli %a, %c4 : i32
  %sum = arith.addi %scaled, %c3 : i32
  %result = arith.remsi %sum, %c16 : i32
  return %result : i32
}

// CHECK-LABEL: func.func @delinearize(
// CHECK-DAG: %[[ROW:.*]] = tpu.assume_range %arg0
// CHECK-DAG: %[[COLUMN:.*]] = tpu.assume_range %arg1
// CHECK: return %[[ROW]], %[[COLUMN]]
func.func @delinearize(%i: i32, %j: i32) -> (i32, i32) {
  %c6 = arith.constant 6 : i32
  %row = tpu.assume_range %i in [0, 99]
  %column = tpu.assume_range %j in [0, 5]
  %start = arith.muli %row, %c6 : i32
  %position = arith.addi %start, %column : i32
  %quotient = arith.divsi %position, %c6 : i32
  %remainder = arith.remsi %position, %c6 : i32
  return %quotient, %remainder : i32, i32
}

// A truncating division of what may be negative is not a floor division.
// CHECK-LABEL: func.func @signed(
// CHECK: arith.divsi
func.func @signed(%any: i32) -> i32 {
  %c4 = arith.constant 4 : i32
  %result = arith.divsi %any, %c4 : i32
  return %result : i32
}

// Only the counter has the range of the loop.
// CHECK-LABEL: func.func @carried(
// CHECK-COUNT-1: arith.remsi
// CHECK-NOT: arith.rem
func.func @carried(%start: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c5 = arith.constant 5 : i32
  %result = scf.for %i = %c0 to %c5 step %c1 iter_args(%n = %start) -> i32 : i32 {
    %a = arith.remsi %i, %c5 : i32
    %b = arith.remsi %n, %c5 : i32
    %sum = arith.addi %a, %b : i32
    scf.yield %sum : i32
  }
  return %result : i32
}

// CHECK-LABEL: func.func @no_trips(
// CHECK-NOT: scf.for
// CHECK: return %arg1
func.func @no_trips(%n: i32, %first: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %last = scf.for %i = %n to %n step %c1 iter_args(%x = %first) -> i32 : i32 {
    scf.yield %i : i32
  }
  return %last : i32
}
