; NOTE: The checks were written by utils/update_test_checks.py.
; RUN: llc-tile -mcpu=tpu-v5e -native-only -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=NATIVE
; RUN: llc-tile -mcpu=tpu-v5e -mattr=-pack-int8 -verify-machineinstrs < %s \
; RUN:   | FileCheck %s --check-prefix=EMULATED

; Pack and unpack of 8- and 4-bit integers.

declare <1024 x i32> @llvm.tile.pack.c.b4(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.c.b8(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.i.b4(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.pack.i.b8(<1024 x i32>, <1024 x i32>)
declare <1024 x i32> @llvm.tile.unpack.c.s4(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.c.s8(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.c.u4(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.c.u8(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.s4(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.s8(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.u4(<1024 x i32>, i32)
declare <1024 x i32> @llvm.tile.unpack.i.u8(<1024 x i32>, i32)

define <1024 x i32> @pack_c_b4(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_c_b4(
; NATIVE-NEXT:   { vpack.c.b4 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_c_b4(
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
; EMULATED-NEXT:   { vand v14, v12, 15
; EMULATED-NEXT:     vshr v15, v12, 8
; EMULATED-NEXT:     vshr v16, v12, 16
; EMULATED-NEXT:     vshr v17, v12, 24
; EMULATED-NEXT:   { vand v18, v13, 15
; EMULATED-NEXT:     vshr v19, v13, 8
; EMULATED-NEXT:     vshr v20, v13, 16
; EMULATED-NEXT:     vshl v21, v13, 4
; EMULATED-NEXT:   { vand v22, v15, 15
; EMULATED-NEXT:     vand v23, v16, 15
; EMULATED-NEXT:     vand v24, v17, 15
; EMULATED-NEXT:   { vshl v25, v18, 16
; EMULATED-NEXT:     vand v26, v19, 15
; EMULATED-NEXT:     vand v27, v20, 15
; EMULATED-NEXT:     vand v28, v21, 0xf0000000
; EMULATED-NEXT:   { vshl v29, v22, 4
; EMULATED-NEXT:     vshl v30, v23, 8
; EMULATED-NEXT:     vshl v31, v24, 12
; EMULATED-NEXT:   { vshl v32, v26, 20
; EMULATED-NEXT:     vshl v33, v27, 24
; EMULATED-NEXT:   { vor v34, v14, v29
; EMULATED-NEXT:   { vor v35, v34, v30
; EMULATED-NEXT:   { vor v36, v35, v31
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v37, v36, v25
; EMULATED-NEXT:   { vor v38, v37, v32
; EMULATED-NEXT:   { vor v39, v38, v33
; EMULATED-NEXT:   { vor v0, v39, v28
  %r = call <1024 x i32> @llvm.tile.pack.c.b4(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_c_b8(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_c_b8(
; NATIVE-NEXT:   { vpack.c.b8 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_c_b8(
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
; EMULATED-NEXT:   { vand v14, v12, 255
; EMULATED-NEXT:     vshr v15, v12, 16
; EMULATED-NEXT:     vand v16, v13, 255
; EMULATED-NEXT:     vshl v17, v13, 8
; EMULATED-NEXT:   { vand v18, v15, 255
; EMULATED-NEXT:     vshl v19, v16, 16
; EMULATED-NEXT:     vand v20, v17, 0xff000000
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v21, v18, 8
; EMULATED-NEXT:   { vor v22, v14, v21
; EMULATED-NEXT:   { vor v23, v22, v19
; EMULATED-NEXT:   { vor v0, v23, v20
  %r = call <1024 x i32> @llvm.tile.pack.c.b8(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_b4(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_i_b4(
; NATIVE-NEXT:   { vpack.i.b4 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_i_b4(
; EMULATED-NEXT:   { vand v2, v0, 15
; EMULATED-NEXT:     vand v3, v1, 15
; EMULATED-NEXT:     vshr v4, v0, 8
; EMULATED-NEXT:     vshr v5, v1, 8
; EMULATED-NEXT:   { vshr v6, v0, 16
; EMULATED-NEXT:     vshr v7, v1, 16
; EMULATED-NEXT:     vshr v8, v0, 24
; EMULATED-NEXT:     vshl v9, v1, 4
; EMULATED-NEXT:   { vshl v10, v3, 4
; EMULATED-NEXT:     vand v11, v4, 15
; EMULATED-NEXT:     vand v12, v5, 15
; EMULATED-NEXT:   { vand v13, v6, 15
; EMULATED-NEXT:     vand v14, v7, 15
; EMULATED-NEXT:     vand v15, v8, 15
; EMULATED-NEXT:     vand v16, v9, 0xf0000000
; EMULATED-NEXT:   { vor v17, v2, v10
; EMULATED-NEXT:     vshl v18, v11, 8
; EMULATED-NEXT:     vshl v19, v12, 12
; EMULATED-NEXT:   { vshl v20, v13, 16
; EMULATED-NEXT:     vshl v21, v14, 20
; EMULATED-NEXT:     vshl v22, v15, 24
; EMULATED-NEXT:   { vor v23, v17, v18
; EMULATED-NEXT:   { vor v24, v23, v19
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vor v25, v24, v20
; EMULATED-NEXT:   { vor v26, v25, v21
; EMULATED-NEXT:   { vor v27, v26, v22
; EMULATED-NEXT:   { vor v0, v27, v16
  %r = call <1024 x i32> @llvm.tile.pack.i.b4(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @pack_i_b8(<1024 x i32> %a, <1024 x i32> %b) {
; NATIVE-LABEL: .entry pack_i_b8(
; NATIVE-NEXT:   { vpack.i.b8 v0, v0, v1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry pack_i_b8(
; EMULATED-NEXT:   { vand v2, v0, 255
; EMULATED-NEXT:     vand v3, v1, 255
; EMULATED-NEXT:     vshr v4, v0, 16
; EMULATED-NEXT:     vshl v5, v1, 8
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v6, v3, 8
; EMULATED-NEXT:     vand v7, v4, 255
; EMULATED-NEXT:     vand v8, v5, 0xff000000
; EMULATED-NEXT:   { vor v9, v2, v6
; EMULATED-NEXT:     vshl v10, v7, 16
; EMULATED-NEXT:   { vor v11, v9, v10
; EMULATED-NEXT:   { vor v0, v11, v8
  %r = call <1024 x i32> @llvm.tile.pack.i.b8(<1024 x i32> %a, <1024 x i32> %b)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_s4(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_s4(
; NATIVE-NEXT:   { vunpack.c.s4 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_s4(
; EMULATED-NEXT:   { vgather v1, v0, 1
; EMULATED-NEXT:     viota v2
; EMULATED-NEXT:   { vshr v3, v2, 7
; EMULATED-NEXT:   { vand v4, v3, 7
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v5, v4, 2
; EMULATED-NEXT:   { vshr v6, v1, v5
; EMULATED-NEXT:   { vshl v7, v6, 28
; EMULATED-NEXT:   { vsar v0, v7, 28
  %r = call <1024 x i32> @llvm.tile.unpack.c.s4(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_s8(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_s8(
; NATIVE-NEXT:   { vunpack.c.s8 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_s8(
; EMULATED-NEXT:   { vld v1, [0 + 512]
; EMULATED-NEXT:     viota v2
; EMULATED-NEXT:   { vgather v3, v0, v1
; EMULATED-NEXT:   { vshr v4, v2, 7
; EMULATED-NEXT:   { vand v5, v4, 3
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vshl v6, v5, 3
; EMULATED-NEXT:   { vshr v7, v3, v6
; EMULATED-NEXT:   { vshl v8, v7, 24
; EMULATED-NEXT:   { vsar v0, v8, 24
  %r = call <1024 x i32> @llvm.tile.unpack.c.s8(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_u4(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_u4(
; NATIVE-NEXT:   { vunpack.c.u4 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_u4(
; EMULATED-NEXT:   { vgather v1, v0, 1
; EMULATED-NEXT:     viota v2
; EMULATED-NEXT:   { vshr v3, v2, 7
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vand v4, v3, 7
; EMULATED-NEXT:   { vshl v5, v4, 2
; EMULATED-NEXT:   { vshr v6, v1, v5
; EMULATED-NEXT:   { vand v0, v6, 15
  %r = call <1024 x i32> @llvm.tile.unpack.c.u4(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_c_u8(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_c_u8(
; NATIVE-NEXT:   { vunpack.c.u8 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_c_u8(
; EMULATED-NEXT:   { vld v1, [0 + 512]
; EMULATED-NEXT:     viota v2
; EMULATED-NEXT:   { vgather v3, v0, v1
; EMULATED-NEXT:   { vshr v4, v2, 7
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { vand v5, v4, 3
; EMULATED-NEXT:   { vshl v6, v5, 3
; EMULATED-NEXT:   { vshr v7, v3, v6
; EMULATED-NEXT:   { vand v0, v7, 255
  %r = call <1024 x i32> @llvm.tile.unpack.c.u8(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_s4(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_s4(
; NATIVE-NEXT:   { vunpack.i.s4 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_s4(
; EMULATED-NEXT:   { vshl v1, v0, 24
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsar v0, v1, 28
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.unpack.i.s4(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_s8(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_s8(
; NATIVE-NEXT:   { vunpack.i.s8 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_s8(
; EMULATED-NEXT:   { vshl v1, v0, 16
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vsar v0, v1, 24
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.unpack.i.s8(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_u4(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_u4(
; NATIVE-NEXT:   { vunpack.i.u4 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_u4(
; EMULATED-NEXT:   { vshr v1, v0, 4
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vand v0, v1, 15
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.unpack.i.u4(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}

define <1024 x i32> @unpack_i_u8(<1024 x i32> %a) {
; NATIVE-LABEL: .entry unpack_i_u8(
; NATIVE-NEXT:   { vunpack.i.u8 v0, v0, 1
; NATIVE-NEXT:     ret
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; NATIVE-NEXT:   { nop }
; EMULATED-LABEL: .entry unpack_i_u8(
; EMULATED-NEXT:   { vshr v1, v0, 8
; EMULATED-NEXT:     ret
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { vand v0, v1, 255
; EMULATED-NEXT:   { nop }
; EMULATED-NEXT:   { nop }
  %r = call <1024 x i32> @llvm.tile.unpack.i.u8(<1024 x i32> %a, i32 1)
  ret <1024 x i32> %r
}
