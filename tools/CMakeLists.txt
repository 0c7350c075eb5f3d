add_subdirectory(llc-tile)
add_subdirectory(tile-mc)
add_subdirectory(tile-opt)
add_subdirectory(tile-sim)
