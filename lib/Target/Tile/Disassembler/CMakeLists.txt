add_tile_library(TileDisassembler
  TileDisassembler.cpp
  TileObjectReader.cpp

  LINK_LIBS
  TileDesc
  )
