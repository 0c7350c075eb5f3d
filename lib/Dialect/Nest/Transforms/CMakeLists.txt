add_tile_library(TileNestTransforms
  FuseNests.cpp
  PipelineNests.cpp
  Relays.cpp

  USES_MLIR
  DEPENDS TileNestPassesIncGen
  LINK_LIBS TileNestAnalysis)
