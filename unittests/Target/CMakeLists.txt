add_tile_unittest(TargetTests
  MachineTest.cpp
  ReservationTableTest.cpp

  LINK_LIBS
  TileCodeGen)
