add_tile_library(TileCost
  Costs.cpp
  MatrixPlan.cpp
  Timetable.cpp

  LINK_LIBS TileDesc TileLayout)
