; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-valu-mul-i32 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; 32-bit integer vector multiply.

declare <1024 x i32> @llvm.tile.mulh(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.mulhu(<1024 x i32>, <1024 x i32>)

define <1024 x i32> @mul(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry mul(
; NATIVE-NEXT:   { vmul v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry mul(
; EMULATED-NEXT:   { vand v2, v0, 2047
; EMULATED-NEXT:     vshr v3, v0, 11
; EMULATED-NEXT:     vshr v4, v0, 22
; EMULATED-NEXT:     vand v5, v1, 2047
; EMULATED-NEXT:   { vshr v6, v1, 11
; EMULATED-NEXT:     vshr v7, v1, 22
; EMULATED-NEXT:   { vcvt.f32.s32 v8, v2
; EMULATED-NEXT:     vand v9, v3, 2047
; EMULATED-NEXT:     vcvt.f32.s32 v10, v4
; EMULATED-NEXT:     vcvt.f32.s32 v11, v5
; EMULATED-NEXT:   { vand v12, v6, 2047
; EMULATED-NEXT:     vcvt.f32.s32 v13, v7
; EMULATED-NEXT:   { vcvt.f32.s32 v14, v9
; EMULATED-NEXT:     vmul.f32 v15, v8, v11
; EMULATED-NEXT:     vmul.f32 v16, v10, v11
; EMULATED-NEXT:   { vcvt.f32.s32 v17, v12
; EMULATED-NEXT:     vmul.f32 v18, v8, v13
; EMULATED-NEXT:   { vcvt.s32.f32 v19, v15
; EMULATED-NEXT:     vmul.f32 v20, v14, v11
; EMULATED-NEXT:   { vmul.f32 v21, v8, v17
; EMULATED-NEXT:     vmul.f32 v22, v14, v17
; EMULATED-NEXT:   { vadd.f32 v23, v21, v20
; EMULATED-NEXT:     vadd.f32 v24, v18, v22
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vcvt.s32.f32 v25, v23
; EMULATED-NEXT:     vadd.f32 v26, v24, v16
; EMULATED-NEXT:   { vshl v27, v25, 11
; EMULATED-NEXT:     vcvt.s32.f32 v28, v26
; EMULATED-NEXT:   { vadd v29, v19, v27
; EMULATED-NEXT:     vshl v30, v28, 22
; EMULATED-NEXT:   { vadd v0, v29, v30
  %r = mul <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

define <1024 x i32> @mulh(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry mulh(
; NATIVE-NEXT:   { vmulh v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry mulh(
; EMULATED-NEXT:   { vand v2, v0, 65535
; EMULATED-NEXT:     vshr v3, v0, 16
; EMULATED-NEXT:     vand v4, v1, 65535
; EMULATED-NEXT:     vshr v5, v1, 16
; EMULATED-NEXT:   { vshr v6, v0, 27
; EMULATED-NEXT:     vand v7, v1, 2047
; EMULATED-NEXT:     vand v8, v0, 2047
; EMULATED-NEXT:     vshr v9, v1, 27
; EMULATED-NEXT:   { vand v10, v3, 2047
; EMULATED-NEXT:     vshr v11, v4, 11
; EMULATED-NEXT:     vshr v12, v2, 11
; EMULATED-NEXT:     vand v13, v5, 2047
; EMULATED-NEXT:   { vcvt.f32.s32 v14, v6
; EMULATED-NEXT:     vcvt.f32.s32 v15, v7
; EMULATED-NEXT:     vcvt.f32.s32 v16, v8
; EMULATED-NEXT:     vcvt.f32.s32 v17, v9
; EMULATED-NEXT:   { vcvt.f32.s32 v18, v10
; EMULATED-NEXT:     vcvt.f32.s32 v19, v11
; EMULATED-NEXT:     vcvt.f32.s32 v20, v12
; EMULATED-NEXT:     vcvt.f32.s32 v21, v13
; EMULATED-NEXT:   { vmul.f32 v22, v14, v15
; EMULATED-NEXT:     vmul.f32 v23, v16, v15
; EMULATED-NEXT:     vmul.f32 v24, v16, v17
; EMULATED-NEXT:     vmul.f32 v25, v14, v17
; EMULATED-NEXT:   { vmul.f32 v26, v18, v15
; EMULATED-NEXT:     vmul.f32 v27, v18, v19
; EMULATED-NEXT:     vmul.f32 v28, v14, v19
; EMULATED-NEXT:     vmul.f32 v29, v16, v19
; EMULATED-NEXT:   { vcvt.s32.f32 v30, v23
; EMULATED-NEXT:     vmul.f32 v31, v20, v15
; EMULATED-NEXT:     vmul.f32 v32, v20, v19
; EMULATED-NEXT:     vmul.f32 v33, v16, v21
; EMULATED-NEXT:   { vcvt.s32.f32 v34, v26
; EMULATED-NEXT:     vadd.f32 v35, v27, v22
; EMULATED-NEXT:     vcvt.s32.f32 v36, v28
; EMULATED-NEXT:     vmul.f32 v37, v20, v21
; EMULATED-NEXT:   { vadd.f32 v38, v29, v31
; EMULATED-NEXT:     vcvt.s32.f32 v39, v32
; EMULATED-NEXT:     vcvt.s32.f32 v40, v33
; EMULATED-NEXT:     vmul.f32 v41, v20, v17
; EMULATED-NEXT:   { vcvt.s32.f32 v42, v35
; EMULATED-NEXT:     vshl v43, v36, 22
; EMULATED-NEXT:     vadd.f32 v44, v24, v37
; EMULATED-NEXT:     vmul.f32 v45, v18, v21
; EMULATED-NEXT:   { vcvt.s32.f32 v46, v38
; EMULATED-NEXT:     vshl v47, v39, 22
; EMULATED-NEXT:     vcvt.s32.f32 v48, v41
; EMULATED-NEXT:     vmul.f32 v49, v18, v17
; EMULATED-NEXT:   { vshl v50, v42, 11
; EMULATED-NEXT:     vcvt.s32.f32 v51, v44
; EMULATED-NEXT:     vcvt.s32.f32 v52, v45
; EMULATED-NEXT:     vmul.f32 v53, v14, v21
; EMULATED-NEXT:   { vshl v54, v46, 11
; EMULATED-NEXT:     vshl v55, v48, 22
; EMULATED-NEXT:     vcvt.s32.f32 v56, v25
; EMULATED-NEXT:     vsar v57, v0, 31
; EMULATED-NEXT:   { vadd v58, v34, v50
; EMULATED-NEXT:     vshl v59, v51, 11
; EMULATED-NEXT:     vadd.f32 v60, v49, v53
; EMULATED-NEXT:     vsar v61, v1, 31
; EMULATED-NEXT:   { vadd v62, v30, v54
; EMULATED-NEXT:     vshl v63, v56, 22
; EMULATED-NEXT:     vand v1, v57, v1
; EMULATED-NEXT:   { vadd v2, v58, v43
; EMULATED-NEXT:     vadd v3, v40, v59
; EMULATED-NEXT:     vcvt.s32.f32 v4, v60
; EMULATED-NEXT:     vand v5, v61, v0
; EMULATED-NEXT:   { vadd v6, v62, v47
; EMULATED-NEXT:   { vadd v7, v3, v55
; EMULATED-NEXT:     vshl v8, v4, 11
; EMULATED-NEXT:   { vshr v9, v6, 16
; EMULATED-NEXT:   { vadd v10, v52, v8
; EMULATED-NEXT:   { vadd v11, v2, v9
; EMULATED-NEXT:   { vadd v12, v10, v63
; EMULATED-NEXT:   { vand v13, v11, 65535
; EMULATED-NEXT:     vshr v14, v11, 16
; EMULATED-NEXT:   { vadd v15, v7, v13
; EMULATED-NEXT:     vadd v16, v12, v14
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshr v17, v15, 16
; EMULATED-NEXT:   { vadd v18, v16, v17
; EMULATED-NEXT:   { vsub v19, v18, v1
; EMULATED-NEXT:   { vsub v0, v19, v5
  %r = call <1024 x i32> @llvm.tile.mulh(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @mulhu(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry mulhu(
; NATIVE-NEXT:   { vmulhu v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry mulhu(
; EMULATED-NEXT:   { vand v2, v0, 65535
; EMULATED-NEXT:     vshr v3, v0, 16
; EMULATED-NEXT:     vand v4, v1, 65535
; EMULATED-NEXT:     vshr v5, v1, 16
; EMULATED-NEXT:   { vshr v6, v0, 27
; EMULATED-NEXT:     vand v7, v1, 2047
; EMULATED-NEXT:     vand v8, v0, 2047
; EMULATED-NEXT:     vshr v9, v1, 27
; EMULATED-NEXT:   { vand v10, v3, 2047
; EMULATED-NEXT:     vshr v11, v4, 11
; EMULATED-NEXT:     vshr v12, v2, 11
; EMULATED-NEXT:     vand v13, v5, 2047
; EMULATED-NEXT:   { vcvt.f32.s32 v14, v6
; EMULATED-NEXT:     vcvt.f32.s32 v15, v7
; EMULATED-NEXT:     vcvt.f32.s32 v16, v8
; EMULATED-NEXT:     vcvt.f32.s32 v17, v9
; EMULATED-NEXT:   { vcvt.f32.s32 v18, v10
; EMULATED-NEXT:     vcvt.f32.s32 v19, v11
; EMULATED-NEXT:     vcvt.f32.s32 v20, v12
; EMULATED-NEXT:     vcvt.f32.s32 v21, v13
; EMULATED-NEXT:   { vmul.f32 v22, v14, v15
; EMULATED-NEXT:     vmul.f32 v23, v16, v15
; EMULATED-NEXT:     vmul.f32 v24, v16, v17
; EMULATED-NEXT:     vmul.f32 v25, v14, v17
; EMULATED-NEXT:   { vmul.f32 v26, v18, v15
; EMULATED-NEXT:     vmul.f32 v27, v18, v19
; EMULATED-NEXT:     vmul.f32 v28, v14, v19
; EMULATED-NEXT:     vmul.f32 v29, v16, v19
; EMULATED-NEXT:   { vcvt.s32.f32 v30, v23
; EMULATED-NEXT:     vmul.f32 v31, v20, v15
; EMULATED-NEXT:     vmul.f32 v32, v20, v19
; EMULATED-NEXT:     vmul.f32 v33, v16, v21
; EMULATED-NEXT:   { vcvt.s32.f32 v34, v26
; EMULATED-NEXT:     vadd.f32 v35, v27, v22
; EMULATED-NEXT:     vcvt.s32.f32 v36, v28
; EMULATED-NEXT:     vmul.f32 v37, v20, v21
; EMULATED-NEXT:   { vadd.f32 v38, v29, v31
; EMULATED-NEXT:     vcvt.s32.f32 v39, v32
; EMULATED-NEXT:     vcvt.s32.f32 v40, v33
; EMULATED-NEXT:     vmul.f32 v41, v20, v17
; EMULATED-NEXT:   { vcvt.s32.f32 v42, v35
; EMULATED-NEXT:     vshl v43, v36, 22
; EMULATED-NEXT:     vadd.f32 v44, v24, v37
; EMULATED-NEXT:     vmul.f32 v45, v18, v21
; EMULATED-NEXT:   { vcvt.s32.f32 v46, v38
; EMULATED-NEXT:     vshl v47, v39, 22
; EMULATED-NEXT:     vcvt.s32.f32 v48, v41
; EMULATED-NEXT:     vmul.f32 v49, v18, v17
; EMULATED-NEXT:   { vshl v50, v42, 11
; EMULATED-NEXT:     vcvt.s32.f32 v51, v44
; EMULATED-NEXT:     vcvt.s32.f32 v52, v45
; EMULATED-NEXT:     vmul.f32 v53, v14, v21
; EMULATED-NEXT:   { vshl v54, v46, 11
; EMULATED-NEXT:     vshl v55, v48, 22
; EMULATED-NEXT:     vcvt.s32.f32 v56, v25
; EMULATED-NEXT:   { vadd v57, v34, v50
; EMULATED-NEXT:     vshl v58, v51, 11
; EMULATED-NEXT:     vadd.f32 v59, v49, v53
; EMULATED-NEXT:   { vadd v60, v30, v54
; EMULATED-NEXT:     vshl v61, v56, 22
; EMULATED-NEXT:   { vadd v62, v57, v43
; EMULATED-NEXT:     vadd v63, v40, v58
; EMULATED-NEXT:     vcvt.s32.f32 v0, v59
; EMULATED-NEXT:   { vadd v1, v60, v47
; EMULATED-NEXT:   { vadd v2, v63, v55
; EMULATED-NEXT:     vshl v3, v0, 11
; EMULATED-NEXT:   { vshr v4, v1, 16
; EMULATED-NEXT:   { vadd v5, v52, v3
; EMULATED-NEXT:   { vadd v6, v62, v4
; EMULATED-NEXT:   { vadd v7, v5, v61
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vand v8, v6, 65535
; EMULATED-NEXT:     vshr v9, v6, 16
; EMULATED-NEXT:   { vadd v10, v2, v8
; EMULATED-NEXT:     vadd v11, v7, v9
; EMULATED-NEXT:   { vshr v12, v10, 16
; EMULATED-NEXT:   { vadd v0, v11, v12
  %r = call <1024 x i32> @llvm.tile.mulhu(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}
