# Parsing LLVM's and MLIR's headers dominates the build, so every target shares
# one of two precompiled headers.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/Empty.cpp CONTENT "")
foreach(kind LLVM MLIR)
  add_library(TilePrecompiled${kind} OBJECT ${PROJECT_BINARY_DIR}/Empty.cpp)
  file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/Precompiled${kind}.txt headers)
  target_precompile_headers(TilePrecompiled${kind} PRIVATE ${headers})
endforeach()

set(TILE_LLVM_LIBRARIES LLVM)
set(TILE_MLIR_LIBRARIES MLIR)
if(TILE_STANDALONE)
  # lld takes what it needs from archives in any order.
  file(GLOB TILE_LLVM_LIBRARIES ${LLVM_LIBRARY_DIR}/libLLVM*.a)
  file(GLOB TILE_MLIR_LIBRARIES ${LLVM_LIBRARY_DIR}/libMLIR*.a)
  find_library(TILE_ZSTD libzstd.a REQUIRED)
  list(APPEND TILE_LLVM_LIBRARIES ${TILE_ZSTD} z)
  add_link_options(-fuse-ld=lld-22 LINKER:--as-needed,--gc-sections)
endif()

function(tile_configure_target name)
  cmake_parse_arguments(ARG "USES_MLIR" "" "DEPENDS;LINK_LIBS" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS} ${TILE_LLVM_LIBRARIES})
  if(ARG_USES_MLIR)
    target_link_libraries(${name} PUBLIC ${TILE_MLIR_LIBRARIES})
    target_precompile_headers(${name} REUSE_FROM TilePrecompiledMLIR)
  else()
    target_precompile_headers(${name} REUSE_FROM TilePrecompiledLLVM)
  endif()
  if(ARG_DEPENDS)
    add_dependencies(${name} ${ARG_DEPENDS})
  endif()
endfunction()

# Each of these takes:
#   name sources... [USES_MLIR] [DEPENDS targets...] [LINK_LIBS libraries...]
function(add_tile_library name)
  add_library(${name} STATIC)
  tile_configure_target(${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY TILE_LIBRARIES ${name})
endfunction()

# The target's own headers, for what works on its instructions.
function(tile_use_target_headers name)
  target_include_directories(${name} PRIVATE
    ${PROJECT_SOURCE_DIR}/lib/Target/Tile)
  target_include_directories(${name} SYSTEM PRIVATE
    ${PROJECT_BINARY_DIR}/lib/Target/Tile)
endfunction()

function(add_tile_executable name)
  add_executable(${name})
  tile_configure_target(${name} ${ARGN})
  if(TILE_SANITIZE)
    target_link_libraries(${name} PRIVATE TileSanitizerOptions)
  endif()
  set_property(GLOBAL APPEND PROPERTY TILE_TEST_DEPENDS ${name})
endfunction()

function(add_tile_tool name)
  add_tile_executable(${name} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY TILE_TOOLS ${name})
endfunction()

# lit finds the executables whose names end in "Tests".
function(add_tile_unittest name)
  add_tile_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/unittests)
endfunction()
