add_tile_library(TileLayout
  CopyPlan.cpp
  LaneShuffle.cpp
  ShufflePlan.cpp
  TiledLayout.cpp
)

# Separate, so that the target and the simulator do not need MLIR.
add_tile_library(TileIndexArithmetic IndexArithmetic.cpp USES_MLIR)

add_tile_library(TileRegisterLayout
  AccessPlan.cpp
  IndexMap.cpp
  LinearIndex.cpp
  Window.cpp

  LINK_LIBS TileLayout)
