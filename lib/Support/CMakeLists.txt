add_tile_library(TileSupport
  Files.cpp
  Nesting.cpp
  Parent.cpp
  Trace.cpp
  Trial.cpp
  )

add_library(TileSanitizerOptions OBJECT SanitizerOptions.cpp)
