add_tile_library(TileConversionCommon
  Access.cpp
  Buffer.cpp
  CopyCost.cpp
  Indices.cpp
  SourcePosition.cpp
  Synchronize.cpp
  Target.cpp

  USES_MLIR
  LINK_LIBS TileDesc TileIndexArithmetic TileLayout TileTPUDialect)
