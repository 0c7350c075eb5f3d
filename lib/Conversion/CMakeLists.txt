add_subdirectory(Common)
