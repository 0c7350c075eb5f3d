add_tile_library(TileKernelToLoops
  Buffering.cpp
  CheckBounds.cpp
  CompactWindows.cpp
  ExpandConvolution.cpp
  ExpandOperations.cpp
  Grid.cpp
  GridToLoops.cpp
  PrepareKernels.cpp
  SemaphoreOperands.cpp
  SimplifyIndices.cpp
  Stream.cpp
  WindowBuffer.cpp
  WrapBareKernel.cpp

  USES_MLIR
  DEPENDS TileKernelToLoopsIncGen
  LINK_LIBS TileConversionCommon)
