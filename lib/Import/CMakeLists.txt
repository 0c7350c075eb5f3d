add_tile_library(TileMosaicImport
  Mosaic.cpp
  MosaicBytecode.cpp

  USES_MLIR
  LINK_LIBS TileSupport TileTPUDialect)

add_tile_library(TileReaders
  HLO.cpp
  HLOAttributes.cpp
  HLOCursor.cpp
  HLOParser.cpp
  MLIRText.cpp

  USES_MLIR
  LINK_LIBS TileStableHLODialect TileSupport)
