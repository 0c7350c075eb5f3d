add_tile_library(TileLayout
  CopyPlan.cpp
  ShufflePlan.cpp
  TiledLayout.cpp
)

# Separate, so that the target and the simulator do not need MLIR.
add_tile_library(TileIndexArithmetic
  IndexArithmetic.cpp
  IndexTable.cpp
  LinearIndex.cpp

  USES_MLIR)

add_tile_library(TileRegisterLayout
  AccessPlan.cpp
  IndexMap.cpp
  LaneShuffle.cpp
  Window.cpp

  USES_MLIR
  LINK_LIBS TileIndexArithmetic TileLayout)
