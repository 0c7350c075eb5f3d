add_tile_library(TileVectorToNests
  Accesses.cpp
  Conversions.cpp
  Elementwise.cpp
  FoldSlices.cpp
  Gather.cpp
  Matmul.cpp
  MatrixProduct.cpp
  MatrixUnitOps.cpp
  Movement.cpp
  Operations.cpp
  PackedForms.cpp
  Planner.cpp
  Reductions.cpp
  Relayout.cpp
  Rotate.cpp
  SinkFills.cpp
  Transpose.cpp
  VectorToNests.cpp

  USES_MLIR
  DEPENDS TileVectorToNestsIncGen
  LINK_LIBS TileNestUtils)
