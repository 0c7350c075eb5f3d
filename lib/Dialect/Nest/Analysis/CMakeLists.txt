add_tile_library(TileNestAnalysis
  Chain.cpp
  Efforts.cpp
  Expr.cpp
  IndexVariables.cpp
  LoopNest.cpp
  Relay.cpp
  View.cpp

  USES_MLIR
  LINK_LIBS TileTPUUtils TileNestDialect)
