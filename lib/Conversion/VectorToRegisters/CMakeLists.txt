add_tile_library(TileVectorToRegisters
  Accesses.cpp
  Body.cpp
  Buffer.cpp
  Conversions.cpp
  Elementwise.cpp
  Expr.cpp
  FoldSlices.cpp
  Gather.cpp
  Matmul.cpp
  MatrixProduct.cpp
  MatrixUnitOps.cpp
  Movement.cpp
  Operations.cpp
  PackedForms.cpp
  Pipeline.cpp
  Planner.cpp
  Reductions.cpp
  RegisterBuilder.cpp
  Relayout.cpp
  Rotate.cpp
  Schedule.cpp
  SinkFills.cpp
  Transpose.cpp
  VectorToRegisters.cpp

  USES_MLIR
  DEPENDS TileVectorToRegistersIncGen
  LINK_LIBS TileConversionCommon TileDesc TileRegisterLayout)
