add_tile_unittest(SimTests
  HostArrayTest.cpp
  SimulatorTest.cpp

  LINK_LIBS
  TileSim)
