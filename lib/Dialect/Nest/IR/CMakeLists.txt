add_tile_library(TileNestDialect
  Elements.cpp
  ExpressionOps.cpp
  NestDialect.cpp
  NestOps.cpp

  USES_MLIR
  DEPENDS TileNestIncGen
  LINK_LIBS TileRegisterLayout)
