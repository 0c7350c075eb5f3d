//===- LowerDebugPrints.cpp - pl.debug_print ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Conversion/ReferenceToAddress/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "llvm/ADT/StringExtras.h"

namespace tile {
#define GEN_PASS_DEF_LOWERDEBUGPRINTSPASS
#include "tile/Conversion/ReferenceToAddress/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

static void printText(IndexBuilder &Builder, StringRef Text) {
  if (!Text.empty())
    createTileCall(Builder, Builder.getLoc(), "print", nullptr,
                   createMessage(Builder, Builder.getLoc(), Text));
}

static void printScalar(IndexBuilder &Builder, Value Number,
                        bool IsUnsigned = false) {
  bool IsFloat = isa<FloatType>(Number.getType());
  Type Wide = IsFloat ? Type(Builder.getF32Type()) : Builder.getI32Type();
  if (Number.getType() != Wide && IsFloat)
    Number = arith::ExtFOp::create(Builder, Wide, Number);
  else if (Number.getType() != Wide &&
           (IsUnsigned || Number.getType().isInteger(1)))
    Number = arith::ExtUIOp::create(Builder, Wide, Number);
  else if (Number.getType() != Wide)
    Number = arith::ExtSIOp::create(Builder, Wide, Number);
  StringRef Name = IsFloat      ? "print.f32"
                   : IsUnsigned ? "print.u32"
                                : "print.s32";
  createTileCall(Builder, Builder.getLoc(), Name, nullptr, Number);
}

static LogicalResult lowerLog(tpu::LogOp Log) {
  IndexBuilder Builder(Log);
  ValueRange Inputs = Log.getInputs();
  for (Type Input : Inputs.getTypes())
    if (!tpu::isStorable(Input))
      return Log.emitOpError("cannot print a value of type ") << Input;

  StringRef Text = Log.getTag();
  if (!Log.getFormatted()) {
    printText(Builder, Text);
    for (Value Input : Inputs) {
      printText(Builder, " ");
      printScalar(Builder, Input);
    }
    printText(Builder, "\n");
    return success();
  }
  // A placeholder is $, perhaps a format letter, and the number of an input.
  for (size_t At = 0; (At = Text.find('$', At)) != StringRef::npos;) {
    StringRef Rest = Text.substr(++At).drop_while(llvm::isAlpha);
    size_t Position;
    if (Rest.consumeInteger(10, Position) || Position >= Inputs.size())
      continue;
    printText(Builder, Text.take_front(At - 1));
    printScalar(Builder, Inputs[Position], /*IsUnsigned=*/Text[At] == 'u');
    Text = Rest;
    At = 0;
  }
  printText(Builder, (Text + "\n").str());
  return success();
}

/// Prints as nested lists the elements whose indices start with \p Outer.
static void printElements(IndexBuilder &Builder, Value MemRef,
                          ArrayRef<AffineExpr> Outer) {
  ArrayRef<int64_t> Shape = cast<MemRefType>(MemRef.getType()).getShape();
  if (Outer.size() == Shape.size())
    return printScalar(
        Builder,
        memref::LoadOp::create(Builder, MemRef, Builder.emitIndices(Outer)));
  printText(Builder, "[");
  Builder.emitLoop(Builder.getExpr(Shape[Outer.size()]), [&](AffineExpr Index) {
    SmallVector<AffineExpr> Indices(Outer);
    Indices.push_back(Index);
    Builder.emitIf(Builder.emitIsNonNegative(Index - 1), [&] {
      printText(Builder, Indices.size() == Shape.size() ? ", " : ",\n");
    });
    printElements(Builder, MemRef, Indices);
  });
  printText(Builder, "]");
}

static LogicalResult lowerLogBuffer(tpu::LogBufferOp Log) {
  if (!tpu::isStorable(Log.getInput().getType().getElementType()))
    return Log.emitOpError("cannot print ") << Log.getInput().getType();
  IndexBuilder Builder(Log);
  printText(Builder, Log.getTag());
  printElements(Builder, Log.getInput(), {});
  printText(Builder, "\n");
  return success();
}

namespace {
struct LowerDebugPrints
    : tile::impl::LowerDebugPrintsPassBase<LowerDebugPrints> {
  void runOnOperation() override {
    getOperation().walk([](tpu::HostTransferOp Op) {
      IndexBuilder Builder(Op);
      createTileCall(
          Builder, Op.getLoc(), Op.getToHost() ? "host.send" : "host.receive",
          nullptr,
          arith::ConstantOp::create(Builder, Op.getChannelAttr()).getResult());
      Op.erase();
    });
    getOperation().walk([&](Operation *Op) {
      if (!isa<tpu::LogOp, tpu::LogBufferOp>(Op))
        return;
      if (failed(isa<tpu::LogOp>(Op)
                     ? lowerLog(cast<tpu::LogOp>(Op))
                     : lowerLogBuffer(cast<tpu::LogBufferOp>(Op))))
        signalPassFailure();
      Op->erase();
    });
  }
};
} // namespace
