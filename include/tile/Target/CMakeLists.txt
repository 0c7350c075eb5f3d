set(LLVM_TARGET_DEFINITIONS Features.td)
tablegen(LLVM Features.inc -gen-searchable-tables
  EXTRA_INCLUDES ${PROJECT_SOURCE_DIR}/lib/Target/Tile)
add_public_tablegen_target(TileFeaturesIncGen)
