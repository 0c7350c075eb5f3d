add_tile_library(TileReport
  HTML.cpp
  JSON.cpp
  Plots.cpp
  ProgressLine.cpp
  Report.cpp
  SavedProfile.cpp
  Tables.cpp
  Text.cpp
  Trace.cpp
  Verdict.cpp
  Wording.cpp

  LINK_LIBS
  TileSim
  TileSupport
  )
