add_subdirectory(Tile)
