add_tile_library(TileSupport
  Files.cpp
  Nesting.cpp
  )

add_library(TileSanitizerOptions OBJECT SanitizerOptions.cpp)
