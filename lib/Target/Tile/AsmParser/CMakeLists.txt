add_tile_library(TileAsmParser
  TileAsmParser.cpp
  TileAssembler.cpp
  TileDirectiveParser.cpp

  LINK_LIBS
  TileDesc
  )
tile_use_target_headers(TileAsmParser)
