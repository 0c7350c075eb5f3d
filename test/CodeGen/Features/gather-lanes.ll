; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v4 -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v4 -mattr=-gather-lanes -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Gather across the lanes of a register.

declare <1024 x i32> @llvm.tile.xlu.gather(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @xlu_gather(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry xlu_gather(
; NATIVE-NEXT:   { xlu.gather u0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { xlu.pop v0, u0
; EMULATED-LABEL: .entry xlu_gather(
; EMULATED-NEXT:   { sadd s30, s30, -8192
; EMULATED-NEXT:     scmp.ne p0, 0, 0 }
; EMULATED-NEXT:   { (!p0) viota v2
; EMULATED-NEXT:     (!p0) smov s5, 15
; EMULATED-NEXT:     (p0) br .Lblock0_4
; EMULATED-NEXT:   { (!p0) vsub v3, v2, v1
; EMULATED-NEXT:     (!p0) sadd s6, s5, -15
; EMULATED-NEXT:     (!p0) sadd s7, s5, -14
; EMULATED-NEXT:   { xlu.rotate u0, v0, s6
; EMULATED-NEXT:     xlu.rotate u1, v0, s7
; EMULATED-NEXT:   { vand v1, v3, 127
; EMULATED-NEXT:     sadd s8, s5, -13
; EMULATED-NEXT:     sadd s3, s5, -12
; EMULATED-NEXT:   { vsub v2, v1, s6
; EMULATED-NEXT:     sadd s6, s5, -11
; EMULATED-NEXT:     sadd s7, s5, -10
; EMULATED-NEXT:     xlu.rotate u0, v0, s8
; EMULATED-NEXT:     xlu.rotate u1, v0, s3
; EMULATED-NEXT:   { sadd s9, s5, -9
; EMULATED-NEXT:     sadd s10, s5, -8
; EMULATED-NEXT:     xlu.rotate u0, v0, s6
; EMULATED-NEXT:     xlu.rotate u1, v0, s7
; EMULATED-NEXT:   { sadd s11, s5, -7
; EMULATED-NEXT:     sadd s12, s5, -6
; EMULATED-NEXT:     xlu.rotate u0, v0, s9
; EMULATED-NEXT:     xlu.rotate u1, v0, s10
; EMULATED-NEXT:   { sadd s13, s5, -5
; EMULATED-NEXT:     sadd s14, s5, -4
; EMULATED-NEXT:     xlu.rotate u0, v0, s11
; EMULATED-NEXT:     xlu.rotate u1, v0, s12
; EMULATED-NEXT:   { sadd s15, s5, -3
; EMULATED-NEXT:     sadd s16, s5, -2
; EMULATED-NEXT:     xlu.rotate u0, v0, s13
; EMULATED-NEXT:     xlu.rotate u1, v0, s14
; EMULATED-NEXT:   { sadd s2, s5, 16
; EMULATED-NEXT:     sadd s17, s5, -1
; EMULATED-NEXT:     xlu.rotate u0, v0, s15
; EMULATED-NEXT:     xlu.rotate u1, v0, s16
; EMULATED-NEXT:   { vcmp.eq m7, v2, 6
; EMULATED-NEXT:     sadd s1, s2, -15
; EMULATED-NEXT:     sadd s18, s2, -14
; EMULATED-NEXT:     xlu.rotate u0, v0, s17
; EMULATED-NEXT:     xlu.rotate u1, v0, s5
; EMULATED-NEXT:   { vsel v3, m7, -1, 0
; EMULATED-NEXT:     xlu.rotate u0, v0, s1
; EMULATED-NEXT:     xlu.rotate u1, v0, s18
; EMULATED-NEXT:   { vcmp.eq m6, v2, 0
; EMULATED-NEXT:     vst v3, [s30 + 4096]
; EMULATED-NEXT:     sadd s19, s2, -13
; EMULATED-NEXT:     sadd s20, s2, -12
; EMULATED-NEXT:     xlu.pop v3, u0
; EMULATED-NEXT:   { vcmp.eq m5, v2, 1
; EMULATED-NEXT:     xlu.pop v4, u1
; EMULATED-NEXT:     vsel v5, m6, v3, v0
; EMULATED-NEXT:     xlu.rotate u0, v0, s19
; EMULATED-NEXT:     xlu.rotate u1, v0, s20
; EMULATED-NEXT:   { vcmp.eq m4, v2, 2
; EMULATED-NEXT:     sadd s21, s2, -11
; EMULATED-NEXT:     sadd s22, s2, -10
; EMULATED-NEXT:     vsel v6, m5, v4, v5
; EMULATED-NEXT:     xlu.pop v7, u0
; EMULATED-NEXT:   { vcmp.eq m3, v2, 3
; EMULATED-NEXT:     xlu.pop v8, u1
; EMULATED-NEXT:     vsel v9, m4, v7, v6
; EMULATED-NEXT:     xlu.rotate u0, v0, s21
; EMULATED-NEXT:     xlu.rotate u1, v0, s22
; EMULATED-NEXT:   { vcmp.eq m2, v2, 4
; EMULATED-NEXT:     sadd s23, s2, -9
; EMULATED-NEXT:     sadd s24, s2, -8
; EMULATED-NEXT:     vsel v10, m3, v8, v9
; EMULATED-NEXT:     xlu.pop v11, u0
; EMULATED-NEXT:   { vcmp.eq m1, v2, 5
; EMULATED-NEXT:     xlu.pop v12, u1
; EMULATED-NEXT:     vsel v13, m2, v11, v10
; EMULATED-NEXT:     xlu.rotate u0, v0, s23
; EMULATED-NEXT:     xlu.rotate u1, v0, s24
; EMULATED-NEXT:     vld v3, [s30 + 4096]
; EMULATED-NEXT:   { sadd s25, s2, -7
; EMULATED-NEXT:     sadd s26, s2, -6
; EMULATED-NEXT:     vsel v14, m1, v12, v13
; EMULATED-NEXT:     xlu.pop v15, u0
; EMULATED-NEXT:     vmask.b16 m1, v3
; EMULATED-NEXT:   { vcmp.eq m0, v2, 7
; EMULATED-NEXT:     xlu.pop v16, u1
; EMULATED-NEXT:     vsel v17, m1, v15, v14
; EMULATED-NEXT:     xlu.rotate u0, v0, s25
; EMULATED-NEXT:     xlu.rotate u1, v0, s26
; EMULATED-NEXT:   { sadd s27, s2, -5
; EMULATED-NEXT:     sadd s28, s2, -4
; EMULATED-NEXT:     vcmp.eq m5, v2, 8
; EMULATED-NEXT:     vsel v18, m0, v16, v17
; EMULATED-NEXT:     xlu.pop v19, u0
; EMULATED-NEXT:   { vcmp.eq m4, v2, 9
; EMULATED-NEXT:     xlu.pop v20, u1
; EMULATED-NEXT:     vsel v21, m5, v19, v18
; EMULATED-NEXT:     xlu.rotate u0, v0, s27
; EMULATED-NEXT:     xlu.rotate u1, v0, s28
; EMULATED-NEXT:   { sadd s4, s2, -3
; EMULATED-NEXT:     sadd s6, s2, -2
; EMULATED-NEXT:     vcmp.eq m6, v2, 10
; EMULATED-NEXT:     vsel v22, m4, v20, v21
; EMULATED-NEXT:     xlu.pop v23, u0
; EMULATED-NEXT:   { vcmp.eq m2, v2, 11
; EMULATED-NEXT:     xlu.pop v24, u1
; EMULATED-NEXT:     vsel v25, m6, v23, v22
; EMULATED-NEXT:     xlu.rotate u0, v0, s4
; EMULATED-NEXT:     xlu.rotate u1, v0, s6
; EMULATED-NEXT:   { sadd s3, s2, -1
; EMULATED-NEXT:     vcmp.eq m7, v2, 12
; EMULATED-NEXT:     vsel v26, m2, v24, v25
; EMULATED-NEXT:     xlu.pop v27, u0
; EMULATED-NEXT:   { vcmp.eq m3, v2, 13
; EMULATED-NEXT:     xlu.pop v28, u1
; EMULATED-NEXT:     vsel v29, m7, v27, v26
; EMULATED-NEXT:     xlu.rotate u0, v0, s3
; EMULATED-NEXT:     xlu.rotate u1, v0, s2
; EMULATED-NEXT:   { vcmp.eq m1, v2, 14
; EMULATED-NEXT:     vsel v30, m3, v28, v29
; EMULATED-NEXT:     xlu.pop v31, u0
; EMULATED-NEXT:   { sadd s0, s2, 16
; EMULATED-NEXT:     vcmp.eq m0, v2, 15
; EMULATED-NEXT:     xlu.pop v2, u1
; EMULATED-NEXT:     vsel v3, m1, v31, v30
; EMULATED-NEXT: .Lloop0_2:
; EMULATED-NEXT:   { vsel v2, m0, v2, v3
; EMULATED-NEXT:     sadd s2, s0, -15
; EMULATED-NEXT:     sadd s3, s0, -14
; EMULATED-NEXT:     vsub v15, v1, s1
; EMULATED-NEXT:   { sadd s4, s0, -13
; EMULATED-NEXT:     sadd s5, s0, -12
; EMULATED-NEXT:     vcmp.eq m0, v15, 0
; EMULATED-NEXT:     vcmp.eq m1, v15, 1
; EMULATED-NEXT:   { sadd s6, s0, -11
; EMULATED-NEXT:     sadd s7, s0, -10
; EMULATED-NEXT:     vcmp.eq m2, v15, 2
; EMULATED-NEXT:     vcmp.eq m3, v15, 3
; EMULATED-NEXT:   { sadd s8, s0, -9
; EMULATED-NEXT:     sadd s9, s0, -8
; EMULATED-NEXT:     vcmp.eq m4, v15, 4
; EMULATED-NEXT:     vcmp.eq m5, v15, 5
; EMULATED-NEXT:   { sadd s10, s0, -7
; EMULATED-NEXT:     sadd s11, s0, -6
; EMULATED-NEXT:     vcmp.eq m6, v15, 6
; EMULATED-NEXT:     vcmp.eq m7, v15, 7
; EMULATED-NEXT:   { sadd s12, s0, -5
; EMULATED-NEXT:     sadd s13, s0, -4
; EMULATED-NEXT:   { xlu.rotate u0, v0, s2
; EMULATED-NEXT:     xlu.rotate u1, v0, s3
; EMULATED-NEXT:     sadd s3, s0, 16
; EMULATED-NEXT:     sadd s14, s0, -3
; EMULATED-NEXT:   { scmp.ne p0, s3, 143
; EMULATED-NEXT:     sadd s15, s0, -2
; EMULATED-NEXT:   { sadd s16, s0, -1
; EMULATED-NEXT:     smov s1, s2 }
; EMULATED-NEXT:   { xlu.pop v3, u0
; EMULATED-NEXT:     xlu.pop v4, u1
; EMULATED-NEXT:   { vsel v16, m0, v3, v2
; EMULATED-NEXT:     vcmp.eq m0, v15, 8
; EMULATED-NEXT:   { vsel v17, m1, v4, v16
; EMULATED-NEXT:     vcmp.eq m1, v15, 9
; EMULATED-NEXT:   { xlu.rotate u0, v0, s4
; EMULATED-NEXT:     xlu.rotate u1, v0, s5
; EMULATED-NEXT:   { xlu.pop v5, u0
; EMULATED-NEXT:     xlu.pop v6, u1
; EMULATED-NEXT:   { vsel v18, m2, v5, v17
; EMULATED-NEXT:     vcmp.eq m2, v15, 10
; EMULATED-NEXT:   { vsel v19, m3, v6, v18
; EMULATED-NEXT:     vcmp.eq m3, v15, 11
; EMULATED-NEXT:   { xlu.rotate u0, v0, s6
; EMULATED-NEXT:     xlu.rotate u1, v0, s7
; EMULATED-NEXT:   { xlu.pop v7, u0
; EMULATED-NEXT:     xlu.pop v8, u1
; EMULATED-NEXT:   { vsel v20, m4, v7, v19
; EMULATED-NEXT:     vcmp.eq m4, v15, 12
; EMULATED-NEXT:   { vsel v21, m5, v8, v20
; EMULATED-NEXT:     vcmp.eq m5, v15, 13
; EMULATED-NEXT:   { xlu.rotate u0, v0, s8
; EMULATED-NEXT:     xlu.rotate u1, v0, s9
; EMULATED-NEXT:   { xlu.pop v9, u0
; EMULATED-NEXT:     xlu.pop v10, u1
; EMULATED-NEXT:   { vsel v24, m6, v9, v21
; EMULATED-NEXT:     vcmp.eq m6, v15, 14
; EMULATED-NEXT:   { vsel v25, m7, v10, v24
; EMULATED-NEXT:   { xlu.rotate u0, v0, s10
; EMULATED-NEXT:     xlu.rotate u1, v0, s11
; EMULATED-NEXT:   { xlu.pop v11, u0
; EMULATED-NEXT:     xlu.pop v12, u1
; EMULATED-NEXT:   { vsel v26, m0, v11, v25
; EMULATED-NEXT:     vcmp.eq m0, v15, 15
; EMULATED-NEXT:   { vsel v27, m1, v12, v26
; EMULATED-NEXT:   { xlu.rotate u0, v0, s12
; EMULATED-NEXT:     xlu.rotate u1, v0, s13
; EMULATED-NEXT:   { xlu.pop v13, u0
; EMULATED-NEXT:     xlu.pop v14, u1
; EMULATED-NEXT:   { vsel v28, m2, v13, v27
; EMULATED-NEXT:   { vsel v29, m3, v14, v28
; EMULATED-NEXT:   { xlu.rotate u0, v0, s14
; EMULATED-NEXT:     xlu.rotate u1, v0, s15
; EMULATED-NEXT:   { xlu.pop v22, u0
; EMULATED-NEXT:     xlu.pop v23, u1
; EMULATED-NEXT:   { vsel v30, m4, v22, v29
; EMULATED-NEXT:   { vsel v31, m5, v23, v30
; EMULATED-NEXT:   { xlu.rotate u0, v0, s16
; EMULATED-NEXT:     xlu.rotate u1, v0, s0
; EMULATED-NEXT:     smov s0, s3 }
; EMULATED-NEXT:   { xlu.pop v3, u0
; EMULATED-NEXT:     xlu.pop v2, u1
; EMULATED-NEXT:     (p0) br .Lloop0_2
; EMULATED-NEXT:   { vsel v3, m6, v3, v31
; EMULATED-NEXT:   { vsel v0, m0, v2, v3
; EMULATED-NEXT:     xlu.pop v2, u0
; EMULATED-NEXT:     xlu.pop v3, u1
; EMULATED-NEXT:     vsub v4, v1, s2
; EMULATED-NEXT:   { xlu.pop v5, u0
; EMULATED-NEXT:     xlu.pop v6, u1
; EMULATED-NEXT:     vcmp.eq m0, v4, 0
; EMULATED-NEXT:     vcmp.eq m1, v4, 1
; EMULATED-NEXT:   { xlu.pop v7, u0
; EMULATED-NEXT:     xlu.pop v8, u1
; EMULATED-NEXT:     vsel v9, m0, v2, v0
; EMULATED-NEXT:     vcmp.eq m2, v4, 2
; EMULATED-NEXT:   { xlu.pop v10, u0
; EMULATED-NEXT:     xlu.pop v11, u1
; EMULATED-NEXT:     vsel v12, m1, v3, v9
; EMULATED-NEXT:     vcmp.eq m3, v4, 3
; EMULATED-NEXT:   { xlu.pop v13, u0
; EMULATED-NEXT:     xlu.pop v14, u1
; EMULATED-NEXT:     vsel v15, m2, v5, v12
; EMULATED-NEXT:     vcmp.eq m4, v4, 4
; EMULATED-NEXT:   { xlu.pop v16, u0
; EMULATED-NEXT:     xlu.pop v17, u1
; EMULATED-NEXT:     vsel v18, m3, v6, v15
; EMULATED-NEXT:     vcmp.eq m5, v4, 5
; EMULATED-NEXT:   { vsel v19, m4, v7, v18
; EMULATED-NEXT:     vcmp.eq m6, v4, 6
; EMULATED-NEXT:     xlu.pop v20, u0
; EMULATED-NEXT:     xlu.pop v21, u1
; EMULATED-NEXT:   { vsel v22, m5, v8, v19
; EMULATED-NEXT:     vcmp.eq m7, v4, 7
; EMULATED-NEXT:     xlu.pop v23, u0
; EMULATED-NEXT:     xlu.pop v24, u1
; EMULATED-NEXT:   { vsel v25, m6, v10, v22
; EMULATED-NEXT:     vcmp.eq m0, v4, 8
; EMULATED-NEXT:   { vsel v26, m7, v11, v25
; EMULATED-NEXT:     vcmp.eq m1, v4, 9
; EMULATED-NEXT:   { vsel v27, m0, v13, v26
; EMULATED-NEXT:     vcmp.eq m2, v4, 10
; EMULATED-NEXT:   { vsel v28, m1, v14, v27
; EMULATED-NEXT:     vcmp.eq m3, v4, 11
; EMULATED-NEXT:   { vsel v29, m2, v16, v28
; EMULATED-NEXT:     vcmp.eq m4, v4, 12
; EMULATED-NEXT:   { vsel v30, m3, v17, v29
; EMULATED-NEXT:     vcmp.eq m5, v4, 13
; EMULATED-NEXT:   { vsel v31, m4, v20, v30
; EMULATED-NEXT:     vcmp.eq m6, v4, 14
; EMULATED-NEXT:   { vsel v0, m5, v21, v31
; EMULATED-NEXT:     vcmp.eq m7, v4, 15
; EMULATED-NEXT:   { vsel v1, m6, v23, v0
; EMULATED-NEXT:   { vsel v0, m7, v24, v1
; EMULATED-NEXT: .Lblock0_4:
; EMULATED-NEXT:   { sadd s30, s30, 8192
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.xlu.gather(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
