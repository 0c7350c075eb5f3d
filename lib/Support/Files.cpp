//===- Files.cpp - The files that tools read and write --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Files.h"
#include "tile/Support/Limits.h"
#include "tile/Support/LocatedError.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
using namespace tile;

static Error makeTooLargeError(StringRef What) {
  return createStringError(formatv("{0} may have at most {1} MiB", What,
                                   limits::ProgramBytes >> 20));
}

static Expected<std::unique_ptr<MemoryBuffer>>
read(sys::fs::file_t File, StringRef Name, bool IsProgram) {
  sys::fs::file_status Status;
  if (std::error_code Failure = sys::fs::status(File, Status))
    return errorCodeToError(Failure);
  if (IsProgram && Status.getSize() > limits::ProgramBytes)
    return makeTooLargeError("a program");
  if (sys::fs::is_regular_file(Status))
    return errorOrToExpected(MemoryBuffer::getOpenFile(
        File, Name, -1, /*RequiresNullTerminator=*/IsProgram));

  // A stream may never end.
  constexpr size_t ChunkBytes = 64 << 10;
  SmallVector<char, 0> Text;
  while (Text.size() <= limits::ProgramBytes) {
    size_t Size = Text.size();
    Text.resize_for_overwrite(Size + ChunkBytes);
    Expected<size_t> Count =
        sys::fs::readNativeFile(File, MutableArrayRef(Text).drop_front(Size));
    if (!Count)
      return Count.takeError();
    Text.truncate(Size + *Count);
    if (*Count == 0)
      return std::make_unique<SmallVectorMemoryBuffer>(std::move(Text), Name);
  }
  return makeTooLargeError("a stream");
}

static Expected<std::unique_ptr<MemoryBuffer>> read(StringRef Path,
                                                    bool IsProgram) {
  bool IsStandard = Path == "-";
  StringRef Name = IsStandard ? "<stdin>" : Path;
  Expected<sys::fs::file_t> File = IsStandard
                                       ? sys::fs::getStdinHandle()
                                       : sys::fs::openNativeFileForRead(Path);
  if (!File)
    return makeLocatedError(Name, File.takeError());
  Expected<std::unique_ptr<MemoryBuffer>> Text = read(*File, Name, IsProgram);
  if (!IsStandard)
    sys::fs::closeFile(*File);
  if (!Text)
    return makeLocatedError(Name, Text.takeError());
  return Text;
}

Expected<std::unique_ptr<MemoryBuffer>> tile::readProgramFile(StringRef Path) {
  return read(Path, /*IsProgram=*/true);
}

Expected<std::unique_ptr<MemoryBuffer>> tile::readDataFile(StringRef Path) {
  return read(Path, /*IsProgram=*/false);
}

OutputFiles::~OutputFiles() {
  for (File &F : Files) {
    if (F.Stream) {
      F.Stream->flush();
      F.Stream->clear_error();
    }
    if (F.Draft)
      consumeError(F.Draft->discard());
  }
}

Error OutputFiles::open(File &New) {
  sys::fs::file_status Status;
  bool Exists = !sys::fs::status(New.Path, Status);
  if (New.Path == "-" || (Exists && (!sys::fs::is_regular_file(Status) ||
                                     Status.getLinkCount() == 0))) {
    std::error_code Failure;
    New.Stream.emplace(New.Path, Failure);
    return errorCodeToError(Failure);
  }
  if (sys::fs::real_path(New.Path, New.Target))
    New.Target = New.Path;
  SmallString<0> Model = sys::path::parent_path(New.Target);
  sys::path::append(Model, ".tile-%%%%%%%%.tmp");
  Expected<sys::fs::TempFile> Draft = sys::fs::TempFile::create(
      Model,
      Exists ? Status.permissions() : sys::fs::all_read | sys::fs::all_write);
  if (!Draft)
    return Draft.takeError();
  New.Draft = std::move(*Draft);
  New.Stream.emplace(New.Draft->FD, /*shouldClose=*/false);
  return Error::success();
}

Expected<raw_ostream &> OutputFiles::open(StringRef Path) {
  File &New = Files.emplace_back();
  New.Path = Path;
  if (Error Failure = open(New))
    return makeLocatedError(Path, std::move(Failure));
  return *New.Stream;
}

Error OutputFiles::commit() {
  for (File &F : Files) {
    F.Stream->flush();
    if (F.Stream->has_error())
      return makeLocatedError(F.Path, F.Stream->error().message());
  }
  for (File &F : Files)
    if (auto Draft = std::exchange(F.Draft, std::nullopt))
      if (Error Failure = Draft->keep(F.Target))
        return makeLocatedError(F.Path, std::move(Failure));
  return Error::success();
}
