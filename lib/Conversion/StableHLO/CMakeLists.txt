add_tile_library(TileStableHLOPasses
  Decompose.cpp
  ElementwiseRules.cpp
  Expander.cpp
  Flatten.cpp
  IndexingRules.cpp
  IntegerRules.cpp
  MovementRules.cpp
  PadBounded.cpp
  ProductRules.cpp
  ReductionRules.cpp
  RefineShapes.cpp
  Refusals.cpp
  Simplify.cpp
  SortRules.cpp
  SpecialFunctions.cpp
  SplitWideIntegers.cpp
  TensorBuilder.cpp
  TreeReductions.cpp
  UnitRules.cpp
  Windows.cpp

  USES_MLIR
  DEPENDS TileFeaturesIncGen TileStableHLOPassesIncGen
  LINK_LIBS TileStableHLOToKernels)
