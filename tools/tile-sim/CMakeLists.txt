add_tile_tool(tile-sim
  tile-sim.cpp

  LINK_LIBS
  TileReport
  TileSupport
  )
