// RUN: not tile-mc %s 2>&1 | FileCheck %s --implicit-check-not=error:

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown instruction 'frob'
frob s0
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected ',' and another operand
sadd s0, s1
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unexpected text after the operands
{ sadd s0, s1, s2, s3 }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a scalar register
sadd v0, s1, s2
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a scalar register or an immediate
sadd s0, v1, s2
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: there is no register v64
vmov v0, v64
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the number does not fit in 32 bits
smov s0, 1 << 32
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected an address in brackets
vld v0, s0
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the offset 4 is not a multiple of 512
vld v0, [s0 + 4]
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a sublane mask has 8 bits
vld v0, [s0], sublanes=256
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: unknown buffer 'missing'
vld v0, [&missing]
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a unit, such as u0
xlu.pop v0, 0
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a number from 0 to 1, not 2
vunpack.c.bf16 v0, v1, 2
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected a predicate register
(s0) nop
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: expected string
print 3
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: no bundle is open
}
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: a label cannot be inside a bundle
{ nop; label:
}
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle has no closing brace
{ nop
