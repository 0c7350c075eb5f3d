add_subdirectory(TPU)
add_subdirectory(StableHLO)
