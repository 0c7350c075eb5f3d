add_tile_library(TileMLIRDriver
  MLIRFrontEnd.cpp
  Pipelines.cpp
  TraceChanges.cpp

  USES_MLIR
  LINK_LIBS
  TileDialects
  TileKernelToLoops
  TileMosaicImport
  TileNestsToRegisters
  TileNestTransforms
  TileProgramToLLVM
  TileReaders
  TileReferenceToAddress
  TileStableHLOPasses
  TileTPUDialect
  TileVectorToNests)

add_tile_library(TileDriver
  Compile.cpp
  Diagnostics.cpp
  IRReader.cpp

  LINK_LIBS
  TileCodeGen
  TileMLIRDriver)
