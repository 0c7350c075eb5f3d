add_tile_library(TileNestUtils
  RegisterBuilder.cpp

  USES_MLIR
  LINK_LIBS TileNestAnalysis)
