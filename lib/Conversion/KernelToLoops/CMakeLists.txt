add_tile_library(TileKernelToLoops
  Buffering.cpp
  CheckBounds.cpp
  ExpandConvolution.cpp
  ExpandOperations.cpp
  GridToLoops.cpp
  PrepareKernels.cpp
  SemaphoreOperands.cpp
  SimplifyIndices.cpp
  WindowBuffer.cpp
  WrapBareKernel.cpp

  USES_MLIR
  DEPENDS TileKernelToLoopsIncGen
  LINK_LIBS TileConversionCommon)
