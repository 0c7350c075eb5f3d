//===- Files.h - The files that tools read and write ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The message of each error is ready to print. The path "-" is the standard
// input or output.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_FILES_H
#define TILE_SUPPORT_FILES_H

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include <deque>
#include <memory>
#include <optional>

namespace tile {

/// Reads a program of at most limits::ProgramBytes, with a null after its end.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readProgramFile(llvm::StringRef Path);

/// Maps a file of any size. A pipe or a device has the limit of a program.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readDataFile(llvm::StringRef Path);

/// Files that appear together and whole, or not at all.
class OutputFiles {
public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles &) = delete;
  /// Without a commit, every path stays as it was.
  ~OutputFiles();

  /// The stream lives as long as this object.
  llvm::Expected<llvm::raw_ostream &> open(llvm::StringRef Path);
  llvm::Error commit();

private:
  struct File {
    std::string Path;
    /// None for a device, a pipe or a file without a name, which cannot be
    /// replaced.
    std::optional<llvm::sys::fs::TempFile> Draft;
    /// What the draft replaces: the path, with links resolved.
    llvm::SmallString<0> Target;
    std::optional<llvm::raw_fd_ostream> Stream;
  };

  static llvm::Error open(File &New);

  std::deque<File> Files;
};

} // namespace tile

#endif // TILE_SUPPORT_FILES_H
