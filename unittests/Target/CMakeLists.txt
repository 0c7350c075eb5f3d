add_tile_unittest(TargetTests
  MachineTest.cpp
  OrderCheckTest.cpp
  ReservationTableTest.cpp

  LINK_LIBS
  TileCodeGen)
tile_use_target_headers(TargetTests)
