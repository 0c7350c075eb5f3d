//===- SavedProfile.h - A profile within a JSON report ----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_REPORT_SAVEDPROFILE_H
#define TILE_LIB_REPORT_SAVEDPROFILE_H

#include "tile/Sim/Profile.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/JSON.h"

namespace tile::report {

/// The form is compact, and private to a version of Tile.
llvm::json::Value saveProfile(const Profile &Run);
llvm::Expected<Profile> restoreProfile(const llvm::json::Value &Saved);

} // namespace tile::report

#endif // TILE_LIB_REPORT_SAVEDPROFILE_H
