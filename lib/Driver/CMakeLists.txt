add_tile_library(TileMLIRDriver
  Registration.cpp

  USES_MLIR
  LINK_LIBS
  TileConversionCommon
  TileMosaicImport
  TileReaders
  TileStableHLOPasses
  TileTPUDialect
  TileVectorToRegisters)

add_tile_library(TileDriver
  Compile.cpp
  Diagnostics.cpp
  IRReader.cpp

  LINK_LIBS
  TileCodeGen)
