//===- HLOCursor.h - Scans HLO text -----------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_IMPORT_HLOCURSOR_H
#define TILE_LIB_IMPORT_HLOCURSOR_H

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/SourceMgr.h"

namespace tile::hlo {

/// A file that is being read. Only its first error is reported.
struct Source {
  llvm::SourceMgr &Manager;
  mlir::MLIRContext *Context;
  bool Failed = false;

  /// \p Text is part of the file.
  mlir::Location locate(llvm::StringRef Text) const;
  void fail(llvm::StringRef Text, const llvm::Twine &Message);
};

/// Reads part of a file, and skips spaces and comments. After an error nothing
/// matches, so callers need only check for one before they build anything.
class Cursor {
public:
  Cursor(Source &File, llvm::StringRef Text) : File(File), Rest(Text) {}

  /// The text from the next token on.
  llvm::StringRef peek();
  bool atEnd() { return peek().empty(); }
  void fail(const llvm::Twine &Message) { File.fail(peek(), Message); }

  bool consume(llvm::StringRef Token);
  void expect(llvm::StringRef Token);
  /// Consumes \p Word only if it is a whole name.
  bool consumeWord(llvm::StringRef Word);

  /// A name, without its optional `%`.
  llvm::StringRef readName();
  int64_t readInteger();
  std::string readString();
  /// Any text up to a space or a comma that is not in brackets or quotes.
  llvm::StringRef readValue();

  /// Reads items that commas separate, between \p Open and \p Close.
  void readList(llvm::StringRef Open, llvm::StringRef Close,
                llvm::function_ref<void()> ReadItem);
  /// `{0, 2}`
  llvm::SmallVector<int64_t> readIntegers();

  Source &File;

private:
  llvm::StringRef take(size_t Length);

  llvm::StringRef Rest;
};

} // namespace tile::hlo

#endif // TILE_LIB_IMPORT_HLOCURSOR_H
