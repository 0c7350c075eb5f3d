//===- LowerWatches.cpp - From watches to the target's operations ---------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The arithmetic behind a watch moves into the text of its rule, so that the
// machine computes nothing for it. What arithmetic cannot give, such as a
// loaded scalar or a loop's index, is copied to one of the simulator's cells.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/PatternMatch.h"
#include "tile/Conversion/ProgramToLLVM/Passes.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Dialect/TPU/Utils/Target.h"
#include "tile/Target/Buffers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_LOWERWATCHESPASS
#include "tile/Conversion/ProgramToLLVM/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;

/// A term is a tree, which may double in size at each operation.
static constexpr size_t MaxTermLength = 160;
static constexpr unsigned MaxTermDepth = 24;

namespace {
/// A rule's text for a value.
struct Formula {
  std::string Text;
  /// The values for which the text has a '%'.
  SmallVector<Value, 2> Leaves;
};

class WatchLowering {
public:
  explicit WatchLowering(ModuleOp Module) : Symbols(Module) {}

  LogicalResult lower(tpu::WatchOp Watch);

private:
  Formula describe(Value Scalar, unsigned Depth);
  std::optional<Formula> absorb(Operation *Op, unsigned Depth);
  std::optional<StringRef> getAddress(Value Pointer);
  std::string getCell(Value Scalar);

  SymbolTable Symbols;
  DenseMap<Value, Formula> Formulas;
  DenseMap<Value, unsigned> Cells;
};
} // namespace

static bool isWord(Type Ty) { return Ty.isIndex() || Ty.isInteger(32); }

/// The text of \p Op with a digit for each operand; empty if there is none.
static StringRef getPattern(Operation *Op) {
  if (!llvm::all_of(Op->getOperandTypes(),
                    [](Type Ty) { return isWord(Ty) || Ty.isInteger(1); }))
    return "";
  StringRef Bitwise =
      TypeSwitch<Operation *, StringRef>(Op)
          .Case([](arith::AndIOp) { return "(and 0 1)"; })
          .Case([](arith::OrIOp) { return "(or 0 1)"; })
          .Case([](arith::XOrIOp) { return "(xor 0 1)"; })
          .Case([](arith::SelectOp) { return "(select 0 1 2)"; })
          .Case([](arith::ExtUIOp) { return "0"; })
          .Default(StringRef());
  // Rules hold a true i1 as 1, so it cannot take part in signed arithmetic.
  if (!Bitwise.empty() || !llvm::all_of(Op->getOperandTypes(), isWord))
    return Bitwise;
  return TypeSwitch<Operation *, StringRef>(Op)
      .Case<arith::IndexCastOp, tpu::AssumeMultipleOp, tpu::AssumeRangeOp>(
          [](auto Cast) { return isWord(Cast.getType()) ? "0" : ""; })
      .Case([](arith::AddIOp) { return "(add 0 1)"; })
      .Case([](arith::SubIOp) { return "(sub 0 1)"; })
      .Case([](arith::MulIOp) { return "(mul 0 1)"; })
      .Case([](arith::DivSIOp) { return "(div 0 1)"; })
      .Case([](arith::RemSIOp) { return "(rem 0 1)"; })
      .Case([](arith::ShRSIOp) { return "(sar 0 1)"; })
      .Case([](arith::MinSIOp) { return "(min 0 1)"; })
      .Case([](arith::MaxSIOp) { return "(max 0 1)"; })
      .Case([](arith::CmpIOp Compare) {
        // In the order of the predicates, but for the unsigned ones.
        static constexpr StringRef Patterns[] = {"(eq 0 1)", "(ne 0 1)",
                                                 "(lt 0 1)", "(le 0 1)",
                                                 "(lt 1 0)", "(le 1 0)"};
        auto Index = static_cast<size_t>(Compare.getPredicate());
        return Index < std::size(Patterns) ? Patterns[Index] : "";
      })
      .Default(StringRef());
}

std::optional<Formula> WatchLowering::absorb(Operation *Op, unsigned Depth) {
  StringRef Pattern = Op && Depth < MaxTermDepth ? getPattern(Op) : "";
  Formula Result;
  for (char Letter : Pattern) {
    if (!llvm::isDigit(Letter)) {
      Result.Text += Letter;
      continue;
    }
    Formula Operand = describe(Op->getOperand(Letter - '0'), Depth + 1);
    Result.Text += Operand.Text;
    Result.Leaves.append(Operand.Leaves);
  }
  if (Pattern.empty() || Result.Text.size() > MaxTermLength)
    return std::nullopt;
  return Result;
}

