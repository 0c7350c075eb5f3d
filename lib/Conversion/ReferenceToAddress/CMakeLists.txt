add_tile_library(TileReferenceToAddress
  CopyIrregularViews.cpp
  DirectCopy.cpp
  FoldReferences.cpp
  LowerDMA.cpp
  LowerDebugPrints.cpp
  Peers.cpp
  Reference.cpp
  SemaphoreUnits.cpp
  StagedCopy.cpp
  WatchStagedCopies.cpp

  USES_MLIR
  DEPENDS TileReferenceToAddressIncGen
  LINK_LIBS TileTPUUtils)
