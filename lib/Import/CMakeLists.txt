add_tile_library(TileImportLimits Expansion.cpp USES_MLIR)

add_tile_library(TileMosaicImport
  ImportKernels.cpp
  Mosaic.cpp
  MosaicBytecode.cpp

  USES_MLIR
  LINK_LIBS TileImportLimits TileStableHLODialect TileSupport TileTPUDialect)

add_tile_library(TileReaders
  HLO.cpp
  HLOAttributes.cpp
  HLOBitcast.cpp
  HLOCursor.cpp
  HLOParser.cpp
  MLIRText.cpp

  USES_MLIR
  LINK_LIBS TileImportLimits TileStableHLODialect TileSupport)
