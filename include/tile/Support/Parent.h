//===- Parent.h - Tools that end with their caller --------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_PARENT_H
#define TILE_SUPPORT_PARENT_H

namespace tile {

/// If TILE_PARENT_PID names the process that started this one, has this one
/// killed when that ends, however it does.
void endWithParent();

} // namespace tile

#endif // TILE_SUPPORT_PARENT_H
