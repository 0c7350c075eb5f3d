# This runs before project(), which would stop at a missing compiler without
# saying how to get one.
set(TILE_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM and MLIR 22 are")

foreach(needed bin/clang bin/ld.lld bin/mlir-tblgen lib/cmake/llvm lib/cmake/mlir)
  if(NOT EXISTS ${TILE_LLVM_ROOT}/${needed})
    message(FATAL_ERROR
      "Tile needs LLVM, MLIR and Clang 22, but ${TILE_LLVM_ROOT}/${needed} is "
      "missing. On Debian or Ubuntu, install them with:\n"
      "  sudo apt-get install clang-22 libmlir-22-dev libzstd-dev lld-22 "
      "llvm-22-dev mlir-22-tools zlib1g-dev\n"
      "If they are elsewhere, set TILE_LLVM_ROOT.")
  endif()
endforeach()
