cmake_minimum_required(VERSION 3.25)
project(CountCycles CXX)

find_package(Tile 0.1 REQUIRED CONFIG)

add_executable(count-cycles CountCycles.cpp)
target_link_libraries(count-cycles PRIVATE TileDriver TileSim)

add_custom_target(assembly ALL
  COMMAND llc-tile ${PROJECT_SOURCE_DIR}/program.ll -o program.s)
