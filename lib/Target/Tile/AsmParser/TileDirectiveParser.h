//===- TileDirectiveParser.h - Directives of Tile assembly ------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_ASMPARSER_TILEDIRECTIVEPARSER_H
#define TILE_LIB_TARGET_TILE_ASMPARSER_TILEDIRECTIVEPARSER_H

#include "MCTargetDesc/TileTargetStreamer.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/MC/MCParser/MCAsmParser.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include <optional>
#include <string>

namespace llvm {

/// Parses the directives that fill a program's tables. As everywhere in LLVM's
/// parsers, a function returns true after it has reported an error.
class TileDirectiveParser {
public:
  TileDirectiveParser(MCAsmParser &Parser, const tile::Machine &Default)
      : Parser(Parser), Default(Default) {}

  /// Returns NoMatch for the generic directives that programs may use.
  ParseStatus parse(const AsmToken &Directive);
  bool parseBufferName(uint32_t &Index);

  /// Returns the streamer, once it knows the machine.
  TileTargetStreamer &getStreamer();
  /// Checks that code may come next. Code before any function starts `main`.
  bool beginCode(SMLoc Loc);

private:
  bool parseFormat(SMLoc Loc);
  bool parseCPU(SMLoc Loc);
  bool parseSlice(SMLoc Loc);
  bool parseBuffer(SMLoc Loc);
  bool parseContents();
  bool parseFunction(SMLoc Loc, bool IsEntry);
  bool parseLocation(SMLoc Loc);
  bool defineFunction(SMLoc Loc, StringRef Name,
                      std::optional<std::vector<std::string>> Parameters);
  bool parseZero(SMLoc Loc);
  bool parseSet(SMLoc Loc);
  bool checkRepeat(SMLoc Loc);

  bool parseWord(std::string &Word);
  bool parseValue(std::string &Value);
  bool parseValue(uint64_t &Value);
  bool parseValue(std::optional<uint64_t> &Value);
  template <typename T> bool parseFields(T &Record);

  MCAsmParser &Parser;
  tile::Machine Default;
  StringMap<uint32_t> BufferIndices;
  /// For each address space, the end of its highest buffer.
  uint64_t BufferEnds[tile::Semaphores + 1] = {};
  bool InContents = false;
  uint64_t Zeros = 0;
  uint64_t RepeatedBytes = 0;
};

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_ASMPARSER_TILEDIRECTIVEPARSER_H
