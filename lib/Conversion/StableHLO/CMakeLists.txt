add_tile_library(TileStableHLOPasses
  Expander.cpp
  Flatten.cpp
  Pipeline.cpp
  Support.cpp

  USES_MLIR
  DEPENDS TileStableHLOPassesIncGen
  LINK_LIBS TileStableHLOToKernels)
