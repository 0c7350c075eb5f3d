add_tile_unittest(LayoutTests
  ShufflePlanTest.cpp
  LINK_LIBS TileLayout
)
