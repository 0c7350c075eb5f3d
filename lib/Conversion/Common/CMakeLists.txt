add_tile_library(TileConversionCommon
  Access.cpp
  Buffer.cpp
  BufferList.cpp
  CopyCost.cpp
  Indices.cpp
  SourcePosition.cpp
  Target.cpp
  Watch.cpp

  USES_MLIR
  LINK_LIBS TileDesc TileIndexArithmetic TileLayout TileTPUDialect)
