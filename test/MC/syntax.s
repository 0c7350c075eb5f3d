// What people write becomes the printer's form, and the same object.
// RUN: tile-mc %s -o %t.s
// RUN: FileCheck %s < %t.s
// RUN: tile-mc -filetype=obj %s -o %t.o
// RUN: tile-mc -filetype=obj %t.s | cmp - %t.o
// RUN: tile-mc -disassemble %t.o | tile-mc -filetype=obj | cmp - %t.o

// A byte order mark and CRLF change nothing.
// RUN: printf '\357\273\277' > %t.crlf.s
// RUN: sed 's/$/\r/' %s >> %t.crlf.s
// RUN: tile-mc -filetype=obj %t.crlf.s | cmp - %t.o

// CHECK:      .format 1
// CHECK-NEXT: .cpu "tpu-v4", "+valu-mul-i32"
.cpu "pufferfish", "+valu-mul-i32,+gather-lanes"

// CHECK:      .buffer x, vmem, address=512, size=4096, type="8x128xf32"
// CHECK-NEXT: .buffer x.1, vmem, address=4608, size=512, name="x"
// CHECK-NEXT: .buffer gr____e, hbm, address=8589934592, size=512, name="gr\303\266\303\237e"
.buffer x, vmem, size=4096, type="8x128xf32"
.buffer y, vmem, size=512, name="x"
.buffer "größe", hbm, address=8 << 30, size=512

// CHECK:      .contents x.1
// CHECK-NEXT: .long 4608
// CHECK-NEXT: .zero 3
.contents y
.long &y
.zero 3

// CHECK:      .entry main(vmem, "<4 x i32>")
// CHECK-NEXT: { vld v0, [512 + 512], sublanes=0x03 #0 @x
// CHECK-NEXT:   vmul v1, v2, 3 }
// CHECK-NEXT: { vadd.f32 v0, v0, 2.0 }
// CHECK-NEXT: { vmov v0, 0x3fc00000 }
// CHECK-NEXT: { nop }
// CHECK-NEXT: { dma.vmem.hbm s0, 0x10000000, 16, s1 @? @gr____e }
// CHECK-NEXT: { call "v2" }
.entry main(vmem, "<4 x i32>")
  {
    vld v0, [&x + 512], stride=1, sublanes=3 #0 @x  // a comment, 大小
    vmul v1, v2, 1 + 2
  }
  vadd.f32 v0, v0, 2; vmov v0, 1.5
  {}
  dma.vmem.hbm s0, &"größe" / 32, 16, s1 @? @"größe"
  call "v2"

// CHECK:      .function v2
// CHECK-NEXT: { ret }
.function v2
  ret

// CHECK: .location 0, file="a \"b\".py", line=3, scope="f/g", mark="spill"
.location 0, mark="spill", file="a \"b\".py", line=3, scope="f/g"
