//===- BufferList.cpp - Messages about memory that runs out ---------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/BufferList.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tile;

std::string tile::formatBytes(int64_t Bytes) {
  double Amount = Bytes;
  StringRef Unit = "bytes";
  for (StringRef Larger : {"KiB", "MiB", "GiB"}) {
    if (Amount < 1024)
      break;
    Amount /= 1024;
    Unit = Larger;
  }
  std::string Digits = llvm::formatv("{0:F2}", Amount);
  return (StringRef(Digits).rtrim('0').rtrim('.') + " " + Unit).str();
}

void BufferList::add(Entry New) {
  Bytes += std::min(New.Bytes, INT64_MAX - Bytes);
  auto Smaller = llvm::partition_point(
      Entries, [&](const Entry &Old) { return Old.Bytes >= New.Bytes; });
  Entries.insert(Smaller, std::move(New));
}

std::string BufferList::describe() const {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  for (const Entry &Each : Entries) {
    MemRefType Block = Each.Block;
    Stream << "\n  " << formatBytes(Each.Bytes) << ": " << Each.Name << ", "
           << formatShape(Block);
    if (tpu::getMemorySpace(Block) != tpu::MemorySpace::Semaphore) {
      MemRefType Padded = Block.clone(getLayout(Block).getPaddedShape());
      Stream << (Padded == Block ? " unpadded"
                                 : " padded to " + formatShape(Padded));
    }
    Stream << (Each.NumSlots == 1   ? ", single-buffered"
               : Each.NumSlots == 2 ? ", double-buffered"
                                    : ", triple-buffered");
    if (auto Line = SourcePosition(Each.Loc).Innermost)
      Stream << ", at " << formatPosition(Line);
  }
  return Text;
}

std::string BufferList::advise() const {
  if (Entries.empty())
    return "";
  const Entry &Largest = getLargest();
  std::string What = Largest.Name + " (" + formatShape(Largest.Block) + ")";
  if (!Largest.IsWindow)
    return "\nshrink " + What + " first";
  return "\nchoose a smaller block for " + What +
         (Largest.NumSlots > 1 ? ", or give it pipeline_mode=pl.Buffered(1)"
                               : "");
}
