//===- Watch.cpp - Builds the rules of watches ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/Watch.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"

using namespace mlir;
using namespace tile;
using namespace tile::watch;

Term::Term(StringRef Function, ArrayRef<Term> Arguments)
    : Text("(" + Function.str()) {
  for (const Term &Argument : Arguments) {
    Text += " " + Argument.Text;
    Values.append(Argument.Values);
  }
  Text += ')';
}

Term Array::box(ValueRange Starts, ValueRange Sizes) const {
  return call("box", Space, Address, Row, Layout.getElementBits(),
              Layout.getTileRows(), list(Layout.getShape()), list(Starts),
              list(Sizes));
}

Term watch::addressOf(ImplicitLocOpBuilder &Builder, Value Buffer) {
  return Value(tpu::BufferPointerOp::create(Builder, Buffer));
}

void watch::emit(ImplicitLocOpBuilder &Builder, const Term &Rule,
                 const Twine &Message) {
  tpu::WatchOp::create(Builder, Type(), Rule.Text, Message.str(), Rule.Values);
}

Value watch::evaluate(ImplicitLocOpBuilder &Builder, const Term &Rule,
                      const Twine &Message) {
  return tpu::WatchOp::create(Builder, Builder.getI32Type(), Rule.Text,
                              Message.str(), Rule.Values)
      .getResult();
}

void watch::poison(ImplicitLocOpBuilder &Builder, Value Array) {
  auto Type = cast<MemRefType>(Array.getType());
  Term Address = addressOf(Builder, getRootBuffer(Array));
  if (auto View = Array.getDefiningOp<tpu::ViewOp>())
    Address =
        call("add", Address, call("mul", View.getRow(), TiledLayout::RowBytes));
  emit(Builder, call("poison", tpu::getAddressSpace(tpu::getMemorySpace(Type)),
                     Address, getLayout(Array).getSizeInBytes()));
}
