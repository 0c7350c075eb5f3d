add_tile_library(TileKernelToLoops
  CheckBounds.cpp
  GridToLoops.cpp
  PrepareKernels.cpp
  SimplifyIndices.cpp
  WindowBuffer.cpp
  WrapBareKernel.cpp

  USES_MLIR
  DEPENDS TileKernelToLoopsIncGen
  LINK_LIBS TileConversionCommon)
