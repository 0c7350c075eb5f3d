; RUN: llc-tile -mcpu=%mcpu -passes='loop-vectorize' -emit-llvm < %s | FileCheck %s
; RUN: llc-tile -mcpu=tpu-v4 -passes='print<cost-model>' -filetype=null < %s 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=COST,V4
; RUN: llc-tile -mcpu=tpu-v6e -passes='print<cost-model>' -filetype=null < %s 2>&1 \
; RUN:   | FileCheck %s --check-prefixes=COST,V6
; RUN: not llc-tile -passes=vectorise < %s 2>&1 | FileCheck %s --check-prefix=UNKNOWN
; UNKNOWN: error: in -passes: unknown pass name 'vectorise'

; LLVM's vectoriser takes its width and its costs from the target.

define void @scale(ptr noalias %x, ptr noalias %y) {
; CHECK-LABEL: @scale(
; CHECK: load <1024 x float>
; CHECK: fmul <1024 x float>
; CHECK: store <1024 x float>
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr inbounds float, ptr %x, i32 %i
  %to = getelementptr inbounds float, ptr %y, i32 %i
  %a = load float, ptr %from
  %b = fmul float %a, 3.0
  store float %b, ptr %to
  %next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %next, 65536
  br i1 %more, label %loop, label %done
done:
  ret void
}

define <2048 x i32> @costs(ptr %p, <2048 x i32> %b) {
; COST-LABEL: function 'costs'
; COST-NEXT: cost of 2 {{.*}} load
; V4-NEXT: cost of 22 {{.*}} load
; V6-NEXT: cost of 14 {{.*}} load
; V4-NEXT: cost of 64 {{.*}} mul
; V6-NEXT: cost of 2 {{.*}} mul
; COST-NEXT: cost of 64 {{.*}} sdiv
  %aligned = load <2048 x i32>, ptr %p, align 512
  %unaligned = load <2048 x i32>, ptr %p, align 4
  %product = mul <2048 x i32> %aligned, %b
  %quotient = sdiv <2048 x i32> %product, %unaligned
  ret <2048 x i32> %quotient
}
