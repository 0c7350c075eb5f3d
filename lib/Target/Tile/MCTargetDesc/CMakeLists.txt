add_tile_library(TileDesc
  TileBaseInfo.cpp
  TileMCTargetDesc.cpp
  TileMachine.cpp
  TileOperations.cpp

  DEPENDS
  TileCommonTableGen
  TileFeaturesIncGen
  )
target_include_directories(TileDesc PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_include_directories(TileDesc SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/..)
