; Ordinary IR uses a gated instruction where the generation has it, and only there.

; DEFINE: %{check} = FileCheck %s --implicit-check-not='vmul v' \
; DEFINE:   --implicit-check-not=vadd.bf16 --implicit-check-not=vadd.i16 \
; DEFINE:   --implicit-check-not=xlu.gather --implicit-check-not=vgather \
; DEFINE:   --implicit-check-not='vrot v' --implicit-check-not=vpack.i.b8
; RUN: llc-tile -mcpu=tpu-v2 < %s | %{check}
; RUN: llc-tile -mcpu=tpu-v3 < %s | %{check}
; RUN: llc-tile -mcpu=tpu-v4 < %s | %{check} --check-prefixes=CHECK,V4
; RUN: llc-tile -mcpu=tpu-v5e < %s | %{check} --check-prefixes=CHECK,V4,V5
; RUN: llc-tile -mcpu=tpu-v5p < %s | %{check} --check-prefixes=CHECK,V4,V5
; RUN: llc-tile -mcpu=tpu-v6e < %s | %{check} --check-prefixes=CHECK,V4,V5,V6
; RUN: llc-tile -mcpu=tpu-7x < %s | %{check} --check-prefixes=CHECK,V4,V5,V6

; RUN: llc-tile -mcpu=tpu-v4 -pass-remarks=tile-legalize -filetype=null %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark
; RUN: not llc-tile -mcpu=tpu-v5e -native-only -filetype=null %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=STRICT --implicit-check-not=error
; RUN: llc-tile -mcpu=tpu-v5e -native-only -mattr=+valu-bf16,+valu-i16 -filetype=null %s

; CHECK-LABEL: .entry multiply(
; V5: vmul v
define <1024 x i32> @multiply(<1024 x i32> %a, <1024 x i32> %b) {
; REMARK: gates.ll:[[@LINE+1]]:3: remark: mul of <1024 x i32> {{.*}}valu-mul-i32
  %r = mul <1024 x i32> %a, %b
  ret <1024 x i32> %r
}

; CHECK-LABEL: .entry bfloats(
; V6: vadd.bf16
define <2048 x bfloat> @bfloats(<2048 x bfloat> %a, <2048 x bfloat> %b) {
; STRICT: gates.ll:[[@LINE+2]]:3: error: {{.*}}valu-bf16{{.*}}tpu-v6e{{.*}}tpu-7x
; REMARK: gates.ll:[[@LINE+1]]:3: remark: {{.*}}valu-bf16
  %r = fadd <2048 x bfloat> %a, %b
  ret <2048 x bfloat> %r
}

; CHECK-LABEL: .entry shorts(
; V6: vadd.i16
define <2048 x i16> @shorts(<2048 x i16> %a, <2048 x i16> %b) {
; STRICT: gates.ll:[[@LINE+2]]:3: error: {{.*}}valu-i16
; REMARK: gates.ll:[[@LINE+1]]:3: remark: {{.*}}valu-i16
  %r = add <2048 x i16> %a, %b
  ret <2048 x i16> %r
}

; The rest ask for no feature, and just use what there is.

; CHECK-LABEL: .entry bytes(
; V5: vpack.i.b8
define <4096 x i8> @bytes(<4096 x i8> %a, <4096 x i8> %b) {
  %r = add <4096 x i8> %a, %b
  ret <4096 x i8> %r
}

; CHECK-LABEL: .entry reverse(
; V5-DAG: vgather
; V4-DAG: xlu.gather
define <1024 x i32> @reverse(<1024 x i32> %a) {
  %r = call <1024 x i32> @llvm.vector.reverse(<1024 x i32> %a)
  ret <1024 x i32> %r
}

; CHECK-LABEL: .entry row(
; V5: vrot v
define <128 x i32> @row(<1024 x i32> %a) {
  %r = call <128 x i32> @llvm.vector.extract(<1024 x i32> %a, i64 384)
  ret <128 x i32> %r
}
