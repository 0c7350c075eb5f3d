set(TILE_PYTHON ${PROJECT_BINARY_DIR}/venv/bin/python CACHE FILEPATH
  "A Python interpreter that has the packages of utils/requirements.txt")
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(Unit/lit.site.cfg.py.in Unit/lit.site.cfg.py @ONLY)

get_property(depends GLOBAL PROPERTY TILE_TEST_DEPENDS)
add_custom_target(check-tile
  COMMAND ${LLVM_TOOLS_BINARY_DIR}/lit -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${depends}
  USES_TERMINAL)
