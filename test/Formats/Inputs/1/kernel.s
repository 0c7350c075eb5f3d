.format 1
.cpu "tpu-v6e"
.buffer argument_0, hbm, address=512, size=16384, name="argument 0", type="32x128xf32", argument=0
.buffer result_0, hbm, address=16896, size=16384, name="result 0", type="32x128xf32", result=0, source="kernel.py:16:11"
.buffer constant, hbm, address=33280, size=512, type="128xf32", source="harness.py:136:18"
.buffer semaphore, semaphores, address=4, size=4, source="harness.py:136:18"
.buffer semaphore.4, semaphores, address=4, size=8, name="semaphore", source="kernel.py:16:11"
.buffer semaphore.5, semaphores, address=12, size=8, name="semaphore", source="kernel.py:16:11"
.buffer semaphore.6, semaphores, address=4, size=4, name="semaphore", source="kernel.py:16:11"
.buffer semaphore.7, semaphores, address=4, size=4, name="semaphore", source="harness.py:136:18"
.buffer temporary, vmem, address=512, size=512, type="1x128xf32", source="harness.py:136:18"
.buffer input_0, vmem, address=512, size=16384, name="input 0", type="2x16x128xf32", source="kernel.py:16:11"
.buffer temporary.10, hbm, address=33792, size=512, name="temporary", type="1x128xf32", source="harness.py:136:18"
.buffer input_1, vmem, address=33280, size=512, name="input 1", type="1x128xf32", source="kernel.py:16:11"
.buffer output_0, vmem, address=16896, size=16384, name="output 0", type="2x16x128xf32", source="kernel.py:16:11"
.buffer temporary.13, vmem, address=512, size=512, name="temporary", type="128xf32", source="harness.py:136:18"
.contents constant
	.ascii	"\000\000\000\000\000\000\200?\000\000\000@\000\000@@\000\000\200@\000\000\240@\000\000\300@\000\000\340@\000\000\000A\000\000\020A\000\000 A\000\0000A\000\000@A\000\000PA\000\000`A\000\000pA\000\000\200A\000\000\210A\000\000\220A\000\000\230A\000\000\240A\000\000\250A\000\000\260A\000\000\270A\000\000\300A\000\000\310A\000\000\320A\000\000\330A\000\000\340A\000\000\350A\000\000\360A\000\000\370A\000\000\000B\000\000\004B\000\000\bB\000\000\fB\000\000\020B\000\000\024B\000\000\030B\000\000\034B\000\000 B\000\000$B\000\000(B\000\000,B\000\0000B\000\0004B\000\0008B\000\000<B\000\000@B\000\000DB\000\000HB\000\000LB\000\000PB\000\000TB\000\000XB\000\000\\B\000\000`B\000\000dB\000\000hB\000\000lB\000\000pB\000\000tB\000\000xB\000\000|B\000\000\200B\000\000\202B\000\000\204B\000\000\206B\000\000\210B\000\000\212B\000\000\214B\000\000\216B\000\000\220B\000\000\222B\000\000\224B\000\000\226B\000\000\230B\000\000\232B\000\000\234B\000\000\236B\000\000\240B\000\000\242B\000\000\244B\000\000\246B\000\000\250B\000\000\252B\000\000\254B\000\000\256B\000\000\260B\000\000\262B\000\000\264B\000\000\266B\000\000\270B\000\000\272B\000\000\274B\000\000\276B\000\000\300B\000\000\302B\000\000\304B\000\000\306B\000\000\310B\000\000\312B\000\000\314B\000\000\316B\000\000\320B\000\000\322B\000\000\324B\000\000\326B\000\000\330B\000\000\332B\000\000\334B\000\000\336B\000\000\340B\000\000\342B\000\000\344B\000\000\346B\000\000\350B\000\000\352B\000\000\354B\000\000\356B\000\000\360B\000\000\362B\000\000\364B\000\000\366B\000\000\370B\000\000\372B\000\000\374B\000\000\376B"

