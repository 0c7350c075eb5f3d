# Clang does not know Tile, but riscv32 has the same sizes of types.
find_program(TILE_CLANG clang HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
set(runtime ${CMAKE_CURRENT_SOURCE_DIR}/Runtime)
foreach(part Double DoubleMath)
  add_custom_command(OUTPUT ${part}.inc
    COMMAND ${TILE_CLANG} --target=riscv32 -std=c++20 -O2 -ffreestanding
      -ffp-contract=off -fno-exceptions -fno-math-errno -fno-vectorize
      -fno-slp-vectorize -emit-llvm -c ${runtime}/${part}.cpp -o ${part}.bc
    COMMAND ${CMAKE_COMMAND} -DINPUT=${part}.bc -DOUTPUT=${part}.inc
      -P ${runtime}/Embed.cmake
    BYPRODUCTS ${part}.bc
    DEPENDS ${runtime}/${part}.cpp ${runtime}/Embed.cmake
    )
endforeach()

add_tile_library(TileLegalize
  Calls.cpp
  CheckAssembly.cpp
  Checks.cpp
  Emitter.cpp
  EmulatePacked.cpp
  ExpandAccess.cpp
  ExpandAcrossElements.cpp
  ExpandConversion.cpp
  ExpandFloat.cpp
  ExpandInteger.cpp
  ExpandRowOperation.cpp
  ExpandTileOperation.cpp
  Expansions.cpp
  Interface.cpp
  LargeAggregates.cpp
  Legalize.cpp
  Library.cpp
  Limbs.cpp
  MathArithmetic.cpp
  MathExponential.cpp
  MathTrigonometry.cpp
  Normalize.cpp
  Packing.cpp
  PlaceVariables.cpp
  Registers.cpp
  RowAccess.cpp
  SplitVector.cpp
  Variadic.cpp
  VectorsToRegisters.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/Double.inc
  ${CMAKE_CURRENT_BINARY_DIR}/DoubleMath.inc

  DEPENDS
  TileCommonTableGen
  TileFeaturesIncGen

  LINK_LIBS
  TileCost
  TileDesc
  TileLayout
  )
target_include_directories(TileLegalize SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
