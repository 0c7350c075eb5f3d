cmake_minimum_required(VERSION 3.25)
include(cmake/modules/RequireLLVM.cmake)
project(Tile VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(TILE_INCLUDE_TESTS "Build Tile's tests" ON)
option(TILE_STANDALONE "Link LLVM and MLIR into the tools, as a wheel needs" OFF)
option(TILE_SANITIZE "Build with ASan and UBSan, and link the fuzzers" OFF)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS ${TILE_LLVM_ROOT})
find_package(MLIR REQUIRED CONFIG HINTS ${LLVM_LIBRARY_DIR}/cmake/mlir)
set(LLVM_TABLEGEN_EXE ${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen)
set(MLIR_TABLEGEN_EXE ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen)

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake/modules ${LLVM_CMAKE_DIR} ${MLIR_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# Some LLVM classes change their layout with NDEBUG, so every build type must
# agree with the installed library.
if(NOT LLVM_ENABLE_ASSERTIONS)
  add_compile_definitions(NDEBUG)
endif()
add_compile_options(-Wall -Wextra -Wno-unused-parameter -fno-exceptions
  -ffp-contract=off)
if(TILE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link
    -fno-sanitize-recover=all -gline-tables-only)
  add_link_options(-fsanitize=address,undefined)
endif()
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS}
  ${PROJECT_BINARY_DIR}/include)
include_directories(include)

include(AddTile)

add_subdirectory(include/tile)
add_subdirectory(lib)
add_subdirectory(tools)
include(InstallTile)
if(TILE_INCLUDE_TESTS)
  add_subdirectory(unittests)
  add_subdirectory(test)
endif()
