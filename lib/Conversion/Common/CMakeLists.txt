add_tile_library(TileConversionCommon
  Buffer.cpp
  Indices.cpp
  Target.cpp

  USES_MLIR
  LINK_LIBS TileIndexArithmetic TileLayout TileTPUDialect)
