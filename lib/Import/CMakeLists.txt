add_tile_library(TileMosaicImport
  Mosaic.cpp
  MosaicBytecode.cpp

  USES_MLIR
  LINK_LIBS TileTPUDialect)