Formula WatchLowering::describe(Value Scalar, unsigned Depth) {
  if (std::optional<int64_t> Constant = getConstantIntValue(Scalar))
    return {std::to_string(Scalar.getType().isInteger(1) ? *Constant & 1
                                                         : int32_t(*Constant)),
            {}};
  if (auto Known = Formulas.find(Scalar); Known != Formulas.end())
    return Known->second;
  Formula Result =
      absorb(Scalar.getDefiningOp(), Depth).value_or(Formula{"%", {Scalar}});
  return Formulas[Scalar] = Result;
}

std::optional<StringRef> WatchLowering::getAddress(Value Pointer) {
  auto Address = Pointer.getDefiningOp<LLVM::AddressOfOp>();
  auto Global = Address
                    ? Symbols.lookup<LLVM::GlobalOp>(Address.getGlobalName())
                    : nullptr;
  if (!Global || !Global.getTargetSpecificAttrs())
    return std::nullopt;
  for (Attribute Entry : Global.getTargetSpecificAttrsAttr().getValue())
    if (auto Pair = dyn_cast<ArrayAttr>(Entry);
        Pair && cast<StringAttr>(Pair[0]) == buffer_attr::Address)
      return cast<StringAttr>(Pair[1]).getValue();
  return std::nullopt;
}

/// The value is kept where it is defined, so that it needs its register for no
/// longer than it did.
std::string WatchLowering::getCell(Value Scalar) {
  auto [Cell, IsNew] = Cells.try_emplace(Scalar, Cells.size());
  if (IsNew) {
    ImplicitLocOpBuilder B(Scalar.getLoc(), Scalar.getContext());
    B.setInsertionPointAfterValue(Scalar);
    if (Scalar.getType().isIndex())
      Scalar = arith::IndexCastOp::create(B, B.getI32Type(), Scalar);
    else if (Scalar.getType().isInteger(1))
      Scalar = arith::ExtUIOp::create(B, B.getI32Type(), Scalar);
    createTileCall(B, B.getLoc(), "watch.set", nullptr,
                   {arith::ConstantIntOp::create(B, Cell->second, 32), Scalar});
  }
  return "$" + std::to_string(Cell->second);
}

/// Replaces each '%' in \p Text.
static std::string substitute(StringRef Text, ArrayRef<std::string> Terms) {
  std::string Result;
  for (const std::string &Term : Terms) {
    auto [Before, After] = Text.split('%');
    Result += Before.str() + Term;
    Text = After;
  }
  return Result + Text.str();
}

LogicalResult WatchLowering::lower(tpu::WatchOp Watch) {
  SmallVector<std::string> Terms;
  for (Value Given : Watch.getValues()) {
    if (!isa<LLVM::LLVMPointerType>(Given.getType())) {
      Formula Term = describe(Given, 0);
      Terms.push_back(substitute(
          Term.Text, llvm::map_to_vector(Term.Leaves, [&](Value Leaf) {
            return getCell(Leaf);
          })));
    } else if (std::optional<StringRef> Address = getAddress(Given)) {
      Terms.push_back(Address->str());
    } else {
      return Watch.emitOpError("needs the address of a whole buffer");
    }
  }
  std::string Rule = substitute(Watch.getRule(), Terms);
  if (!Watch.getMessage().empty())
    Rule += "; " + Watch.getMessage().str();

  OpBuilder B(Watch);
  Value Text = createMessage(B, Watch.getLoc(), Rule);
  if (Value Result = Watch.getResult())
    Result.replaceAllUsesWith(
        createTileCall(B, Watch.getLoc(), "watch.get", Result.getType(), Text));
  else
    createTileCall(B, Watch.getLoc(), "watch", nullptr, Text);
  return success();
}

namespace {
struct LowerWatches : tile::impl::LowerWatchesPassBase<LowerWatches> {
  void runOnOperation() override {
    SmallVector<tpu::WatchOp> Watches;
    getOperation().walk([&](tpu::WatchOp Watch) { Watches.push_back(Watch); });
    WatchLowering Lowering(getOperation());
    for (tpu::WatchOp Watch : Watches)
      if (failed(Lowering.lower(Watch)))
        return signalPassFailure();
    for (tpu::WatchOp Watch : Watches)
      Watch.erase();
    getOperation().walk<WalkOrder::PostOrder, ReverseIterator>(
        [](Operation *Op) {
          if (Op->getNumRegions() == 0 && isOpTriviallyDead(Op))
            Op->erase();
        });
  }
};
} // namespace
