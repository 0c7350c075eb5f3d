add_tile_tool(tile-opt tile-opt.cpp USES_MLIR LINK_LIBS TileMLIRDriver)