.entry main()
  { viota v0 }
  { dma.vmem.hbm 512, 1040, 16, 4                    #0 @temporary.13 @constant
    vshr v6, v0, 7 }
  { sem.wait 4, 16                                   #0 }
  { vand v7, v0, 127
    vld v8, [0 + 512], sublanes=0x01                 #0 @temporary.13
    vadd v9, v6, 1
    vadd v10, v6, 9
    vadd v11, v6, 17 }
  { vadd v12, v6, 25
    vadd v13, v6, 33
    vadd v14, v6, 41
    vadd v15, v6, 49 }
  { vst v8, [0 + 512], sublanes=0x01                 #0 @temporary
    vadd v16, v6, 57
    vcmp.eq m0, v9, v7
    vcmp.eq m1, v10, v7
    vcmp.eq m2, v11, v7 }
  { vcmp.eq m3, v12, v7
    vsel v17, m0, 1, 0
    vsel v18, m1, 1, 0
    vsel v19, m2, 1, 0 }
  { dma.hbm.vmem 1056, 512, 16, 4                    #0 @temporary.10 @temporary
    vsel v20, m3, 1, 0
    vcvt.f32.s32 v21, v17
    vcvt.f32.s32 v22, v18
    vcvt.f32.s32 v23, v19 }
  { sem.wait 4, 16                                   #0
    vcvt.f32.s32 v24, v20
    vcmp.eq m4, v13, v7
    vcmp.eq m5, v14, v7
    vcmp.eq m6, v15, v7 }
  { vcmp.eq m7, v16, v7
    vpack.c.bf16 v0, v21, v22
    vsel v2, m4, 1, 0
    vsel v3, m5, 1, 0 }
  { dma.vmem.hbm 512, 16, 256, 12                    #1 @input_0 @argument_0
    vcvt.f32.s32 v4, v2
    vcvt.f32.s32 v5, v3
    vsel v8, m6, 1, 0
    vsel v9, m7, 1, 0 }
  { dma.vmem.hbm 33280, 1056, 16, 4                  #1 @input_1 @temporary.10
    vcvt.f32.s32 v10, v8
    vcvt.f32.s32 v11, v9
    vadd v12, v6, 65
    vadd v13, v6, 73 }
  { sem.wait 4, 16                                   #1
    vpack.c.bf16 v2, v4, v5
    vadd v4, v6, 81
    vadd v5, v6, 89
    vadd v8, v6, 97 }
  { vpack.c.bf16 v3, v10, v11
    vcmp.eq m8, v12, v7
    vcmp.eq m9, v13, v7
    vadd v9, v6, 105 }
  { vsel v10, m8, 1, 0
    vsel v11, m9, 1, 0
    vcmp.eq m10, v4, v7
    vcmp.eq m11, v5, v7 }
  { vcvt.f32.s32 v12, v10
    vcvt.f32.s32 v13, v11
    vcmp.eq m12, v8, v7
    vcmp.eq m13, v9, v7 }
  { vsel v14, m10, 1, 0
    vsel v15, m11, 1, 0
    vsel v8, m12, 1, 0
    vsel v9, m13, 1, 0 }
  { vadd v10, v6, 113
    vcvt.f32.s32 v8, v8
    vcvt.f32.s32 v9, v9
    vadd v11, v6, 121 }
  { sadd s30, s30, -16384
    vcvt.f32.s32 v16, v14
    vcvt.f32.s32 v17, v15
    vcmp.eq m14, v10, v7
    vcmp.eq m15, v11, v7 }
  { smov s1, 256
    smov s0, 0
    vpack.c.bf16 v1, v23, v24
    vpack.c.bf16 v6, v8, v9
    vsel v8, m14, 1, 0
    vsel v10, m15, 1, 0 }
  { vpack.c.bf16 v4, v12, v13
    vpack.c.bf16 v5, v16, v17
    vcvt.f32.s32 v9, v8
    vcvt.f32.s32 v11, v10
    smov s2, 0
    smov s7, 0 }
  { vpack.c.bf16 v7, v9, v11
    smov s8, 0
    smov s3, 0 }
.Lloop0_1:
  { smov s4, s0
    scmp.eq p0, s3, 1                                #1
    mxu.weights.bf16 u0, v0                          #2 }
  { sxor s5, s8, 1                                   #1
    smov s6, 0 }
  { (!p0) sshl s0, s5, 2                             #1
    (!p0) sshl s6, s5, 13                            #1 }
  { (!p0) sadd s9, s0, 12                            #1
    (!p0) sor s10, s6, 512                           #1 }
  { (!p0) smov s6, 256
    sshl s0, s8, 2                                   #1
    mxu.weights.bf16 u0, v1                          #2 }
  { (!p0) dma.vmem.hbm s10, 272, 256, s9             #1 @input_0 @argument_0 }
  { sshl s9, s2, 2                                   #1
    sadd s10, s0, 12                                 #1 }
  { sadd s11, s9, 4                                  #1
    sem.wait s10, s1                                 #1
    sshl s12, s3, 8                                  #1 }
  { sshl s13, s8, 13                                 #2
    sem.wait s11, s7                                 #1
    print "step "                                    #3
    mxu.weights.bf16 u0, v2                          #2 }
  { print.s32 s3                                     #3
    print "\n"                                       #3
    vld v8, [s13 + 512]                              #2 @input_0
    vld v9, [s13 + 4608]                             #2 @input_0
    vld v14, [0 + 33280], stride=0                   #4 @input_1 }
  { sshl s14, s2, 13                                 #5
    sadd s16, s12, 528                               #1
    vld v16, [0 + 33280], stride=0                   #4 @input_1
    vld v20, [0 + 33280], stride=0                   #4 @input_1
    vld v22, [0 + 33280], stride=0                   #4 @input_1 }
  { sadd s15, s14, 16896                             #5
    smov s0, 256 }
  { smov s3, 1
    sxor s2, s2, 1                                   #1
    mxu.weights.bf16 u0, v3                          #2 }
  { smov s7, s4
    smov s8, s5 }
  { smov s1, s6 }
  { mxu.weights.bf16 u0, v4                          #2 }
  { mxu.weights.bf16 u0, v5                          #2 }
  { mxu.weights.bf16 u0, v6                          #2 }
  { mxu.weights.bf16 u0, v7                          #2 }
  { mxu.latch u0                                     #2 }
  { mxu.push.f32 u0, v8                              #2 }
  { mxu.push.f32 u0, v9                              #2 }
  { mxu.pop v10, u0                                  #2 }
  { vst v10, [s30]                                   #2 }
  { mxu.pop v11, u0                                  #2 }
  { mxu.pop v12, u0                                  #2 }
  { vst v12, [s30 + 4096]                            #2 }
  { mxu.pop v13, u0                                  #2 }
  { vld v15, [s30]                                   #2
    vld v17, [s30]                                   #2 }
  { vadd.f32 v18, v15, v16                           #2
    vadd.f32 v19, v17, v14                           #2 }
  { xlu.max.f32 u0, v18                              #6 }
  { vld v21, [s30 + 4096]                            #2
    vld v23, [s30 + 4096]                            #2 }
  { vadd.f32 v24, v21, v22                           #2
    vadd.f32 v25, v23, v20                           #2 }
  { xlu.max.f32 u0, v24                              #6 }
  { xlu.pop v26, u0                                  #6 }
  { vst v26, [s30 + 8192]                            #6 }
  { xlu.pop v27, u0                                  #6 }
  { vst v27, [s30 + 12288]                           #6 }
  { vld v28, [s30 + 8192]                            #6 }
  { vsub.f32 v29, v19, v28                           #7 }
  { vst v29, [s14 + 16896]                           #5 @output_0
    (!p0) br .Lloop0_1                               #1 }
  { vld v30, [s30 + 12288]                           #6 }
  { vsub.f32 v31, v25, v30                           #7 }
  { vst v31, [s14 + 20992]                           #5 @output_0 }
  { dma.hbm.vmem s16, s15, 256, s11                  #1 @result_0 @output_0 }
  { sem.wait 4, 256                                  #1
    sadd s30, s30, 16384
    ret                                              #0 }
  { sem.wait 8, 256                                  #1 }
  { nop }
  { nop }
  { nop }

.location 0, file="harness.py", line=136, column=18
.location 1, file="kernel.py", line=16, column=11
.location 2, file="kernel.py", line=8, column=13, scope="product"
.location 3, file="kernel.py", line=6, column=5
.location 4, file="kernel.py", line=8, column=46, scope="product"
.location 5, file="kernel.py", line=9, column=5
.location 6, file="kernel.py", line=9, column=22
.location 7, file="kernel.py", line=9, column=18
