add_tile_library(TileLayout
  TiledLayout.cpp
)
