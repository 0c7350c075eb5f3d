add_tile_library(TileConversionCommon
  Buffer.cpp
  Target.cpp

  USES_MLIR
  LINK_LIBS TileLayout TileTPUDialect)
