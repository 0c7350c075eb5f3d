add_subdirectory(IR)
add_subdirectory(Analysis)
add_subdirectory(Transforms)
add_subdirectory(Utils)
