//===- Limits.h - The limits on input ---------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Input past one of these is refused quickly, with an error that names the
// limit. All are far above real use. docs/limits.md lists them.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_LIMITS_H
#define TILE_SUPPORT_LIMITS_H

#include <cstddef>
#include <cstdint>

namespace tile::limits {

/// Of a program in any form: MLIR, HLO, LLVM IR, assembly or an object.
constexpr uint64_t ProgramBytes = 512 << 20;
/// Of brackets in a program's text, and the tokens of an assembly operand.
constexpr unsigned Nesting = 256;
/// Of a location, an attribute or a type in MLIR, with its aliases expanded.
constexpr unsigned AliasDepth = 2048;
constexpr uint64_t AliasParts = 1 << 24;

/// Of a tensor in StableHLO or HLO. Indices have 32 bits, and need room for
/// padding.
constexpr int64_t TensorRank = 16;
constexpr int64_t TensorDimension = int64_t(1) << 30;
constexpr uint64_t TensorElements = uint64_t(1) << 38;
/// Of a StableHLO or HLO program, with its calls inlined.
constexpr unsigned Operations = 500'000;
constexpr unsigned CallDepth = 200;

/// Of a vector in a kernel.
constexpr unsigned VectorRank = 32;

/// Of a value in LLVM IR, whose registers the code names one by one.
constexpr uint64_t ValueWords = 1 << 20;
constexpr unsigned AggregateLeaves = 1024;
constexpr unsigned IntegerBits = 1 << 16;
constexpr unsigned ElementBits = 1024;

/// In all of an assembly file: the bytes of .zero, and the text that .rept
/// expands to.
constexpr uint64_t ZeroBytes = 256 << 20;
constexpr uint64_t RepeatedBytes = 4 << 20;

/// Of a .npy file; NumPy has the same limit.
constexpr size_t ArrayRank = 64;

} // namespace tile::limits

#endif // TILE_SUPPORT_LIMITS_H
