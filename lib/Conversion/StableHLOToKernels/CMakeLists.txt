add_tile_library(TileStableHLOToKernels
  Accesses.cpp
  Arithmetic.cpp
  CostModel.cpp
  Fusion.cpp
  GridKernel.cpp
  InPlace.cpp
  KernelBody.cpp
  Ledgers.cpp
  Lookups.cpp
  Pieces.cpp
  StableHLOToKernels.cpp
  TensorPlaces.cpp
  Tiling.cpp

  USES_MLIR
  DEPENDS TileFeaturesIncGen TileStableHLOToKernelsIncGen
  LINK_LIBS TileTPUUtils TileDesc TileStableHLODialect)
