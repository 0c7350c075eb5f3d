; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-7x -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-7x -mattr=-convert-fp8 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Conversion between bf16 and 8-bit floats.

declare <1024 x i32> @llvm.tile.pack.c.e4m3fn.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.c.e5m2.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.i.e4m3fn.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.i.e5m2.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.unpack.c.bf16.e4m3fn(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.c.bf16.e5m2(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.bf16.e4m3fn(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.bf16.e5m2(<1024 x i32>, i32)

define <1024 x i32> @pack_c_e4m3fn_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_c_e4m3fn_bf16(
; NATIVE-NEXT:   { vpack.c.e4m3fn.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_c_e4m3fn_bf16(
; EMULATED-NEXT:   { viota v2
; EMULATED-NEXT:     mrect m0, 4, 8, 0, 128
; EMULATED-NEXT:   { vshr v3, v2, 6
; EMULATED-NEXT:   { vand v4, v3, 0x03fffffe
; EMULATED-NEXT:   { vgather v5, v0, v4
; EMULATED-NEXT:     vadd v6, v4, -8
; EMULATED-NEXT:     vor v7, v4, 1
; EMULATED-NEXT:     vadd v8, v4, -7
; EMULATED-NEXT:   { vgather v9, v1, v6
; EMULATED-NEXT:     vgather v10, v0, v7
; EMULATED-NEXT:     vgather v11, v1, v8
; EMULATED-NEXT:   { vsel v12, m0, v9, v5
; EMULATED-NEXT:     vsel v13, m0, v11, v10
; EMULATED-NEXT:   { vunpack.i.bf16 v14, v12, 0
; EMULATED-NEXT:     vunpack.i.bf16 v15, v12, 1
; EMULATED-NEXT:     vunpack.i.bf16 v16, v13, 0
; EMULATED-NEXT:     vunpack.i.bf16 v17, v13, 1
; EMULATED-NEXT:   { vand v18, v14, 0x7fffffff
; EMULATED-NEXT:     vshr v19, v14, 24
; EMULATED-NEXT:     vcmp.uno.f32 m0, v14, v14
; EMULATED-NEXT:     vand v20, v15, 0x7fffffff
; EMULATED-NEXT:   { vshr v21, v15, 24
; EMULATED-NEXT:     vcmp.uno.f32 m1, v15, v15
; EMULATED-NEXT:     vand v22, v16, 0x7fffffff
; EMULATED-NEXT:     vshr v23, v16, 24
; EMULATED-NEXT:   { vsub v24, v18, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m4, v18, 0.015625
; EMULATED-NEXT:     vadd.f32 v25, v18, 16384.0
; EMULATED-NEXT:     vand v26, v19, 128
; EMULATED-NEXT:   { vsub v27, v20, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m5, v20, 0.015625
; EMULATED-NEXT:     vadd.f32 v28, v20, 16384.0
; EMULATED-NEXT:     vand v29, v21, 128
; EMULATED-NEXT:   { vshr v30, v24, 20
; EMULATED-NEXT:     vsub v31, v25, 0x46800000
; EMULATED-NEXT:     vsub v32, v22, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m6, v22, 0.015625
; EMULATED-NEXT:   { vshr v33, v27, 20
; EMULATED-NEXT:     vsub v34, v28, 0x46800000
; EMULATED-NEXT:     vadd.f32 v35, v22, 16384.0
; EMULATED-NEXT:     vand v36, v23, 128
; EMULATED-NEXT:   { vand v37, v30, 1
; EMULATED-NEXT:     vshr v38, v32, 20
; EMULATED-NEXT:     vcmp.uno.f32 m3, v16, v16
; EMULATED-NEXT:     vand v39, v17, 0x7fffffff
; EMULATED-NEXT:   { vand v40, v33, 1
; EMULATED-NEXT:     vsub v41, v35, 0x46800000
; EMULATED-NEXT:     vshr v42, v17, 24
; EMULATED-NEXT:     vcmp.uno.f32 m2, v17, v17
; EMULATED-NEXT:   { vadd v43, v37, v24
; EMULATED-NEXT:     vand v44, v38, 1
; EMULATED-NEXT:     vsub v45, v39, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m7, v39, 0.015625
; EMULATED-NEXT:   { vadd v46, v40, v27
; EMULATED-NEXT:     vadd.f32 v47, v39, 16384.0
; EMULATED-NEXT:     vand v48, v42, 128
; EMULATED-NEXT:   { vadd v49, v43, 524287
; EMULATED-NEXT:     vadd v50, v44, v32
; EMULATED-NEXT:     vshr v51, v45, 20
; EMULATED-NEXT:   { vadd v52, v46, 524287
; EMULATED-NEXT:     vsub v53, v47, 0x46800000
; EMULATED-NEXT:   { vshr v54, v49, 20
; EMULATED-NEXT:     vadd v55, v50, 524287
; EMULATED-NEXT:     vand v56, v51, 1
; EMULATED-NEXT:   { vshr v57, v52, 20
; EMULATED-NEXT:   { vsel v58, m4, v31, v54
; EMULATED-NEXT:     vshr v59, v55, 20
; EMULATED-NEXT:     vadd v60, v56, v45
; EMULATED-NEXT:   { vmin v61, v58, 127
; EMULATED-NEXT:     vsel v62, m5, v34, v57
; EMULATED-NEXT:   { vmin v63, v62, 127
; EMULATED-NEXT:     vsel v0, m6, v41, v59
; EMULATED-NEXT:     vadd v1, v60, 524287
; EMULATED-NEXT:   { vor v2, v61, v26
; EMULATED-NEXT:     vmin v3, v0, 127
; EMULATED-NEXT:   { vor v4, v63, v29
; EMULATED-NEXT:     vshr v5, v1, 20
; EMULATED-NEXT:   { vsel v6, m0, 127, v2
; EMULATED-NEXT:     vor v7, v3, v36
; EMULATED-NEXT:   { vand v8, v6, 255
; EMULATED-NEXT:     vsel v9, m1, 127, v4
; EMULATED-NEXT:     vsel v10, m7, v53, v5
; EMULATED-NEXT:   { vand v11, v9, 255
; EMULATED-NEXT:     vsel v12, m3, 127, v7
; EMULATED-NEXT:     vmin v13, v10, 127
; EMULATED-NEXT:   { vand v14, v12, 255
; EMULATED-NEXT:   { vshl v15, v11, 8
; EMULATED-NEXT:     vor v16, v13, v48
; EMULATED-NEXT:   { vshl v17, v14, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v18, v8, v15
; EMULATED-NEXT:     vsel v19, m2, 127, v16
; EMULATED-NEXT:   { vshl v20, v19, 24
; EMULATED-NEXT:   { vor v21, v18, v17
; EMULATED-NEXT:   { vor v0, v21, v20
  %r = call <1024 x i32> @llvm.tile.pack.c.e4m3fn.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_c_e5m2_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_c_e5m2_bf16(
; NATIVE-NEXT:   { vpack.c.e5m2.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_c_e5m2_bf16(
; EMULATED-NEXT:   { viota v2
; EMULATED-NEXT:     mrect m0, 4, 8, 0, 128
; EMULATED-NEXT:   { vshr v3, v2, 6
; EMULATED-NEXT:   { vand v4, v3, 0x03fffffe
; EMULATED-NEXT:   { vgather v5, v0, v4
; EMULATED-NEXT:     vadd v6, v4, -8
; EMULATED-NEXT:     vor v7, v4, 1
; EMULATED-NEXT:     vadd v8, v4, -7
; EMULATED-NEXT:   { vgather v9, v1, v6
; EMULATED-NEXT:     vgather v10, v0, v7
; EMULATED-NEXT:     vgather v11, v1, v8
; EMULATED-NEXT:   { vsel v12, m0, v9, v5
; EMULATED-NEXT:     vsel v13, m0, v11, v10
; EMULATED-NEXT:   { vunpack.i.bf16 v14, v12, 0
; EMULATED-NEXT:     vunpack.i.bf16 v15, v12, 1
; EMULATED-NEXT:     vunpack.i.bf16 v16, v13, 0
; EMULATED-NEXT:     vunpack.i.bf16 v17, v13, 1
; EMULATED-NEXT:   { vand v18, v14, 0x7fffffff
; EMULATED-NEXT:     vshr v19, v14, 24
; EMULATED-NEXT:     vcmp.uno.f32 m0, v14, v14
; EMULATED-NEXT:     vand v20, v15, 0x7fffffff
; EMULATED-NEXT:   { vshr v21, v15, 24
; EMULATED-NEXT:     vcmp.uno.f32 m1, v15, v15
; EMULATED-NEXT:     vand v22, v16, 0x7fffffff
; EMULATED-NEXT:     vshr v23, v16, 24
; EMULATED-NEXT:   { vsub v24, v18, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m4, v18, 6.1035156e-05
; EMULATED-NEXT:     vadd.f32 v25, v18, 128.0
; EMULATED-NEXT:     vand v26, v19, 128
; EMULATED-NEXT:   { vsub v27, v20, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m5, v20, 6.1035156e-05
; EMULATED-NEXT:     vadd.f32 v28, v20, 128.0
; EMULATED-NEXT:     vand v29, v21, 128
; EMULATED-NEXT:   { vshr v30, v24, 21
; EMULATED-NEXT:     vsub v31, v25, 0x43000000
; EMULATED-NEXT:     vsub v32, v22, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m6, v22, 6.1035156e-05
; EMULATED-NEXT:   { vshr v33, v27, 21
; EMULATED-NEXT:     vsub v34, v28, 0x43000000
; EMULATED-NEXT:     vadd.f32 v35, v22, 128.0
; EMULATED-NEXT:     vand v36, v23, 128
; EMULATED-NEXT:   { vand v37, v30, 1
; EMULATED-NEXT:     vshr v38, v32, 21
; EMULATED-NEXT:     vcmp.uno.f32 m3, v16, v16
; EMULATED-NEXT:     vand v39, v17, 0x7fffffff
; EMULATED-NEXT:   { vand v40, v33, 1
; EMULATED-NEXT:     vsub v41, v35, 0x43000000
; EMULATED-NEXT:     vshr v42, v17, 24
; EMULATED-NEXT:     vcmp.uno.f32 m2, v17, v17
; EMULATED-NEXT:   { vadd v43, v37, v24
; EMULATED-NEXT:     vand v44, v38, 1
; EMULATED-NEXT:     vsub v45, v39, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m7, v39, 6.1035156e-05
; EMULATED-NEXT:   { vadd v46, v40, v27
; EMULATED-NEXT:     vadd.f32 v47, v39, 128.0
; EMULATED-NEXT:     vand v48, v42, 128
; EMULATED-NEXT:   { vadd v49, v43, 1048575
; EMULATED-NEXT:     vadd v50, v44, v32
; EMULATED-NEXT:     vshr v51, v45, 21
; EMULATED-NEXT:   { vadd v52, v46, 1048575
; EMULATED-NEXT:     vsub v53, v47, 0x43000000
; EMULATED-NEXT:   { vshr v54, v49, 21
; EMULATED-NEXT:     vadd v55, v50, 1048575
; EMULATED-NEXT:     vand v56, v51, 1
; EMULATED-NEXT:   { vshr v57, v52, 21
; EMULATED-NEXT:   { vsel v58, m4, v31, v54
; EMULATED-NEXT:     vshr v59, v55, 21
; EMULATED-NEXT:     vadd v60, v56, v45
; EMULATED-NEXT:   { vmin v61, v58, 124
; EMULATED-NEXT:     vsel v62, m5, v34, v57
; EMULATED-NEXT:   { vmin v63, v62, 124
; EMULATED-NEXT:     vsel v0, m6, v41, v59
; EMULATED-NEXT:     vadd v1, v60, 1048575
; EMULATED-NEXT:   { vor v2, v61, v26
; EMULATED-NEXT:     vmin v3, v0, 124
; EMULATED-NEXT:   { vor v4, v63, v29
; EMULATED-NEXT:     vshr v5, v1, 21
; EMULATED-NEXT:   { vsel v6, m0, 126, v2
; EMULATED-NEXT:     vor v7, v3, v36
; EMULATED-NEXT:   { vand v8, v6, 255
; EMULATED-NEXT:     vsel v9, m1, 126, v4
; EMULATED-NEXT:     vsel v10, m7, v53, v5
; EMULATED-NEXT:   { vand v11, v9, 255
; EMULATED-NEXT:     vsel v12, m3, 126, v7
; EMULATED-NEXT:     vmin v13, v10, 124
; EMULATED-NEXT:   { vand v14, v12, 255
; EMULATED-NEXT:   { vshl v15, v11, 8
; EMULATED-NEXT:     vor v16, v13, v48
; EMULATED-NEXT:   { vshl v17, v14, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v18, v8, v15
; EMULATED-NEXT:     vsel v19, m2, 126, v16
; EMULATED-NEXT:   { vshl v20, v19, 24
; EMULATED-NEXT:   { vor v21, v18, v17
; EMULATED-NEXT:   { vor v0, v21, v20
  %r = call <1024 x i32> @llvm.tile.pack.c.e5m2.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_e4m3fn_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_i_e4m3fn_bf16(
; NATIVE-NEXT:   { vpack.i.e4m3fn.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_i_e4m3fn_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:   { vand v6, v2, 0x7fffffff
; EMULATED-NEXT:     vshr v7, v2, 24
; EMULATED-NEXT:     vcmp.uno.f32 m0, v2, v2
; EMULATED-NEXT:     vand v8, v3, 0x7fffffff
; EMULATED-NEXT:   { vshr v9, v3, 24
; EMULATED-NEXT:     vcmp.uno.f32 m1, v3, v3
; EMULATED-NEXT:     vand v10, v4, 0x7fffffff
; EMULATED-NEXT:     vshr v11, v4, 24
; EMULATED-NEXT:   { vsub v12, v6, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m4, v6, 0.015625
; EMULATED-NEXT:     vadd.f32 v13, v6, 16384.0
; EMULATED-NEXT:     vand v14, v7, 128
; EMULATED-NEXT:   { vsub v15, v8, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m5, v8, 0.015625
; EMULATED-NEXT:     vadd.f32 v16, v8, 16384.0
; EMULATED-NEXT:     vand v17, v9, 128
; EMULATED-NEXT:   { vshr v18, v12, 20
; EMULATED-NEXT:     vsub v19, v13, 0x46800000
; EMULATED-NEXT:     vsub v20, v10, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m6, v10, 0.015625
; EMULATED-NEXT:   { vshr v21, v15, 20
; EMULATED-NEXT:     vsub v22, v16, 0x46800000
; EMULATED-NEXT:     vadd.f32 v23, v10, 16384.0
; EMULATED-NEXT:     vand v24, v11, 128
; EMULATED-NEXT:   { vand v25, v18, 1
; EMULATED-NEXT:     vshr v26, v20, 20
; EMULATED-NEXT:     vcmp.uno.f32 m3, v4, v4
; EMULATED-NEXT:     vand v27, v5, 0x7fffffff
; EMULATED-NEXT:   { vand v28, v21, 1
; EMULATED-NEXT:     vsub v29, v23, 0x46800000
; EMULATED-NEXT:     vshr v30, v5, 24
; EMULATED-NEXT:     vcmp.uno.f32 m2, v5, v5
; EMULATED-NEXT:   { vadd v31, v25, v12
; EMULATED-NEXT:     vand v32, v26, 1
; EMULATED-NEXT:     vsub v33, v27, 0x3c000000
; EMULATED-NEXT:     vcmp.olt.f32 m7, v27, 0.015625
; EMULATED-NEXT:   { vadd v34, v28, v15
; EMULATED-NEXT:     vadd.f32 v35, v27, 16384.0
; EMULATED-NEXT:     vand v36, v30, 128
; EMULATED-NEXT:   { vadd v37, v31, 524287
; EMULATED-NEXT:     vadd v38, v32, v20
; EMULATED-NEXT:     vshr v39, v33, 20
; EMULATED-NEXT:   { vadd v40, v34, 524287
; EMULATED-NEXT:     vsub v41, v35, 0x46800000
; EMULATED-NEXT:   { vshr v42, v37, 20
; EMULATED-NEXT:     vadd v43, v38, 524287
; EMULATED-NEXT:     vand v44, v39, 1
; EMULATED-NEXT:   { vshr v45, v40, 20
; EMULATED-NEXT:   { vsel v46, m4, v19, v42
; EMULATED-NEXT:     vshr v47, v43, 20
; EMULATED-NEXT:     vadd v48, v44, v33
; EMULATED-NEXT:   { vmin v49, v46, 127
; EMULATED-NEXT:     vsel v50, m5, v22, v45
; EMULATED-NEXT:   { vmin v51, v50, 127
; EMULATED-NEXT:     vsel v52, m6, v29, v47
; EMULATED-NEXT:     vadd v53, v48, 524287
; EMULATED-NEXT:   { vor v54, v49, v14
; EMULATED-NEXT:     vmin v55, v52, 127
; EMULATED-NEXT:   { vor v56, v51, v17
; EMULATED-NEXT:     vshr v57, v53, 20
; EMULATED-NEXT:   { vsel v58, m0, 127, v54
; EMULATED-NEXT:     vor v59, v55, v24
; EMULATED-NEXT:   { vand v60, v58, 255
; EMULATED-NEXT:     vsel v61, m1, 127, v56
; EMULATED-NEXT:     vsel v62, m7, v41, v57
; EMULATED-NEXT:   { vand v63, v61, 255
; EMULATED-NEXT:     vsel v0, m3, 127, v59
; EMULATED-NEXT:     vmin v1, v62, 127
; EMULATED-NEXT:   { vand v2, v0, 255
; EMULATED-NEXT:   { vshl v3, v63, 8
; EMULATED-NEXT:     vor v4, v1, v36
; EMULATED-NEXT:   { vshl v5, v2, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v6, v60, v3
; EMULATED-NEXT:     vsel v7, m2, 127, v4
; EMULATED-NEXT:   { vshl v8, v7, 24
; EMULATED-NEXT:   { vor v9, v6, v5
; EMULATED-NEXT:   { vor v0, v9, v8
  %r = call <1024 x i32> @llvm.tile.pack.i.e4m3fn.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_e5m2_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_i_e5m2_bf16(
; NATIVE-NEXT:   { vpack.i.e5m2.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_i_e5m2_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:   { vand v6, v2, 0x7fffffff
; EMULATED-NEXT:     vshr v7, v2, 24
; EMULATED-NEXT:     vcmp.uno.f32 m0, v2, v2
; EMULATED-NEXT:     vand v8, v3, 0x7fffffff
; EMULATED-NEXT:   { vshr v9, v3, 24
; EMULATED-NEXT:     vcmp.uno.f32 m1, v3, v3
; EMULATED-NEXT:     vand v10, v4, 0x7fffffff
; EMULATED-NEXT:     vshr v11, v4, 24
; EMULATED-NEXT:   { vsub v12, v6, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m4, v6, 6.1035156e-05
; EMULATED-NEXT:     vadd.f32 v13, v6, 128.0
; EMULATED-NEXT:     vand v14, v7, 128
; EMULATED-NEXT:   { vsub v15, v8, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m5, v8, 6.1035156e-05
; EMULATED-NEXT:     vadd.f32 v16, v8, 128.0
; EMULATED-NEXT:     vand v17, v9, 128
; EMULATED-NEXT:   { vshr v18, v12, 21
; EMULATED-NEXT:     vsub v19, v13, 0x43000000
; EMULATED-NEXT:     vsub v20, v10, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m6, v10, 6.1035156e-05
; EMULATED-NEXT:   { vshr v21, v15, 21
; EMULATED-NEXT:     vsub v22, v16, 0x43000000
; EMULATED-NEXT:     vadd.f32 v23, v10, 128.0
; EMULATED-NEXT:     vand v24, v11, 128
; EMULATED-NEXT:   { vand v25, v18, 1
; EMULATED-NEXT:     vshr v26, v20, 21
; EMULATED-NEXT:     vcmp.uno.f32 m3, v4, v4
; EMULATED-NEXT:     vand v27, v5, 0x7fffffff
; EMULATED-NEXT:   { vand v28, v21, 1
; EMULATED-NEXT:     vsub v29, v23, 0x43000000
; EMULATED-NEXT:     vshr v30, v5, 24
; EMULATED-NEXT:     vcmp.uno.f32 m2, v5, v5
; EMULATED-NEXT:   { vadd v31, v25, v12
; EMULATED-NEXT:     vand v32, v26, 1
; EMULATED-NEXT:     vsub v33, v27, 0x38000000
; EMULATED-NEXT:     vcmp.olt.f32 m7, v27, 6.1035156e-05
; EMULATED-NEXT:   { vadd v34, v28, v15
; EMULATED-NEXT:     vadd.f32 v35, v27, 128.0
; EMULATED-NEXT:     vand v36, v30, 128
; EMULATED-NEXT:   { vadd v37, v31, 1048575
; EMULATED-NEXT:     vadd v38, v32, v20
; EMULATED-NEXT:     vshr v39, v33, 21
; EMULATED-NEXT:   { vadd v40, v34, 1048575
; EMULATED-NEXT:     vsub v41, v35, 0x43000000
; EMULATED-NEXT:   { vshr v42, v37, 21
; EMULATED-NEXT:     vadd v43, v38, 1048575
; EMULATED-NEXT:     vand v44, v39, 1
; EMULATED-NEXT:   { vshr v45, v40, 21
; EMULATED-NEXT:   { vsel v46, m4, v19, v42
; EMULATED-NEXT:     vshr v47, v43, 21
; EMULATED-NEXT:     vadd v48, v44, v33
; EMULATED-NEXT:   { vmin v49, v46, 124
; EMULATED-NEXT:     vsel v50, m5, v22, v45
; EMULATED-NEXT:   { vmin v51, v50, 124
; EMULATED-NEXT:     vsel v52, m6, v29, v47
; EMULATED-NEXT:     vadd v53, v48, 1048575
; EMULATED-NEXT:   { vor v54, v49, v14
; EMULATED-NEXT:     vmin v55, v52, 124
; EMULATED-NEXT:   { vor v56, v51, v17
; EMULATED-NEXT:     vshr v57, v53, 21
; EMULATED-NEXT:   { vsel v58, m0, 126, v54
; EMULATED-NEXT:     vor v59, v55, v24
; EMULATED-NEXT:   { vand v60, v58, 255
; EMULATED-NEXT:     vsel v61, m1, 126, v56
; EMULATED-NEXT:     vsel v62, m7, v41, v57
; EMULATED-NEXT:   { vand v63, v61, 255
; EMULATED-NEXT:     vsel v0, m3, 126, v59
; EMULATED-NEXT:     vmin v1, v62, 124
; EMULATED-NEXT:   { vand v2, v0, 255
; EMULATED-NEXT:   { vshl v3, v63, 8
; EMULATED-NEXT:     vor v4, v1, v36
; EMULATED-NEXT:   { vshl v5, v2, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v6, v60, v3
; EMULATED-NEXT:     vsel v7, m2, 126, v4
; EMULATED-NEXT:   { vshl v8, v7, 24
; EMULATED-NEXT:   { vor v9, v6, v5
; EMULATED-NEXT:   { vor v0, v9, v8
  %r = call <1024 x i32> @llvm.tile.pack.i.e5m2.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_bf16_e4m3fn(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_bf16_e4m3fn(
; NATIVE-NEXT:   { vunpack.c.bf16.e4m3fn v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_bf16_e4m3fn(
; EMULATED-NEXT:   { vunpack.c.s8 v1, v0, 2
; EMULATED-NEXT:     vunpack.c.s8 v2, v0, 3
; EMULATED-NEXT:   { vpack.c.b16 v3, v1, v2
; EMULATED-NEXT:   { vshl v4, v3, 4
; EMULATED-NEXT:     vand v5, v3, 0x80008000
; EMULATED-NEXT:   { vand v6, v4, 0x07f007f0
; EMULATED-NEXT:   { vadd v7, v6, 0x3c003c00
; EMULATED-NEXT:     vadd v8, v6, 0x3c803c80
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vsub.bf16 v9, v8, 0x3c803c80
; EMULATED-NEXT:     vcmp.ogt.bf16 m0, v7, 0x43e043e0
; EMULATED-NEXT:   { vmin.bf16 v10, v7, v9
; EMULATED-NEXT:   { vor v11, v10, v5
; EMULATED-NEXT:   { vsel v0, m0, 0x7fc07fc0, v11
  %r = call <1024 x i32> @llvm.tile.unpack.c.bf16.e4m3fn(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_bf16_e5m2(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_bf16_e5m2(
; NATIVE-NEXT:   { vunpack.c.bf16.e5m2 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_bf16_e5m2(
; EMULATED-NEXT:   { vunpack.c.s8 v1, v0, 2
; EMULATED-NEXT:     vunpack.c.s8 v2, v0, 3
; EMULATED-NEXT:   { vpack.c.b16 v3, v1, v2
; EMULATED-NEXT:   { vshl v4, v3, 5
; EMULATED-NEXT:     vand v5, v3, 0x80008000
; EMULATED-NEXT:   { vand v6, v4, 0x0fe00fe0
; EMULATED-NEXT:   { vadd v7, v6, 0x38003800
; EMULATED-NEXT:     vadd v8, v6, 0x38803880
; EMULATED-NEXT:   { vsub.bf16 v9, v8, 0x38803880
; EMULATED-NEXT:     vcmp.ogt.bf16 m0, v7, 0x47604760
; EMULATED-NEXT:     vcmp.ogt.bf16 m1, v7, 0x47804780
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vmin.bf16 v10, v7, v9
; EMULATED-NEXT:   { vsel v11, m0, 0x7f807f80, v10
; EMULATED-NEXT:   { vor v12, v11, v5
; EMULATED-NEXT:   { vsel v0, m1, 0x7fc07fc0, v12
  %r = call <1024 x i32> @llvm.tile.unpack.c.bf16.e5m2(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_bf16_e4m3fn(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_bf16_e4m3fn(
; NATIVE-NEXT:   { vunpack.i.bf16.e4m3fn v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_bf16_e4m3fn(
; EMULATED-NEXT:   { vshr v1, v0, 8
; EMULATED-NEXT:     vshl v2, v0, 16
; EMULATED-NEXT:     vshr v3, v0, 24
; EMULATED-NEXT:     vand v4, v0, 0x80000000
; EMULATED-NEXT:   { vand v5, v1, 127
; EMULATED-NEXT:     vand v6, v2, 0x80000000
; EMULATED-NEXT:     vand v7, v3, 127
; EMULATED-NEXT:   { vcvt.f32.s32 v8, v5
; EMULATED-NEXT:     vcmp.lt m0, v5, 8
; EMULATED-NEXT:     vshl v9, v5, 20
; EMULATED-NEXT:     vcmp.gt m1, v5, 126
; EMULATED-NEXT:   { vcvt.f32.s32 v10, v7
; EMULATED-NEXT:     vcmp.lt m2, v7, 8
; EMULATED-NEXT:     vshl v11, v7, 20
; EMULATED-NEXT:     vcmp.gt m3, v7, 126
; EMULATED-NEXT:   { vmul.f32 v12, v8, 0.001953125
; EMULATED-NEXT:     vadd v13, v9, 0x3c000000
; EMULATED-NEXT:   { vmul.f32 v14, v10, 0.001953125
; EMULATED-NEXT:     vadd v15, v11, 0x3c000000
; EMULATED-NEXT:   { vsel v16, m0, v12, v13
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vsel v17, m1, 0x7fc00000, v16
; EMULATED-NEXT:     vsel v18, m2, v14, v15
; EMULATED-NEXT:   { vxor v19, v17, v6
; EMULATED-NEXT:     vsel v20, m3, 0x7fc00000, v18
; EMULATED-NEXT:   { vxor v21, v20, v4
; EMULATED-NEXT:   { vpack.i.bf16 v0, v19, v21
  %r = call <1024 x i32> @llvm.tile.unpack.i.bf16.e4m3fn(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_bf16_e5m2(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_bf16_e5m2(
; NATIVE-NEXT:   { vunpack.i.bf16.e5m2 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_bf16_e5m2(
; EMULATED-NEXT:   { vshr v1, v0, 8
; EMULATED-NEXT:     vshl v2, v0, 16
; EMULATED-NEXT:     vshr v3, v0, 24
; EMULATED-NEXT:     vand v4, v0, 0x80000000
; EMULATED-NEXT:   { vand v5, v1, 127
; EMULATED-NEXT:     vand v6, v2, 0x80000000
; EMULATED-NEXT:     vand v7, v3, 127
; EMULATED-NEXT:   { vcvt.f32.s32 v8, v5
; EMULATED-NEXT:     vcmp.lt m0, v5, 4
; EMULATED-NEXT:     vshl v9, v5, 21
; EMULATED-NEXT:     vcmp.gt m1, v5, 123
; EMULATED-NEXT:   { vcvt.f32.s32 v10, v7
; EMULATED-NEXT:     vcmp.lt m2, v7, 4
; EMULATED-NEXT:     vshl v11, v7, 21
; EMULATED-NEXT:     vcmp.gt m3, v7, 123
; EMULATED-NEXT:   { vmul.f32 v12, v8, 1.5258789e-05
; EMULATED-NEXT:     vadd v13, v9, 0x38000000
; EMULATED-NEXT:   { vmul.f32 v14, v10, 1.5258789e-05
; EMULATED-NEXT:     vadd v15, v11, 0x38000000
; EMULATED-NEXT:   { vsel v16, m0, v12, v13
; EMULATED-NEXT:   { vor v17, v16, 0x7f800000
; EMULATED-NEXT:     vsel v18, m2, v14, v15
; EMULATED-NEXT:   { vor v19, v18, 0x7f800000
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vsel v20, m1, v17, v16
; EMULATED-NEXT:   { vxor v21, v20, v6
; EMULATED-NEXT:     vsel v22, m3, v19, v18
; EMULATED-NEXT:   { vxor v23, v22, v4
; EMULATED-NEXT:   { vpack.i.bf16 v0, v21, v23
  %r = call <1024 x i32> @llvm.tile.unpack.i.bf16.e5m2(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}
