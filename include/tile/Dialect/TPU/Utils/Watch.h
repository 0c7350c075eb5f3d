//===- Watch.h - Builds the rules of watches --------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A watch is a check that the simulator makes, and that the machine does not
// pay for. docs/watches.md describes the rules.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_TPU_UTILS_WATCH_H
#define TILE_DIALECT_TPU_UTILS_WATCH_H

#include "mlir/IR/Builders.h"
#include "tile/Layout/TiledLayout.h"
#include <string>

namespace tile::watch {

/// A part of a rule.
struct Term {
  /*implicit*/ Term(int64_t Number) : Text(std::to_string(Number)) {}
  /*implicit*/ Term(mlir::Value Scalar) : Text("%"), Values({Scalar}) {}
  Term(llvm::StringRef Function, llvm::ArrayRef<Term> Arguments);

  std::string Text;
  llvm::SmallVector<mlir::Value> Values;
};

template <typename... Terms>
Term call(llvm::StringRef Function, Terms... Arguments) {
  return {Function, {Term(Arguments)...}};
}

Term list(const auto &Items) {
  return {"list", llvm::to_vector_of<Term>(Items)};
}

/// An array that starts \p Row rows into the buffer at \p Address.
struct Array {
  Term box(mlir::ValueRange Starts, mlir::ValueRange Sizes) const;

  unsigned Space;
  Term Address;
  Term Row;
  TiledLayout Layout;
};

/// The address of \p Buffer, an allocation or an argument of the program.
Term addressOf(mlir::ImplicitLocOpBuilder &Builder, mlir::Value Buffer);

void emit(mlir::ImplicitLocOpBuilder &Builder, const Term &Rule,
          const llvm::Twine &Message = "");
/// Gives the i32 value of \p Rule. This takes a scalar slot.
mlir::Value evaluate(mlir::ImplicitLocOpBuilder &Builder, const Term &Rule,
                     const llvm::Twine &Message);

/// Makes all of \p Array poison. It is a buffer, or a tpu.view of one.
void poison(mlir::ImplicitLocOpBuilder &Builder, mlir::Value Array);

} // namespace tile::watch

#endif // TILE_DIALECT_TPU_UTILS_WATCH_H
