//===- Expressions.cpp - The registers of expressions ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expressions.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace tile;
using namespace tile::nest;

/// The scalar that fills \p Words, or null.
static Value findSplat(RegisterBuilder &B, Value Words) {
  if (APInt Word; matchPattern(Words, m_ConstantInt(&Word)))
    return B.getScalar(Word.getSExtValue());
  auto Call = Words.getDefiningOp<LLVM::CallOp>();
  return Call && Call.getCallee() == "llvm.tile.splat" ? Call.getOperand(0)
                                                       : nullptr;
}

/// Adds to an iota by adding to its scalar, or returns null. LLVM would first
/// merge the iotas of all the nests in a trip, which then fill the registers.
static Value addToStart(RegisterBuilder &B, Value Iota, Value Offset) {
  auto Sum = Iota.getDefiningOp<arith::AddIOp>();
  if (!Sum || Sum.getType() != B.getWordsType())
    return nullptr;
  Value Start = findSplat(B, Sum.getRhs()), Added = findSplat(B, Offset);
  if (!Start || !Added)
    return nullptr;
  // Likewise the constant goes last, as it differs in each register.
  if (auto Parts = Start.getDefiningOp<arith::AddIOp>()) {
    Added = B.createOrFold<arith::AddIOp>(Parts.getLhs(), Added);
    Start = Parts.getRhs();
  }
  return arith::AddIOp::create(
      B, Sum.getLhs(), B.splat(B.createOrFold<arith::AddIOp>(Added, Start)));
}

static Value inlineForm(RegisterBuilder &B, Region &Form,
                        ArrayRef<Value> Registers) {
  IRMapping Values;
  Values.map(Form.getArguments(), Registers);
  for (Operation &Op : Form.front().without_terminator()) {
    // Most casts undo the one that came with their operand.
    if (auto Cast = dyn_cast<arith::BitcastOp>(Op)) {
      Value From = Values.lookupOrDefault(Cast.getIn());
      Values.map(Cast.getOut(), Cast.getType() == B.getWordsType()
                                    ? B.toWords(From)
                                    : B.toFloats(From));
      continue;
    }
    if (auto Add = dyn_cast<arith::AddIOp>(Op)) {
      Value Left = Values.lookupOrDefault(Add.getLhs());
      Value Right = Values.lookupOrDefault(Add.getRhs());
      Value Sum = addToStart(B, Left, Right);
      if (Sum || (Sum = addToStart(B, Right, Left))) {
        Values.map(Add.getResult(), Sum);
        continue;
      }
    }
    B.clone(Op, Values)->setLoc(B.getLoc());
  }
  return Values.lookupOrDefault(Form.front().back().getOperand(0));
}

static Value applyToStrips(Body &Code, const Expr *Vector, const Window &Part) {
  auto Apply = Vector->getAs<ApplyOp>();
  if (Apply.getPrefersPacked())
    return Code.getBuilder().unpack(Code.getPacked(Vector, Part),
                                    Vector->getElementType());
  auto Get = [&](const Expr *Operand) { return Code.get(Operand, Part); };
  return inlineForm(Code.getBuilder(), Apply.getStrips(),
                    llvm::map_to_vector(Vector->getOperands(), Get));
}

static Value repack(Body &Code, Region &Form, const Expr *Source,
                    const Window &Part) {
  int64_t Height = RegisterHeight * getPacking(Source->getElementType());
  SmallVector<Value> Registers;
  for (int64_t Row = 0; Row < Part.getHeight(); Row += Height)
    Registers.push_back(Code.getPacked(Source, Part.takeRows(Row, Height)));
  // Padding that repeats the earlier half is packed by the same instructions.
  for (size_t Number :
       llvm::seq<size_t>(Registers.size(), Form.getNumArguments()))
    Registers.push_back(Registers[Number - llvm::bit_floor(Number)]);
  return inlineForm(Code.getBuilder(), Form, Registers);
}

static Value applyPacked(Body &Code, const Expr *Vector, const Window &Part,
                         unsigned Bits) {
  auto Apply = Vector->getAs<ApplyOp>();
  if (!Apply.getRepack().empty())
    return repack(Code, Apply.getRepack(), Vector->getOperand(), Part);
  auto Fits = [&](const Expr *Operand) {
    return Operand->getBits() == 1 ||
           (Operand->getBits() == Bits && Operand->comesPacked());
  };
  if (Apply.getPacked().empty() ||
      (Vector->getBits() == 1 && !llvm::all_of(Vector->getOperands(), Fits)))
    return nullptr;
  auto Get = [&](const Expr *Operand) {
    return Operand->getBits() == 1 ? Code.getCondition(Operand, Part, Bits)
                                   : Code.getPacked(Operand, Part);
  };
  return inlineForm(Code.getBuilder(), Apply.getPacked(),
                    llvm::map_to_vector(Vector->getOperands(), Get));
}

static Value emitIota(Body &Code, ArrayRef<int64_t> Steps, const Window &Part) {
  SmallVector<std::optional<LinearIndex>, RegisterHeight> Starts;
  for (const Position &Row : Part.Rows) {
    LinearIndex &Start = *Starts.emplace_back(0);
    for (auto [Index, Step] : llvm::zip_equal(Row, Steps))
      Start = Start + Index * Step;
  }
  // All that differs between the registers of a loop is added last.
  LinearIndex First = *Starts.front();
  for (std::optional<LinearIndex> &Start : Starts)
    Start = *Start - First;
  NestBuilder &B = Code.getBuilder();
  int64_t LaneStep = Part.LaneDim ? Steps[*Part.LaneDim] : 0;
  Value &Within = B.getRamp(Starts, LaneStep);
  if (!Within) {
    Value Rows = Code.spread(Starts);
    Within = B.addMultiple(Rows, B.getLaneNumbers(), LaneStep);
  }
  return B.createOrFold<arith::AddIOp>(Within, B.splat(Code.getIndex(First)));
}

