add_tile_library(TileDesc
  TileAsmBackend.cpp
  TileAsmStreamer.cpp
  TileBaseInfo.cpp
  TileBundleChecker.cpp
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
target_include_directories(TileDesc PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/..>)
target_include_directories(TileDesc SYSTEM PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/..>)
