// Copies a block in, works on it in a loop, and copies it out.
.cpu "tpu-v5e"
.buffer h, hbm, size=8192, type="16x128xf32", result=0
.buffer x, vmem, size=8192, type="9x100xbf16", source="a.py:1:1"
.buffer n, smem, size=512
.buffer done, semaphores, size=8
.contents n
.long 2, f
.ascii "ab"
.zero 3
.entry main
.set rows, 8
  dma.level 2, 128, 128
  dma.vmem.hbm &x, &h / 32, 128, &done #0 @x @h
  sem.wait &done, 256 @done
  { sld s0, [&n] @n; ssub s30, s30, 4096 }
.Lloop:
  { vld v0, [&x], stride=1, sublanes=0x7f @x; mrect m0, 0, rows, 3, 99 #1 }
  { vadd.f32 v1, v0, 1.5; ssub s0, s0, 1 }
  { vst.masked v1, m0, [&x + 4096]; scmp.gt p0, s0, 0 }
  (p0) br .Lloop
  vst v1, [s30] #1
  sst.b16 s0, [&n + 2]
  sem.read s1, &done
  print "done\n"
  dma.vmem.vmem s30, &x, 16, &done
  sem.wait &done, 16
  sadd s30, s30, 4096
.function f
  ret
.rept 4
  nop
.endr
.location 0, file="a.py", line=1, column=2, scope="f/g"
.location 1, file="a.py", line=2, mark="spill"
