# The component Tools is all that the Python package needs. Development adds the
# libraries, their headers and the CMake package.
include(CMakePackageConfigHelpers)

get_property(tools GLOBAL PROPERTY TILE_TOOLS)
get_property(libraries GLOBAL PROPERTY TILE_LIBRARIES)
set(package_dir lib/cmake/Tile)

if(NOT TILE_STANDALONE)
  set_target_properties(${tools} PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
endif()
install(TARGETS ${tools} EXPORT TileTargets DESTINATION bin COMPONENT Tools)

foreach(library ${libraries})
  target_compile_features(${library} INTERFACE cxx_std_20)
  target_include_directories(${library} SYSTEM INTERFACE
    "$<INSTALL_INTERFACE:include;${LLVM_INCLUDE_DIRS};${MLIR_INCLUDE_DIRS}>")
  if(NOT LLVM_ENABLE_ASSERTIONS)
    target_compile_definitions(${library} INTERFACE $<INSTALL_INTERFACE:NDEBUG>)
  endif()
endforeach()
install(TARGETS ${libraries} EXPORT TileTargets DESTINATION lib
  COMPONENT Development)
install(DIRECTORY include/tile ${PROJECT_BINARY_DIR}/include/tile
  DESTINATION include COMPONENT Development
  FILES_MATCHING PATTERN *.h PATTERN *.inc PATTERN *.td
  PATTERN CMakeFiles EXCLUDE)

configure_file(${CMAKE_CURRENT_LIST_DIR}/TileConfig.cmake.in TileConfig.cmake
  @ONLY)
write_basic_package_version_file(TileConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(EXPORT TileTargets DESTINATION ${package_dir} COMPONENT Development)
install(FILES
  ${PROJECT_BINARY_DIR}/TileConfig.cmake
  ${PROJECT_BINARY_DIR}/TileConfigVersion.cmake
  DESTINATION ${package_dir} COMPONENT Development)
