add_tile_tool(tile-mc
  tile-mc.cpp

  LINK_LIBS
  TileAsmParser
  TileDisassembler
  TileSupport
  )
