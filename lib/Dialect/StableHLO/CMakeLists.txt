add_tile_library(TileStableHLODialect
  AlgorithmOps.cpp
  Bounds.cpp
  ChloOps.cpp
  CollectiveOps.cpp
  Dialect.cpp
  Elements.cpp
  ElementwiseOps.cpp
  MovementOps.cpp
  Program.cpp
  ProgramOps.cpp
  SdyOps.cpp
  StructuredOps.cpp
  StructuredSyntax.cpp
  Syntax.cpp
  TypeRules.cpp
  USES_MLIR
  DEPENDS TileStableHLOIncGen)
