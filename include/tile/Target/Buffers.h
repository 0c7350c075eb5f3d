//===- Buffers.h - How LLVM IR describes buffers ----------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each global variable is a buffer. String attributes on it say the rest; all
// are optional.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_BUFFERS_H
#define TILE_TARGET_BUFFERS_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace llvm {
class GlobalVariable;
} // namespace llvm

namespace tile {

namespace buffer_attr {
/// Its byte address. The back end places buffers that have none above those
/// that do. Buffers may overlap if a fence separates their lives.
constexpr llvm::StringLiteral Address = "tile-address";
/// What messages call it, if not by the name of the global.
constexpr llvm::StringLiteral Name = "tile-name";
/// The type of the array in it, like "8x128xf32", "f32" or "?x200xui8".
constexpr llvm::StringLiteral Type = "tile-type";
/// The largest shape of a type with "?", like "64x200". It is laid out so.
constexpr llvm::StringLiteral Bounds = "tile-bounds";
/// "FILE:LINE:COLUMN" of its declaration.
constexpr llvm::StringLiteral Source = "tile-source";
/// The number of the program's argument or result that it holds, in the layout
/// of TiledLayout::forArgument. A 64-bit array is all its low words, then all
/// its high words, as if of shape 2 x shape.
constexpr llvm::StringLiteral Argument = "tile-argument";
constexpr llvm::StringLiteral Result = "tile-result";
/// The number of the argument or result whose run-time shape this SMEM buffer
/// holds, as an i32 for each dimension.
constexpr llvm::StringLiteral ArgumentShape = "tile-argument-shape";
constexpr llvm::StringLiteral ResultShape = "tile-result-shape";
/// The channel on which this array goes to the host, or comes from it.
constexpr llvm::StringLiteral Channel = "tile-channel";
} // namespace buffer_attr

/// Whether \p GV takes memory, unlike the strings of messages.
bool isBuffer(const llvm::GlobalVariable &GV);

/// Returns the address of a buffer that has one.
uint64_t getBufferAddress(const llvm::GlobalVariable &GV);

} // namespace tile

#endif // TILE_TARGET_BUFFERS_H
