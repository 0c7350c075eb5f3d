add_tile_library(TileStableHLOToKernels
  Arithmetic.cpp
  CostModel.cpp
  Fusion.cpp
  GridKernel.cpp
  KernelBody.cpp
  Pieces.cpp
  Placement.cpp
  Program.cpp
  ProgramForm.cpp
  Tiling.cpp

  USES_MLIR
  DEPENDS TileFeaturesIncGen TileStableHLOPassesIncGen
  LINK_LIBS TileConversionCommon TileDesc TileMosaicImport TileStableHLODialect)
