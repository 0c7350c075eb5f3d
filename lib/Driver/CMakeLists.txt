add_tile_library(TileMLIRDriver
  Registration.cpp

  USES_MLIR
  LINK_LIBS
  TileConversionCommon
  TileMosaicImport
  TileTPUDialect
  TileVectorToRegisters)
