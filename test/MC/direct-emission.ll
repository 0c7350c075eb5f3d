; Assembling the compiler's text gives the bytes that it emits directly.
; RUN: llc-tile -mcpu=%mcpu %s -filetype=obj -o %t.o
; RUN: llc-tile -mcpu=%mcpu %s -o - | tile-mc -filetype=obj | cmp - %t.o
; RUN: tile-mc -disassemble %t.o | FileCheck %s
; RUN: tile-mc -disassemble %t.o | tile-diff - %t.o

; CHECK: print "\"}\n//\303\251"

@table = internal addrspace(2) constant [2 x ptr] [ptr @s1, ptr @"odd \22name\22"]
@numbers = internal global [3 x i32] [i32 1, i32 -2, i32 3]
@message = private constant [8 x i8] c"\22}\0A//\C3\A9\00", section "llvm.metadata"

declare void @llvm.tile.print(ptr)

define internal i32 @s1(i32 %n) noinline {
  call void @llvm.tile.print(ptr @message)
  ret i32 %n
}

define private i32 @"odd \22name\22"(i32 %n) noinline {
  %at = getelementptr i32, ptr @numbers, i32 %n
  %number = load volatile i32, ptr %at
  ret i32 %number
}

define void @main(ptr %x, i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr ptr, ptr addrspace(2) @table, i32 %i
  %callee = load ptr, ptr addrspace(2) %slot
  %step = call i32 %callee(i32 %i)
  %v = load <1024 x float>, ptr %x
  %w = fmul <1024 x float> %v, splat (float -0.5)
  store <1024 x float> %w, ptr %x
  %next = call i32 @s1(i32 %step)
  %done = icmp eq i32 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
