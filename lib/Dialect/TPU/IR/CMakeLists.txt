add_tile_library(TileTPUDialect
  Kernel.cpp
  TPUDialect.cpp
  TPUOps.cpp

  USES_MLIR
  DEPENDS TileTPUIncGen)
