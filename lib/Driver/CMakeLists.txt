add_tile_library(TileMLIRDriver
  MLIRFrontEnd.cpp
  Registration.cpp

  USES_MLIR
  LINK_LIBS
  TileConversionCommon
  TileKernelToLoops
  TileMosaicImport
  TileProgramToLLVM
  TileReaders
  TileReferenceToAddress
  TileStableHLOPasses
  TileTPUDialect
  TileVectorToRegisters)

add_tile_library(TileDriver
  Compile.cpp
  Diagnostics.cpp
  IRReader.cpp

  LINK_LIBS
  TileCodeGen
  TileMLIRDriver)
