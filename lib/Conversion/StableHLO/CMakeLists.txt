add_tile_library(TileStableHLOPasses
  Comparing.cpp
  ConvolutionRules.cpp
  Decompose.cpp
  ElementwiseRules.cpp
  Expander.cpp
  Flatten.cpp
  Halves.cpp
  IndexingRules.cpp
  IntegerRules.cpp
  MovementRules.cpp
  OrderDimensions.cpp
  PadBounded.cpp
  ProductRules.cpp
  RaggedRules.cpp
  ReductionRules.cpp
  RefineShapes.cpp
  Refusals.cpp
  Scans.cpp
  Simplify.cpp
  Slices.cpp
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
