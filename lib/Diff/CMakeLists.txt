add_tile_library(TileDiff
  Diff.cpp
  MachineCode.cpp
  Meanings.cpp
  Modules.cpp
  ModuleSource.cpp

  USES_MLIR
  LINK_LIBS
  TileAsmParser
  TileDialects
  TileDisassembler
  TileMosaicImport
  TileReaders
  TileTPUUtils
  )
tile_use_target_headers(TileDiff)
