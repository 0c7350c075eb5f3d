set(LLVM_TARGET_DEFINITIONS Tile.td)
tablegen(LLVM TileGenCallingConv.inc -gen-callingconv)
tablegen(LLVM TileGenInstrInfo.inc -gen-instr-info)
tablegen(LLVM TileGenRegisterInfo.inc -gen-register-info)
tablegen(LLVM TileGenSubtargetInfo.inc -gen-subtarget)
tablegen(LLVM TileGenTables.inc -gen-searchable-tables)
add_public_tablegen_target(TileCommonTableGen)

add_subdirectory(MCTargetDesc)
