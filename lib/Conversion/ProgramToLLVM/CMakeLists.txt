add_tile_library(TileProgramToLLVM
  Allocation.cpp
  ConvertToLLVM.cpp
  Globals.cpp
  LowerWatches.cpp
  PlanMemory.cpp
  VectorizeScalars.cpp

  USES_MLIR
  DEPENDS TileProgramToLLVMIncGen
  LINK_LIBS TileTPUUtils)
