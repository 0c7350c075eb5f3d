add_tile_library(TileAsmParser
  TileAsmParser.cpp
  TileAssembler.cpp
  TileDirectiveParser.cpp

  LINK_LIBS
  TileDesc
  )
