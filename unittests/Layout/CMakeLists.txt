add_tile_unittest(LayoutTests
  ShufflePlanTest.cpp
  LINK_LIBS TileLayout
)

add_tile_unittest(RegisterLayoutTests
  RegisterLayoutTest.cpp
  LINK_LIBS TileRegisterLayout
)
