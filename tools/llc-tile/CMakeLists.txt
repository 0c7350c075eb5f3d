add_tile_tool(llc-tile llc-tile.cpp LINK_LIBS TileDriver)
