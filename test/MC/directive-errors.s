// RUN: not tile-mc %s 2>&1 | FileCheck %s --implicit-check-not=error:

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the program has format version 2
.format 2
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown generation 'tpu-v5x'; did you mean
.cpu "tpu-v5x"
.buffer x, vmem, size=4096
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: .cpu must come once, before buffers and code
.cpu "tpu-v4"
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: buffer 'x' is already defined
.buffer x, vmem
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected vmem, hbm, smem or semaphores
.buffer y, cmem
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: buffer 'y' of {{.*}} does not fit in the 1048576 bytes of SMEM
.buffer y, smem, size=1 << 62
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the number must not be negative
.buffer y, smem, size=-1
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown field 'colour'
.buffer y, smem, colour=1
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: data must follow .contents
.long 1
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown directive '.incbin'
.incbin "x"
.contents x
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a program may have at most {{.*}} bytes of .zero
.zero 1 << 40
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected .function or .entry after .contents
nop
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the repetitions of a program may come to at most
.rept 1000000000
.function f
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: 'f' is already defined
.entry f
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected location 0 next
.location 1
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the location is not defined
nop #0
