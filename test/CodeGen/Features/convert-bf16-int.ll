; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v6e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v6e -mattr=-convert-bf16-int -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Conversion between bf16 and 8- or 4-bit integers.

declare <1024 x i32> @llvm.tile.pack.c.s8.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.i.s8.bf16(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.unpack.c.bf16.s4(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.c.bf16.s8(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.bf16.s4(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.bf16.s8(<1024 x i32>, i32)

define <1024 x i32> @pack_c_s8_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_c_s8_bf16(
; NATIVE-NEXT:   { vpack.c.s8.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_c_s8_bf16(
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
; EMULATED-NEXT:   { vcmp.uno.f32 m1, v14, v14
; EMULATED-NEXT:     vmax.f32 v18, v14, -128.0
; EMULATED-NEXT:     vcmp.uno.f32 m2, v15, v15
; EMULATED-NEXT:     vmax.f32 v19, v15, -128.0
; EMULATED-NEXT:   { vcmp.uno.f32 m3, v16, v16
; EMULATED-NEXT:     vmax.f32 v20, v16, -128.0
; EMULATED-NEXT:     vcmp.uno.f32 m4, v17, v17
; EMULATED-NEXT:     vmax.f32 v21, v17, -128.0
; EMULATED-NEXT:   { vmin.f32 v22, v18, 127.0
; EMULATED-NEXT:     vmin.f32 v23, v19, 127.0
; EMULATED-NEXT:   { vmin.f32 v24, v20, 127.0
; EMULATED-NEXT:     vmin.f32 v25, v21, 127.0
; EMULATED-NEXT:   { vsel v26, m1, 0, v22
; EMULATED-NEXT:     vsel v27, m2, 0, v23
; EMULATED-NEXT:   { vcvt.s32.f32 v28, v26
; EMULATED-NEXT:     vcvt.s32.f32 v29, v27
; EMULATED-NEXT:     vsel v30, m3, 0, v24
; EMULATED-NEXT:     vsel v31, m4, 0, v25
; EMULATED-NEXT:   { vcvt.s32.f32 v32, v30
; EMULATED-NEXT:     vcvt.s32.f32 v33, v31
; EMULATED-NEXT:   { vand v34, v28, 255
; EMULATED-NEXT:     vand v35, v29, 255
; EMULATED-NEXT:   { vand v36, v32, 255
; EMULATED-NEXT:     vshl v37, v33, 24
; EMULATED-NEXT:   { vshl v38, v35, 8
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v39, v36, 16
; EMULATED-NEXT:   { vor v40, v34, v38
; EMULATED-NEXT:   { vor v41, v40, v39
; EMULATED-NEXT:   { vor v0, v41, v37
  %r = call <1024 x i32> @llvm.tile.pack.c.s8.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_s8_bf16(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_i_s8_bf16(
; NATIVE-NEXT:   { vpack.i.s8.bf16 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_i_s8_bf16(
; EMULATED-NEXT:   { vunpack.i.bf16 v2, v0, 0
; EMULATED-NEXT:     vunpack.i.bf16 v3, v1, 0
; EMULATED-NEXT:     vunpack.i.bf16 v4, v0, 1
; EMULATED-NEXT:     vunpack.i.bf16 v5, v1, 1
; EMULATED-NEXT:   { vcmp.uno.f32 m0, v2, v2
; EMULATED-NEXT:     vmax.f32 v6, v2, -128.0
; EMULATED-NEXT:     vcmp.uno.f32 m1, v3, v3
; EMULATED-NEXT:     vmax.f32 v7, v3, -128.0
; EMULATED-NEXT:   { vcmp.uno.f32 m2, v4, v4
; EMULATED-NEXT:     vmax.f32 v8, v4, -128.0
; EMULATED-NEXT:     vcmp.uno.f32 m3, v5, v5
; EMULATED-NEXT:     vmax.f32 v9, v5, -128.0
; EMULATED-NEXT:   { vmin.f32 v10, v6, 127.0
; EMULATED-NEXT:     vmin.f32 v11, v7, 127.0
; EMULATED-NEXT:   { vmin.f32 v12, v8, 127.0
; EMULATED-NEXT:     vmin.f32 v13, v9, 127.0
; EMULATED-NEXT:   { vsel v14, m0, 0, v10
; EMULATED-NEXT:     vsel v15, m1, 0, v11
; EMULATED-NEXT:   { vcvt.s32.f32 v16, v14
; EMULATED-NEXT:     vcvt.s32.f32 v17, v15
; EMULATED-NEXT:     vsel v18, m2, 0, v12
; EMULATED-NEXT:     vsel v19, m3, 0, v13
; EMULATED-NEXT:   { vcvt.s32.f32 v20, v18
; EMULATED-NEXT:     vcvt.s32.f32 v21, v19
; EMULATED-NEXT:   { vand v22, v16, 255
; EMULATED-NEXT:     vand v23, v17, 255
; EMULATED-NEXT:   { vand v24, v20, 255
; EMULATED-NEXT:     vshl v25, v21, 24
; EMULATED-NEXT:   { vshl v26, v23, 8
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v27, v24, 16
; EMULATED-NEXT:   { vor v28, v22, v26
; EMULATED-NEXT:   { vor v29, v28, v27
; EMULATED-NEXT:   { vor v0, v29, v25
  %r = call <1024 x i32> @llvm.tile.pack.i.s8.bf16(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_bf16_s4(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_bf16_s4(
; NATIVE-NEXT:   { vunpack.c.bf16.s4 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_bf16_s4(
; EMULATED-NEXT:   { vunpack.c.s4 v1, v0, 2
; EMULATED-NEXT:     vunpack.c.s4 v2, v0, 3
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vcvt.f32.s32 v3, v1
; EMULATED-NEXT:     vcvt.f32.s32 v4, v2
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.c.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.unpack.c.bf16.s4(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_bf16_s8(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_bf16_s8(
; NATIVE-NEXT:   { vunpack.c.bf16.s8 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_bf16_s8(
; EMULATED-NEXT:   { vunpack.c.s8 v1, v0, 2
; EMULATED-NEXT:     vunpack.c.s8 v2, v0, 3
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vcvt.f32.s32 v3, v1
; EMULATED-NEXT:     vcvt.f32.s32 v4, v2
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vpack.c.bf16 v0, v3, v4
  %r = call <1024 x i32> @llvm.tile.unpack.c.bf16.s8(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_bf16_s4(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_bf16_s4(
; NATIVE-NEXT:   { vunpack.i.bf16.s4 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_bf16_s4(
; EMULATED-NEXT:   { vshl v1, v0, 24
; EMULATED-NEXT:     vshl v2, v0, 8
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsar v3, v1, 28
; EMULATED-NEXT:     vsar v4, v2, 28
; EMULATED-NEXT:   { vcvt.f32.s32 v5, v3
; EMULATED-NEXT:     vcvt.f32.s32 v6, v4
; EMULATED-NEXT:   { vpack.i.bf16 v0, v5, v6
  %r = call <1024 x i32> @llvm.tile.unpack.i.bf16.s4(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_bf16_s8(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_bf16_s8(
; NATIVE-NEXT:   { vunpack.i.bf16.s8 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_bf16_s8(
; EMULATED-NEXT:   { vshl v1, v0, 16
; EMULATED-NEXT:     vsar v2, v0, 24
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsar v3, v1, 24
; EMULATED-NEXT:     vcvt.f32.s32 v4, v2
; EMULATED-NEXT:   { vcvt.f32.s32 v5, v3
; EMULATED-NEXT:   { vpack.i.bf16 v0, v5, v4
  %r = call <1024 x i32> @llvm.tile.unpack.i.bf16.s8(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}
