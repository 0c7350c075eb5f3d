add_tile_library(TileNestsToRegisters
  Body.cpp
  Expressions.cpp
  Fold.cpp
  Gather.cpp
  Loops.cpp
  Memory.cpp
  NestsToRegisters.cpp
  Pipeline.cpp
  Product.cpp
  Shuffle.cpp
  Skew.cpp
  Transpose.cpp

  USES_MLIR
  DEPENDS TileNestsToRegistersIncGen
  LINK_LIBS TileNestUtils)
