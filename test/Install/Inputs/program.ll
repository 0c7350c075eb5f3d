declare void @llvm.tile.print.s32(i32)

define void @answer() {
  call void @llvm.tile.print.s32(i32 42)
  ret void
}
