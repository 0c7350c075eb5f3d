//===- ProgramInfo.h - The tables of a program ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// What a program says about itself beside its instructions. Assembly and
/// objects hold the same tables; see docs/program-format.md.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_PROGRAMINFO_H
#define TILE_TARGET_PROGRAMINFO_H

#include "tile/Target/Machine.h"
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tile {

constexpr unsigned ProgramFormatVersion = 1;

/// Stands for no entry of a table.
constexpr uint32_t NoIndex = UINT32_MAX;

/// Who wrote a kernel. In LLVM IR, it is the linkage name of an inlined frame.
constexpr llvm::StringLiteral UserOrigin = "tile.user",
                              GeneratedOrigin = "tile.generated";

struct SourceLocation {
  std::string File;
  uint64_t Line = 0;
  uint64_t Column = 0;
  /// The enclosing function or named scope.
  std::string Scope;
  /// Why the compiler added the operation: "spill", "relayout", "emulated".
  std::string Mark;
  /// The name and the origin of the enclosing kernel. Tile's code between
  /// kernels has only an origin.
  std::string Kernel = {}, Origin = {};

  auto operator<=>(const SourceLocation &) const = default;

  /// Visits each field with its name in assembly and objects.
  static void forEachField(auto &Location, auto Visit) {
    Visit("file", Location.File);
    Visit("line", Location.Line);
    Visit("column", Location.Column);
    Visit("scope", Location.Scope);
    Visit("mark", Location.Mark);
    Visit("kernel", Location.Kernel);
    Visit("origin", Location.Origin);
  }
};

/// Buffers.h explains the optional fields.
struct BufferInfo {
  /// What messages call it. It need not be unique.
  std::string Name;
  AddressSpace Space = VMEM;
  uint64_t Address = 0;
  uint64_t Size = 0;
  std::string Type;
  std::string Bounds;
  std::string Source;
  std::optional<uint64_t> Argument;
  std::optional<uint64_t> Result;
  std::optional<uint64_t> ArgumentShape;
  std::optional<uint64_t> ResultShape;
  std::optional<uint64_t> Channel = std::nullopt;

  /// Visits each field but the space, with its name in assembly and objects.
  static void forEachField(auto &Buffer, auto Visit) {
    Visit("address", Buffer.Address);
    Visit("size", Buffer.Size);
    Visit("name", Buffer.Name);
    Visit("type", Buffer.Type);
    Visit("bounds", Buffer.Bounds);
    Visit("argument", Buffer.Argument);
    Visit("result", Buffer.Result);
    Visit("argument_shape", Buffer.ArgumentShape);
    Visit("result_shape", Buffer.ResultShape);
    Visit("channel", Buffer.Channel);
    Visit("source", Buffer.Source);
  }
};

struct FunctionInfo {
  std::string Name;
  /// Set if the function is externally visible. A pointer is the keyword of its
  /// address space. A scalar is "f16", "bf16", "f32", "f64", "iN" (extended
  /// with its sign) or "uiN" (with zeros). The simulator can pass no other
  /// type.
  std::optional<std::vector<std::string>> Parameters;
};

struct ProgramInfo {
  std::string CPU;
  std::string Features;
  std::vector<BufferInfo> Buffers;
  std::vector<FunctionInfo> Functions;
  std::vector<SourceLocation> Locations;
  /// The operands of print and trap.
  std::vector<std::string> Texts;
  SliceSize Slice;
};

/// Returns "vmem", "hbm", "smem" or "semaphores".
llvm::StringRef getSpaceKeyword(AddressSpace Space);
std::optional<AddressSpace> parseSpaceKeyword(llvm::StringRef Keyword);

/// Checks that \p Buffer lies within its memory.
llvm::Error checkBufferFits(const BufferInfo &Buffer, const Generation &Gen);

/// The form that objects hold.
std::string toJSON(const ProgramInfo &Info);
llvm::Expected<ProgramInfo> parseProgramInfo(llvm::StringRef JSON);

} // namespace tile

#endif // TILE_TARGET_PROGRAMINFO_H
