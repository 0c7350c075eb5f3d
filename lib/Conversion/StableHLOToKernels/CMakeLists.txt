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
  Placement.cpp
  Program.cpp
  ProgramForm.cpp
  Tiling.cpp

  USES_MLIR
  DEPENDS TileFeaturesIncGen TileStableHLOPassesIncGen
  LINK_LIBS TileConversionCommon TileDesc TileMosaicImport TileStableHLODialect)
