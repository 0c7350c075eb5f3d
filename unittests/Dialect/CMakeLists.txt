add_tile_unittest(BoundsTests
  BoundsTest.cpp
  USES_MLIR
  LINK_LIBS TileStableHLODialect
)
