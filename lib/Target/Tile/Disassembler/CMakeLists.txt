add_tile_library(TileDisassembler
  TileDisassembler.cpp
  TileObjectReader.cpp

  LINK_LIBS
  TileDesc
  )
tile_use_target_headers(TileDisassembler)
