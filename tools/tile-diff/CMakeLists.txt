add_tile_tool(tile-diff tile-diff.cpp LINK_LIBS TileDiff TileSupport)
