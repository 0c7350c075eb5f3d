add_tile_library(TileNestAnalysis
  Chain.cpp
  Expr.cpp
  IndexVariables.cpp
  LoopNest.cpp
  View.cpp

  USES_MLIR
  LINK_LIBS TileTPUUtils TileNestDialect)
