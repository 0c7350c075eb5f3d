add_tile_library(TileStableHLOToKernels
  Accesses.cpp
  Arithmetic.cpp
  CostModel.cpp
  Exchanges.cpp
  Fusion.cpp
  FusionMerging.cpp
  GridKernel.cpp
  InPlace.cpp
  KernelBody.cpp
  Launches.cpp
  Ledgers.cpp
  Lookups.cpp
  Pieces.cpp
  Protocols.cpp
  Ring.cpp
  Signature.cpp
  StableHLOToKernels.cpp
  Stacking.cpp
  TensorPlaces.cpp
  Tiling.cpp
  Visits.cpp

  USES_MLIR
  DEPENDS TileFeaturesIncGen TileStableHLOToKernelsIncGen
  LINK_LIBS TileTPUUtils TileDesc TileStableHLODialect)
