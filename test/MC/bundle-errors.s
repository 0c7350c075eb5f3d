// RUN: not tile-mc -mcpu=tpu-v4 %s 2>&1 | FileCheck %s --implicit-check-not=error:

// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle needs 3 'scalar' slots, but tpu-v4 has 2
{ smov s0, 0; smov s1, 0; smov s2, 0 }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle needs 2 'first_scalar' slots
{ ret; dma.vmem.hbm s0, s1, s2, s3 }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle needs 2 'valu_multiply' slots
{ vmul.f32 v0, v0, v0; vmul.f32 v1, v1, v1 }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle needs 2 'load' slots
{ vld v0, [s0]; vld v1, [s0] }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle uses the same 'mxu' port twice
{ mxu.push.f32 u1, v0; mxu.push.f32 u1, v1 }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: the bundle needs 7 immediates of 16 bits, but tpu-v4 has 6
{ sadd s0, 100001, 100002; sadd s1, 100003, 2 }
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: tpu-v4 has no register v32
vmov v32, 0
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: tpu-v4 has no register m8
mnot m8, m0
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: tpu-v4 has no cross-lane unit 2
xlu.pop v0, u2
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: tpu-v4 has no matrix unit 4
mxu.latch u4
// CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: vmul needs the feature valu-mul-i32, which tpu-v4 lacks (native on tpu-v5e,
vmul v0, v0, v0

// These just fit.
{ mxu.push.f32 u0, v0; mxu.push.f32 u1, v1; vmul.f32 v0, v0, v0; vadd.f32 v1, v1, v1 }
{ sadd s0, 100001, 100002; sadd s1, 100003, 100001; vld v0, [s0]; vmov v1, -1 }
