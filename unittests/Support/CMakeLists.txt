add_tile_unittest(SupportTests
  TrialTest.cpp

  LINK_LIBS
  TileSupport)