static Value joinHalves(Body &Code, const Expr *Joined, const Window &Part) {
  RegisterBuilder &B = Code.getBuilder();
  Window Top = Part.takeRows(0, RegisterHeight / 2);
  Value Words = B.callForWords(
      "combine.lo", {B.toWords(Code.get(Joined->getOperand(0), Top)),
                     B.toWords(Code.get(Joined->getOperand(1), Top))});
  return B.fromWords(Words, Joined->getElementType());
}

static Window findSource(Body &Code, const Expr *Moved, const Window &Part) {
  return Moved->getMap().apply(Part, Code.getIndices());
}

/// The strips of a packed register share its load, and any move of its lanes.
static Value loadStrip(Body &Code, const Expr *Read, const Window &Part) {
  const View &Source = Read->getView();
  const TiledLayout &Stored = Source.Storage->getLayout();
  int64_t Height = RegisterHeight * Stored.getPacking();
  if (Stored.getPacking() == 1 || Part.getHeight() != RegisterHeight ||
      !Code.getBuilder().canPack(Source.ElementType))
    return Code.load(Source, Part);
  for (auto [Dim, Axis] : llvm::enumerate(Source.getAxes())) {
    LinearIndex Row = Part.Rows.front()[Dim];
    int64_t Skipped = llvm::mod(Row.getConstant(), Height);
    if (!Axis || Axis->Dim + 2 != Stored.getRank() ||
        Read->getShape()[Dim] % Height != 0 || Skipped % RegisterHeight != 0 ||
        Axis->Offset.getKnownMultiple() % Height != 0 ||
        (Row - Skipped).getKnownMultiple() % Height != 0)
      continue;
    Window Whole = Part;
    Whole.Rows.assign(Height, Part.Rows.front());
    for (auto [Number, At] : llvm::enumerate(Whole.Rows))
      At[Dim] = Row + (int64_t(Number) - Skipped);
    if (Whole.takeRows(Skipped, RegisterHeight).Rows == Part.Rows &&
        Code.isPackedAlike(Source, Whole))
      return Code.getBuilder().unpack(Code.getPacked(Read, Whole),
                                      Source.ElementType,
                                      Skipped / RegisterHeight);
  }
  return Code.load(Source, Part);
}

Value nest::emitStrip(Body &Code, const Expr *Vector, const Window &Part) {
  return TypeSwitch<Operation *, Value>(Vector->getOperation())
      .Case([&](ViewOp) { return loadStrip(Code, Vector, Part); })
      .Case([&](RemapOp) {
        return Code.get(Vector->getOperand(), findSource(Code, Vector, Part));
      })
      .Case([&](ApplyOp) { return applyToStrips(Code, Vector, Part); })
      .Case([&](IotaOp Iota) { return emitIota(Code, Iota.getSteps(), Part); })
      .Case(
          [&](RandomOp) { return Code.getBuilder().callForWords("prng", {}); })
      .Case([&](FoldOp) { return emitFold(Code, Vector, Part); })
      .Case([&](GatherOp) { return emitGather(Code, Vector, Part); })
      .Case([&](ShuffleOp) {
        return emitShuffle(Code, Vector, Part, /*IsPacked=*/false);
      })
      .Case([&](JoinOp) {
        return emitJoin(Code, Vector, Part, std::bind_front(&Body::get, &Code),
                        /*IsPacked=*/false);
      })
      .Case([&](SkewOp) { return emitSkew(Code, Vector, Part); })
      .Case([&](JoinHalvesOp) { return joinHalves(Code, Vector, Part); })
      .Default([](Operation *) -> Value {
        llvm::reportFatalInternalError("a driver did not define a window");
      });
}

Value nest::emitPacked(Body &Code, const Expr *Vector, const Window &Part,
                       unsigned Bits) {
  bool IsMask = Vector->getBits() == 1;
  return TypeSwitch<Operation *, Value>(Vector->getOperation())
      .Case([&](ViewOp) {
        return !IsMask && Code.isPackedAlike(Vector->getView(), Part)
                   ? Code.loadPacked(Vector->getView(), Part)
                   : nullptr;
      })
      .Case([&](RemapOp) {
        Window From = findSource(Code, Vector, Part);
        return IsMask ? Code.getCondition(Vector->getOperand(), From, Bits)
                      : Code.getPacked(Vector->getOperand(), From);
      })
      .Case([&](ApplyOp) { return applyPacked(Code, Vector, Part, Bits); })
      .Case([&](GatherOp Gather) {
        return Gather.isPacked() ? emitPackedGather(Code, Vector, Part)
                                 : nullptr;
      })
      .Case([&](ShuffleOp) {
        return IsMask ? nullptr
                      : emitShuffle(Code, Vector, Part, /*IsPacked=*/true);
      })
      .Case([&](JoinOp) {
        return IsMask ? nullptr
                      : emitJoin(Code, Vector, Part,
                                 std::bind_front(&Body::getPacked, &Code),
                                 /*IsPacked=*/true);
      })
      .Default(Value());
}
