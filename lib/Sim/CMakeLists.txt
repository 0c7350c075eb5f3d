add_tile_library(TileSim
  AddressMap.cpp
  Box.cpp
  BufferBinding.cpp
  Channels.cpp
  Core.cpp
  DeviceArray.cpp
  DmaEngine.cpp
  Executable.cpp
  FlowGraph.cpp
  History.cpp
  HostArray.cpp
  HostTransfer.cpp
  Link.cpp
  MatrixKernel.cpp
  MatrixSemantics.cpp
  Memory.cpp
  MemorySemantics.cpp
  Network.cpp
  ParameterBinding.cpp
  Profiler.cpp
  QueueSemantics.cpp
  Relevance.cpp
  Rule.cpp
  ScalarSemantics.cpp
  Scoreboard.cpp
  SemaphoreFile.cpp
  Simulator.cpp
  Statistics.cpp
  System.cpp
  Topology.cpp
  Transfer.cpp
  VectorSemantics.cpp
  Watcher.cpp

  LINK_LIBS
  TileAsmParser
  TileDisassembler
  TileLayout
  )

# These files hold the loops that a run spends its time in. The flags rule out
# the precompiled header, which was built with others.
if(NOT TILE_SANITIZE)
  set_source_files_properties(
    Core.cpp
    MatrixKernel.cpp
    MatrixSemantics.cpp
    MemorySemantics.cpp
    QueueSemantics.cpp
    VectorSemantics.cpp

    PROPERTIES
    COMPILE_OPTIONS "-O3;-fno-math-errno"
    SKIP_PRECOMPILE_HEADERS ON
    )
endif()
tile_use_target_headers(TileSim)
