add_tile_library(TileCost
  Costs.cpp
  MatrixPlan.cpp
  Rehearsal.cpp
  Timetable.cpp

  LINK_LIBS TileDesc TileLayout)
