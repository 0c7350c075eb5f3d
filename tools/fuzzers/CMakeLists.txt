# libFuzzer targets for the readers. Without sanitizers they are only compiled,
# which keeps them in step with the libraries.
function(add_tile_fuzzer name)
  if(TILE_SANITIZE)
    add_tile_tool(${name} ${ARGN})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_tile_library(${name} ${ARGN})
  endif()
endfunction()

add_tile_fuzzer(tile-assembly-fuzzer AssemblyFuzzer.cpp LINK_LIBS TileReport)
add_tile_fuzzer(tile-npy-fuzzer NpyFuzzer.cpp LINK_LIBS TileSim)
add_tile_fuzzer(tile-object-fuzzer ObjectFuzzer.cpp LINK_LIBS TileReport)
add_tile_fuzzer(tile-report-fuzzer ReportFuzzer.cpp LINK_LIBS TileReport)
add_tile_fuzzer(tile-hlo-fuzzer HLOFuzzer.cpp USES_MLIR LINK_LIBS TileReaders)
add_tile_fuzzer(tile-mlir-fuzzer MLIRFuzzer.cpp USES_MLIR LINK_LIBS TileReaders)
add_tile_fuzzer(tile-mosaic-fuzzer MosaicFuzzer.cpp
  USES_MLIR LINK_LIBS TileMosaicImport)
