//===- LocatedError.h - Errors that name their place ------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_SUPPORT_LOCATEDERROR_H
#define TILE_SUPPORT_LOCATEDERROR_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

namespace tile {

/// Returns an error whose message is ready to print. \p Place is "FILE" or
/// "FILE:LINE:COLUMN".
inline llvm::Error makeLocatedError(const llvm::Twine &Place,
                                    const llvm::Twine &Message) {
  return llvm::createStringError(Place + ": error: " + Message);
}

inline llvm::Error makeLocatedError(const llvm::Twine &Place,
                                    llvm::Error Cause) {
  return makeLocatedError(Place, toString(std::move(Cause)));
}

} // namespace tile

#endif // TILE_SUPPORT_LOCATEDERROR_H
