add_tile_unittest(TargetTests
  MachineTest.cpp
  OrderCheckTest.cpp
  ReservationTableTest.cpp

  LINK_LIBS
  TileCodeGen)
