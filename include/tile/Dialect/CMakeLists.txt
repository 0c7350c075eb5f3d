add_subdirectory(TPU)
