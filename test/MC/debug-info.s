// RUN: tile-mc -filetype=obj %s -o %t.o
// RUN: llvm-dwarfdump --verify %t.o
// RUN: llvm-dwarfdump --debug-info --debug-line %t.o | FileCheck %s
// RUN: llvm-nm --print-size %t.o | FileCheck %s --check-prefix=SIZES

.cpu "tpu-v4"
.entry main
  sadd s0, s0, 1 #0
  ret            #1
  nop
.function helper
  ret            #0
  nop            #0
.location 0, file="kernel.py", line=12, column=3
.location 1, file="lib/other.py", line=7

// CHECK:      DW_AT_name ("helper")
// CHECK-NEXT: DW_AT_low_pc (0x0000001c)
// CHECK-NEXT: DW_AT_high_pc (0x0000002c)
// CHECK:      name: "kernel.py"
// CHECK:      name: "other.py"
// CHECK:      0x0000000000000000 12 3 1
// CHECK-NEXT: 0x000000000000000c 7 0 2
// CHECK-NEXT: 0x0000000000000014 0 0
// CHECK-NEXT: 0x000000000000001c 12 3 1
// CHECK-NEXT: 0x000000000000002c {{.*}} end_sequence

// SIZES: 000000000000001c 0000000000000010 t helper
// SIZES: 0000000000000000 000000000000001c T main
