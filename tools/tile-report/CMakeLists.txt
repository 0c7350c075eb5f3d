add_tile_tool(tile-report
  tile-report.cpp

  LINK_LIBS
  TileReport
  TileSupport
  )
