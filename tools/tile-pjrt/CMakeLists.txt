# JAX loads this beside its own LLVM, so it links with none.
add_library(TilePJRT MODULE
  Arrays.cpp
  Client.cpp
  Executables.cpp
  Plugin.cpp
  )
set_target_properties(TilePJRT PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS TilePJRT LIBRARY DESTINATION lib COMPONENT Tools)
