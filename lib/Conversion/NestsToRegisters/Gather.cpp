//===- Gather.cpp - Gathers in registers ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine gathers within one register. A longer axis is gathered from each
// of its registers in turn, and each element keeps the right one.
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"
#include "tile/Cost/Tuning.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

namespace {
struct RegisterGather {
  explicit RegisterGather(const Expr *Gathered)
      : Source(Gathered->getOperand(0)), Indices(Gathered->getOperand(1)) {
    auto Op = Gathered->getAs<GatherOp>();
    Axis = Op.getAxis();
    Span = Op.getSpan();
    IsAlongLanes = Op.isAlongLanes();
  }

  const Expr *Source, *Indices;
  unsigned Axis;
  int64_t Span;
  bool IsAlongLanes;

  Window getSourceWindow(const Window &Part, const LinearIndex &Start,
                         int64_t Extent) const;
  Value gatherRange(Body &Code, const Window &Part, Value Wanted, Value Result,
                    const LinearIndex &First, int64_t Count) const;
  Value emit(Body &Code, const Window &Part) const;
};
} // namespace

Window RegisterGather::getSourceWindow(const Window &Part,
                                       const LinearIndex &Start,
                                       int64_t Extent) const {
  Window From = Part;
  if (IsAlongLanes) {
    From.LaneDim = Axis;
    From.Width = Extent;
  } else {
    From.Rows.assign(Extent, Part.Rows.front());
  }
  for (auto [Number, Row] : llvm::enumerate(From.Rows))
    Row[Axis] = Start + (IsAlongLanes ? 0 : Number);
  return From;
}

/// Updates the elements of \p Result whose index is at least \p First.
Value RegisterGather::gatherRange(Body &Code, const Window &Part, Value Wanted,
                                  Value Result, const LinearIndex &First,
                                  int64_t Count) const {
  NestBuilder &B = Code.getBuilder();
  for (int64_t Offset = 0; Offset < Count; Offset += Span) {
    LinearIndex Start = First + Offset;
    Window From = getSourceWindow(Part, Start, std::min(Span, Count - Offset));
    Value Picked =
        B.callForWords(IsAlongLanes ? "xlu.gather" : "gather.sublanes",
                       {B.toWords(Code.get(Source, From)), Wanted});
    if (Start == 0) {
      Result = Picked;
      continue;
    }
    Value IsReached = B.compare(arith::CmpIPredicate::sge, Wanted,
                                B.splat(Code.getIndex(Start)));
    Result = B.select(IsReached, Picked, Result);
  }
  return Result;
}

Value RegisterGather::emit(Body &Code, const Window &Part) const {
  NestBuilder &B = Code.getBuilder();
  Value Wanted = Code.get(Indices, Part);
  int64_t Size = Source->getShape()[Axis],
          Step = Span * Tuning::GatheredPerStep;
  Value Result = B.loop(
      Size / Step, B.splat(0), [&](const LinearIndex &Number, Value Earlier) {
        Body Inner(B);
        return gatherRange(Inner, Part, Wanted, Earlier, Number * Step, Step);
      });
  Result =
      gatherRange(Code, Part, Wanted, Result, Size - Size % Step, Size % Step);
  return B.fromWords(Result, Source->getElementType());
}

Value nest::emitGather(Body &Code, const Expr *Gathered, const Window &Part) {
  return RegisterGather(Gathered).emit(Code, Part);
}

Value nest::emitPackedGather(Body &Code, const Expr *Gathered,
                             const Window &Part) {
  RegisterGather Gather(Gathered);
  Window Whole =
      Gather.getSourceWindow(Part, 0, Gather.Source->getShape()[Gather.Axis]);
  std::string Name = Gather.IsAlongLanes ? "xlu.gather" : "gather.sublanes";
  return Code.getBuilder().callForWords(Name + ".b" +
                                            std::to_string(Gathered->getBits()),
                                        {Code.getPacked(Gather.Source, Whole),
                                         Code.getPacked(Gather.Indices, Part)});
}
