add_tile_tool(tile-sim
  Server.cpp
  tile-sim.cpp

  LINK_LIBS
  TileReport
  TileSupport
  )
