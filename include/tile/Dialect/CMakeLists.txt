add_subdirectory(TPU)
add_subdirectory(StableHLO)
add_subdirectory(Nest)
