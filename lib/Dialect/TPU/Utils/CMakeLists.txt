add_tile_library(TileTPUUtils
  Access.cpp
  Buffer.cpp
  BufferList.cpp
  Indices.cpp
  Slice.cpp
  SourcePosition.cpp
  Target.cpp
  Watch.cpp

  USES_MLIR
  LINK_LIBS TileCost TileDesc TileIndexArithmetic TileLayout TileTPUDialect)
