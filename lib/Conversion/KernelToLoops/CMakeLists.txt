add_tile_library(TileKernelToLoops
  Buffering.cpp
  CheckBounds.cpp
  CompactWindows.cpp
  DefineArithmetic.cpp
  DivideCores.cpp
  ExpandConvolution.cpp
  ExpandOperations.cpp
  Grid.cpp
  GridToLoops.cpp
  PeerScope.cpp
  PrepareKernels.cpp
  SemaphoreOperands.cpp
  SimplifyIndices.cpp
  Stream.cpp
  VMEMLimit.cpp
  WatchKernels.cpp
  WatchOutputs.cpp
  WindowBuffer.cpp
  WrapBareKernel.cpp

  USES_MLIR
  DEPENDS TileKernelToLoopsIncGen
  LINK_LIBS TileTPUUtils)
