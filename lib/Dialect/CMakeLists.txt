add_subdirectory(TPU)
add_subdirectory(StableHLO)
add_subdirectory(Nest)

add_tile_library(TileDialects
  Registration.cpp

  USES_MLIR
  LINK_LIBS TileNestDialect TileStableHLODialect TileTPUDialect)
