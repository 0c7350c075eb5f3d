add_tile_library(TileSupport Files.cpp)
