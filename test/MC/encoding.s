// Encodings, worked by hand from docs/program-format.md.
// RUN: tile-mc -filetype=obj %s -o %t.o
// RUN: llvm-readelf -h -s -x .text -x .tile.annotations -x .tile.functions %t.o \
// RUN:   | FileCheck %s
// RUN: tile-mc -show-encoding %s | FileCheck %s --check-prefix=SHOW
// RUN: tile-mc -show-encoding -disassemble %t.o | FileCheck %s --check-prefix=SHOW

// SHOW: { sadd s1, s2, 7 // encoding: [0x04,0x3c,0x51,0x52,0x7f,0x00,0x00,0x00,0x07,0x00,0x00,0x00]
// SHOW: { br .L{{.*}} } // encoding: [0x60,0xbc,0x7f,0x00,0x00,0x00,0x00,0x00,A,A,A,A]

// CHECK: Machine: 7117
// CHECK: Flags: 0x1
// CHECK: FUNC GLOBAL DEFAULT {{[0-9]+}} main
// CHECK-LABEL: '.text'
.buffer x, vmem, size=4096
.entry main
// Encoding 4, no guard (15 << 10); s1, s2 and a literal.
// CHECK-NEXT: 043c5152 7f000000 07000000
  { sadd s1, s2, 7
// Encoding 400, p3 negated, last; v9, s0 and three literals.
// CHECK-SAME: 90cd0950
// CHECK-NEXT: 7f7f7f00 00020000 01000000 ff000000
    (!p3) vld v9, [s0 + 512] #0 @x }
// Encoding 96. The label is 32 bytes into the code, which starts at 0x1000.
// CHECK-NEXT: 60bc7f00 00000000 20100000
.Lhere:
  br .Lhere
.location 0, line=1

// CHECK-LABEL: '.tile.functions'
// CHECK-NEXT: 00100000
// CHECK-LABEL: '.tile.annotations'
// CHECK-NEXT: ffffffff ffffffff ffffffff 00000000
// CHECK-NEXT: 00000000 ffffffff ffffffff ffffffff
