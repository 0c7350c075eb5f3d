add_tile_unittest(CostTests
  TimetableTest.cpp

  LINK_LIBS TileCost)
