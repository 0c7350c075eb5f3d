// Uses each unit that has a queue.
.cpu "tpu-v6e", "+mxu-e4m3fn"
  viota v0
  mxu.prepare u0, v0
  mxu.weights.bf16 u0, v0
  mxu.weights.t.f32 u0, v0
  mxu.latch u0
  mxu.push.e4m3fn u0, v0
  mxu.pop v1, u0
  xlu.transpose u1, v1
  xlu.transpose.end u1, v0, 2
  xlu.rotate u0, v0, 3
  xlu.argmax.f32 u0, v0
  xlu.pop v2, u1
  eup.tanh.f32 v2
  eup.pop v3
  vpack.c.bf16 v4, v2, v3
  vunpack.i.s8 v5, v4, 1
  vgather v6, v5, v0
  vextract s0, v6
  sdiv s1, s0, 3
  print.f32 s1
  ret
.rept 4
  nop
.endr
