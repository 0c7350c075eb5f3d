set(LLVM_TARGET_DEFINITIONS Tile.td)
tablegen(LLVM TileGenCallingConv.inc -gen-callingconv)
tablegen(LLVM TileGenDAGISel.inc -gen-dag-isel)
tablegen(LLVM TileGenInstrInfo.inc -gen-instr-info)
tablegen(LLVM TileGenRegisterInfo.inc -gen-register-info)
tablegen(LLVM TileGenSDNodeInfo.inc -gen-sd-node-info)
tablegen(LLVM TileGenSubtargetInfo.inc -gen-subtarget)
tablegen(LLVM TileGenTables.inc -gen-searchable-tables)
add_public_tablegen_target(TileCommonTableGen)

add_tile_library(TileCodeGen
  Schedule/AddressLookahead.cpp
  Schedule/Congruence.cpp
  Schedule/DependenceGraph.cpp
  Schedule/GuardedWork.cpp
  Schedule/LoopExpansion.cpp
  Schedule/LoopGraph.cpp
  Schedule/MemoryAccess.cpp
  Schedule/MemoryDependences.cpp
  Schedule/ModuloSearch.cpp
  Schedule/Pipeliner.cpp
  Schedule/Placement.cpp
  Schedule/QueueDependences.cpp
  Schedule/RegisterTimeline.cpp
  Schedule/ReservationTable.cpp
  Schedule/ResultQueues.cpp
  Schedule/TileBundle.cpp
  Schedule/TileRebaseAccesses.cpp
  Schedule/TileSchedule.cpp
  TileAsmPrinter.cpp
  TileFoldOperands.cpp
  TileFrameLowering.cpp
  TileISelCalls.cpp
  TileISelDAGToDAG.cpp
  TileISelLowering.cpp
  TileISelOperations.cpp
  TileInlineAsm.cpp
  TileInstrInfo.cpp
  TileJoinBlocks.cpp
  TileLayoutBlocks.cpp
  TileLegalize.cpp
  TilePlaceBuffers.cpp
  TilePrepare.cpp
  TileRegisterInfo.cpp
  TileSubtarget.cpp
  TileTargetMachine.cpp
  TileTargetTransformInfo.cpp
  Verify/BundleCheck.cpp
  Verify/Footprint.cpp
  Verify/OrderCheck.cpp

  LINK_LIBS
  TileAsmParser
  TileDesc
  TileLegalize
  )
tile_use_target_headers(TileCodeGen)

add_subdirectory(Legalize)
add_subdirectory(MCTargetDesc)
add_subdirectory(AsmParser)
add_subdirectory(Disassembler)
