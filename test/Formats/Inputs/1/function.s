.format 1
.cpu "tpu-v4"

.entry scale(vmem, f32)
  { vld v0, [s0]                                     #0 }
  { vmul.f32 v1, v0, s1                              #1
    ret                                              #3 }
  { vst v1, [s0]                                     #2 }

.location 0, file="function.ll", line=2, column=3, scope="scale"
.location 1, file="function.ll", line=5, column=3, scope="scale"
.location 2, file="function.ll", line=6, column=3, scope="scale"
.location 3, file="function.ll", line=7, column=3, scope="scale"
