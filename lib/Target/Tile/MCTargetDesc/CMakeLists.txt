add_tile_library(TileDesc
  TileAsmBackend.cpp
  TileAsmStreamer.cpp
  TileBaseInfo.cpp
  TileBundleChecker.cpp
  TileDebugInfo.cpp
  TileELFStreamer.cpp
  TileInstPrinter.cpp
  TileMCCodeEmitter.cpp
  TileMCEnvironment.cpp
  TileMCTargetDesc.cpp
  TileMachine.cpp
  TileOperands.cpp
  TileOperations.cpp
  TileProgramInfo.cpp
  TileTargetStreamer.cpp

  LINK_LIBS
  TileSupport

  DEPENDS
  TileCommonTableGen
  TileFeaturesIncGen
  )
tile_use_target_headers(TileDesc)
