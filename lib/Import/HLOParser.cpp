//===- HLOParser.cpp - The syntax of an HLO module ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HLOParser.h"
#include "mlir/IR/Builders.h"
#include "tile/Dialect/StableHLO/Bounds.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Error.h"

using namespace mlir;
using tile::stablehlo::Extent;

namespace tile::hlo {

static Type getElementType(StringRef Name, Builder B) {
  unsigned Bits;
  if ((Name.starts_with("s") || Name.starts_with("u")) &&
      !Name.drop_front().getAsInteger(10, Bits) && llvm::has_single_bit(Bits) &&
      Bits > 1 && Bits <= 64)
    return Name[0] == 's' ? B.getIntegerType(Bits)
                          : B.getIntegerType(Bits, false);
  return llvm::StringSwitch<Type>(Name)
      .Case("pred", B.getI1Type())
      .Case("bf16", B.getBF16Type())
      .Case("f16", B.getF16Type())
      .Case("f32", B.getF32Type())
      .Case("f64", B.getF64Type())
      .Case("c64", ComplexType::get(B.getF32Type()))
      .Case("c128", ComplexType::get(B.getF64Type()))
      .Case("f4e2m1fn", B.getType<Float4E2M1FNType>())
      .Case("f8e3m4", B.getType<Float8E3M4Type>())
      .Case("f8e4m3", B.getType<Float8E4M3Type>())
      .Case("f8e4m3fn", B.getType<Float8E4M3FNType>())
      .Case("f8e4m3fnuz", B.getType<Float8E4M3FNUZType>())
      .Case("f8e4m3b11fnuz", B.getType<Float8E4M3B11FNUZType>())
      .Case("f8e5m2", B.getType<Float8E5M2Type>())
      .Case("f8e5m2fnuz", B.getType<Float8E5M2FNUZType>())
      .Case("f8e8m0fnu", B.getType<Float8E8M0FNUType>())
      .Default(Type());
}

static Extent parseExtent(Cursor &Text) {
  if (Text.consume("?"))
    return Extent::unbounded();
  bool Bounded = Text.consume("<=");
  if (Text.peek().starts_with("-"))
    Text.fail("a size cannot be negative");
  int64_t Size = Text.readInteger();
  return Bounded ? Extent::bounded(Size) : Extent(Size);
}

/// Reads `{1,0:T(8,128)}`, but not the brace that opens a computation.
static Layout parseLayout(Cursor &Text) {
  Cursor Ahead = Text;
  if (!Ahead.consume("{") || Ahead.peek().find_first_of("0123456789:}") != 0)
    return {};
  Text.readValue();
  Layout Result;
  while (!Ahead.atEnd() && llvm::isDigit(Ahead.peek().front())) {
    Result.Order.push_back(Ahead.readInteger());
    Ahead.consume(",");
  }
  // What follows the tiles says which memory it is, and moves no element.
  if (Ahead.consume(":") && Ahead.consume("T"))
    while (Ahead.peek().starts_with("(")) {
      auto &Tile = Result.Tiles.emplace_back();
      Ahead.readList("(", ")", [&] {
        Tile.push_back(Ahead.consume("*") ? -1 : Ahead.readInteger());
      });
    }
  return Result;
}

static Type parseShape(Cursor &Text, Layout *InMemory = nullptr,
                       unsigned Depth = 0) {
  MLIRContext *Context = Text.File.Context;
  if (Depth > limits::Nesting)
    Text.fail("tuples are nested more than " + Twine(limits::Nesting) +
              " deep");
  if (Text.peek().starts_with("(")) {
    SmallVector<Type> Members;
    Text.readList("(", ")", [&] {
      Members.push_back(parseShape(Text, nullptr, Depth + 1));
    });
    return Text.File.Failed ? Type() : TupleType::get(Context, Members);
  }
  StringRef Name = Text.readName();
  Type Element = getElementType(Name, Builder(Context));
  if (!Element)
    Text.File.fail(Name, "expected a shape, but '" + Name +
                             "' is not a supported element type");
  stablehlo::Extents Shape;
  Text.readList("[", "]", [&] { Shape.push_back(parseExtent(Text)); });
  if (Shape.size() > limits::TensorRank)
    Text.File.fail(Name,
                   "this shape's rank exceeds " + Twine(limits::TensorRank));
  Layout Given = parseLayout(Text);
  if (InMemory)
    *InMemory = std::move(Given);
  return Text.File.Failed ? Type() : stablehlo::getTensorType(Shape, Element);
}

static Attributes parseAttributes(Cursor &Text) {
  Attributes Attrs;
  while (Text.consume(",")) {
    StringRef Name = Text.readName();
    Text.expect("=");
    if (!Attrs.insert({Name, Text.readValue()}).second)
      Text.File.fail(Name, "the attribute '" + Name + "' is given twice");
  }
  return Attrs;
}

/// An operand may be preceded by its shape.
static StringRef parseOperand(Cursor &Text) {
  Cursor Ahead = Text;
  if (!Ahead.peek().starts_with("("))
    Ahead.readName();
  if (Ahead.consume("(") || Ahead.consume("["))
    parseShape(Text);
  return Text.readName();
}

static Instruction parseInstruction(Cursor &Text) {
  Instruction Result;
  Result.Name = Text.readName();
  Text.expect("=");
  Result.Shape = parseShape(Text, &Result.InMemory);
  Result.Opcode = Text.readName();
  if (Result.Opcode == "constant" || Result.Opcode == "parameter")
    Result.Literal = Text.readValue();
  else
    Text.readList("(", ")",
                  [&] { Result.Operands.push_back(parseOperand(Text)); });
  Result.Attrs = parseAttributes(Text);
  return Result;
}

static Computation parseComputation(Cursor &Text) {
  Computation Result;
  Result.Name = Text.readName();
  // The instructions say all that a signature does.
  if (Text.peek().starts_with("(")) {
    Text.readList("(", ")", [&] {
      Text.readName();
      Text.expect(":");
      parseShape(Text);
    });
    Text.expect("->");
    parseShape(Text);
  }
  Text.expect("{");
  std::optional<size_t> Root;
  do {
    StringRef Start = Text.peek();
    if (Text.consumeWord("ROOT") &&
        std::exchange(Root, Result.Instructions.size()))
      Text.File.fail(Start, "a computation has only one ROOT");
    Result.Instructions.push_back(parseInstruction(Text));
  } while (!Text.atEnd() && !Text.peek().starts_with("}"));
  Text.expect("}");
  parseAttributes(Text);
  Result.Root = Root.value_or(Result.Instructions.size() - 1);
  return Result;
}

Attributes parseFields(Cursor Text) {
  Attributes Fields;
  for (Text.consume("{"); !Text.atEnd() && !Text.consume("}");) {
    StringRef Name = Text.readName();
    Text.expect("=");
    Fields[Name] = Text.readValue();
    Text.consume(",");
  }
  return Fields;
}

/// XLA's dumps start with numbered tables of source positions.
static Attributes parseTable(Cursor &Text, StringRef Name) {
  Attributes Rows;
  if (Text.consumeWord(Name)) {
    while (!Text.atEnd() && llvm::isDigit(Text.peek().front())) {
      StringRef Number = Text.readName();
      Rows[Number] = Text.readValue();
    }
  }
  return Rows;
}

Module parseModule(Source &File) {
  Cursor Text(
      File,
      File.Manager.getMemoryBuffer(File.Manager.getMainFileID())->getBuffer());
  Text.consume("\xEF\xBB\xBF");
  Module Result;
  if (Text.consumeWord("HloModule")) {
    Text.readName();
    Result.Attrs = parseAttributes(Text);
  }
  Result.FileNames = parseTable(Text, "FileNames");
  parseTable(Text, "FunctionNames");
  Result.FileLocations = parseTable(Text, "FileLocations");
  Result.StackFrames = parseTable(Text, "StackFrames");
  if (Text.atEnd())
    Text.fail("expected a computation");
  std::optional<size_t> Entry;
  while (!Text.atEnd()) {
    StringRef Start = Text.peek();
    if (Text.consumeWord("ENTRY") &&
        std::exchange(Entry, Result.Computations.size()))
      File.fail(Start, "a module has only one ENTRY");
    Result.Computations.push_back(parseComputation(Text));
  }
  Result.Entry = Entry.value_or(Result.Computations.size() - 1);
  return Result;
}

static std::optional<APInt> convertElement(StringRef Word, Type Element) {
  unsigned Bits = Element.getIntOrFloatBitWidth();
  if (auto Float = dyn_cast<FloatType>(Element)) {
    APFloat Number(Float.getFloatSemantics());
    if (llvm::errorToBool(
            Number.convertFromString(Word, APFloat::rmNearestTiesToEven)
                .takeError()))
      return std::nullopt;
    return Number.bitcastToAPInt();
  }
  if (Bits == 1 && (Word == "true" || Word == "false"))
    return APInt(1, Word == "true");
  int64_t Signed;
  uint64_t Unsigned;
  if (Element.isUnsignedInteger() || Bits == 1) {
    if (!Word.getAsInteger(10, Unsigned) && llvm::isUIntN(Bits, Unsigned))
      return APInt(Bits, Unsigned);
  } else if (!Word.getAsInteger(10, Signed) && llvm::isIntN(Bits, Signed)) {
    return APInt(Bits, Signed, /*isSigned=*/true);
  }
  return std::nullopt;
}

static void parseElements(Cursor &Text, ArrayRef<int64_t> Shape, Type Element,
                          SmallVectorImpl<APInt> &Elements) {
  StringRef Start = Text.peek();
  if (Start.starts_with("...") || Start.starts_with("{...}"))
    return Text.fail("this constant's elements were left out of the dump");
  if (Shape.empty()) {
    StringRef Word = Text.readValue();
    if (std::optional<APInt> Bits = convertElement(Word, Element))
      return Elements.push_back(*Bits);
    return Text.File.fail(Start, "'" + Word + "' is not a value of this type");
  }
  int64_t Count = 0;
  Text.readList("{", "}", [&] {
    parseElements(Text, Shape.drop_front(), Element, Elements);
    ++Count;
  });
  if (Count != Shape.front())
    Text.File.fail(Start, "expected " + Twine(Shape.front()) +
                              " elements in this list, but it has " +
                              Twine(Count));
}

DenseElementsAttr parseLiteral(Cursor &Text, RankedTensorType Shape) {
  Type Element = Shape.getElementType();
  SmallVector<APInt> Elements;
  if (!Element.isIntOrFloat())
    Text.fail(
        "a complex constant is not supported: Tile has no complex numbers");
  else if (!Shape.hasStaticShape())
    Text.fail("a constant needs a static shape");
  else
    parseElements(Text, Shape.getShape(), Element, Elements);
  if (Text.File.Failed)
    return {};
  Type Bits =
      IntegerType::get(Shape.getContext(), Element.getIntOrFloatBitWidth());
  return DenseElementsAttr::get(Shape.clone(Bits), Elements).bitcast(Element);
}

} // namespace tile::hlo
