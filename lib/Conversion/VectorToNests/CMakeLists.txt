add_tile_library(TileVectorToNests
  Accesses.cpp
  CompleteProducts.cpp
  Conversions.cpp
  Elementwise.cpp
  FoldSlices.cpp
  Gather.cpp
  Matmul.cpp
  MatrixProduct.cpp
  MatrixUnitOps.cpp
  MergePieces.cpp
  MergeRows.cpp
  Movement.cpp
  Operations.cpp
  PackedForms.cpp
  Patchwork.cpp
  PieceMerger.cpp
  Planner.cpp
  Random.cpp
  Reductions.cpp
  Relayout.cpp
  ReuseLoads.cpp
  Rotate.cpp
  SharedLayouts.cpp
  Shuffle.cpp
  SinkFills.cpp
  Transpose.cpp
  VectorToNests.cpp

  USES_MLIR
  DEPENDS TileVectorToNestsIncGen
  LINK_LIBS TileNestUtils)
