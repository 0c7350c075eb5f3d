//===- HLO.cpp - Reads HLO text as StableHLO ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each computation becomes a function, and each region a call of one.
//
//===----------------------------------------------------------------------===//

#include "HLOAttributes.h"
#include "HLOBitcast.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Verifier.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Import/Readers.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace tile;
using namespace tile::hlo;
using namespace tile::stablehlo;

namespace {

class Importer {
public:
  explicit Importer(Source &File) : File(File), B(File.Context) {}

  OwningOpRef<ModuleOp> run(const Module &Parsed);

private:
  struct Defined {
    Value Result;
    const Instruction *Definition;
  };

  void declare(const Computation &Parsed, bool IsEntry);
  void define(const Module &Dump, const Computation &Parsed);
  Value import(const Instruction &I);
  Value importConstant(Cursor &Text, Type Shape);
  Value importWith(const Instruction &I, ValueRange Operands,
                   AttributeReader &Attrs);
  Value importBitcast(const Instruction &I, ValueRange Operands);
  Value importAsynchronous(const Instruction &I, ValueRange Operands,
                           AttributeReader &Attrs);
  Value importCall(const Instruction &I, ValueRange Operands,
                   AttributeReader &Attrs);
  Value importSmallest(const Instruction &I, Value Operand,
                       AttributeReader &Attrs);
  Value importConditional(const Instruction &I, ValueRange Operands,
                          AttributeReader &Attrs);
  Value importOperation(const Instruction &I, ValueRange Operands,
                        AttributeReader &Attrs);

  func::FuncOp readCallee(Cursor &Text);
  /// Fills \p Body with a call. It takes the callee's parameters, unless
  /// \p Captured gives them. \p Unpack returns a tuple's members.
  void buildCall(Region &Body, func::FuncOp Callee, bool Unpack,
                 ValueRange Captured = {});
  Value coerce(Value Given, Type Wanted);
  SmallVector<Value> coerce(ValueRange Given, TypeRange Wanted);
  Type unifyPrecision(MutableArrayRef<Value> Operands, Type Result);
  Value getMember(Value Tuple, size_t Index) {
    return GetTupleElementOp::create(
        B, Loc, cast<TupleType>(Tuple.getType()).getType(Index), Tuple, Index);
  }
  Value makeTuple(ValueRange Members) {
    return TupleOp::create(B, Loc, B.getTupleType(Members.getTypes()), Members);
  }

  Source &File;
  OpBuilder B;
  Location Loc = B.getUnknownLoc();
  llvm::StringMap<func::FuncOp> Functions;
  llvm::StringMap<Defined> Values;
};

} // namespace

static uint64_t getParameterNumber(Source &File, const Instruction &I) {
  Cursor Text(File, I.Literal);
  Text.expect("(");
  int64_t Number = Text.readInteger();
  Text.expect(")");
  return Number;
}

void Importer::declare(const Computation &Parsed, bool IsEntry) {
  auto Parameters =
      llvm::make_filter_range(Parsed.Instructions, [](const Instruction &I) {
        return I.Opcode == "parameter";
      });
  SmallVector<Type> Types(llvm::range_size(Parameters));
  SmallVector<Location> Places(Types.size(), Loc);
  for (const Instruction &I : Parameters) {
    uint64_t Number = getParameterNumber(File, I);
    if (Number >= Types.size() || Types[Number])
      return File.fail(I.Literal,
                       "parameters must be numbered from 0, once each");
    Types[Number] = I.Shape;
    Places[Number] = File.locate(I.Name);
  }
  // No HLO name has a '$'.
  std::string Name = IsEntry                 ? "main"
                     : Parsed.Name == "main" ? "main$"
                                             : Parsed.Name.str();
  auto Function = func::FuncOp::create(
      B, File.locate(Parsed.Name), Name,
      B.getFunctionType(Types, Parsed.Instructions[Parsed.Root].Shape));
  if (!IsEntry)
    Function.setPrivate();
  Function.getBody().emplaceBlock().addArguments(Types, Places);
  if (!Functions.try_emplace(Parsed.Name, Function).second)
    File.fail(Parsed.Name,
              "the computation '" + Parsed.Name + "' is defined twice");
}

func::FuncOp Importer::readCallee(Cursor &Text) {
  StringRef Name = Text.readName();
  func::FuncOp Callee = Functions.lookup(Name);
  if (!Callee)
    File.fail(Name, "there is no computation '" + Name + "'");
  return Callee;
}

static FloatType getFloatElement(Type Array) {
  auto Tensor = dyn_cast<RankedTensorType>(Array);
  return Tensor ? dyn_cast<FloatType>(Tensor.getElementType()) : nullptr;
}

/// Optimised HLO lets floats change their precision wherever they are passed.
/// This converts those, and leaves any other difference to the verifier.
Value Importer::coerce(Value Given, Type Wanted) {
  auto From = dyn_cast<TupleType>(Given.getType());
  auto To = dyn_cast<TupleType>(Wanted);
  if (From && To && From != To && From.size() == To.size())
    return makeTuple(llvm::map_to_vector(llvm::seq(To.size()), [&](size_t I) {
      return coerce(getMember(Given, I), To.getType(I));
    }));
  FloatType Old = getFloatElement(Given.getType()),
            New = getFloatElement(Wanted);
  if (!Old || !New || Old == New)
    return Given;
  return ConvertOp::create(B, Loc, cast<ShapedType>(Given.getType()).clone(New),
                           Given);
}

SmallVector<Value> Importer::coerce(ValueRange Given, TypeRange Wanted) {
  SmallVector<Value> Results = Given;
  for (auto [Result, Shape] : llvm::zip(Results, Wanted))
    Result = coerce(Result, Shape);
  return Results;
}

/// Widens all floats to the widest among \p Operands and \p Result, and returns
/// what the result then is.
Type Importer::unifyPrecision(MutableArrayRef<Value> Operands, Type Result) {
  FloatType Widest = getFloatElement(Result);
  for (Value Operand : Operands)
    if (FloatType Next = getFloatElement(Operand.getType());
        Next && Next != Widest)
      Widest = !Widest || Next.getWidth() > Widest.getWidth() ? Next
               : Next.getWidth() == Widest.getWidth()         ? B.getF32Type()
                                                              : Widest;
  if (!Widest)
    return Result;
  for (Value &Operand : Operands)
    Operand = coerce(Operand, RankedTensorType::get({}, Widest));
  return getFloatElement(Result) ? cast<ShapedType>(Result).clone(Widest)
                                 : Result;
}

void Importer::buildCall(Region &Body, func::FuncOp Callee, bool Unpack,
                         ValueRange Captured) {
  if (!Callee)
    return;
  OpBuilder::InsertionGuard Guard(B);
  Block *Entry = B.createBlock(&Body);
  if (Captured.empty()) {
    Entry->addArguments(Callee.getArgumentTypes(),
                        SmallVector<Location>(Callee.getNumArguments(), Loc));
    Captured = Entry->getArguments();
  }
  Value Result =
      func::CallOp::create(B, Loc, Callee,
                           coerce(Captured, Callee.getArgumentTypes()))
          .getResult(0);
  SmallVector<Value> Returned;
  if (auto Tuple = dyn_cast<TupleType>(Result.getType()); Tuple && Unpack)
    for (size_t Index : llvm::seq(Tuple.size()))
      Returned.push_back(getMember(Result, Index));
  else
    Returned.push_back(Result);
  ReturnOp::create(B, Loc, Returned);
}

Value Importer::importConstant(Cursor &Text, Type Shape) {
  auto Tuple = dyn_cast<TupleType>(Shape);
  if (!Tuple) {
    DenseElementsAttr Elements =
        parseLiteral(Text, cast<RankedTensorType>(Shape));
    return Elements ? ConstantOp::create(B, Loc, Shape, Elements) : Value();
  }
  SmallVector<Value> Members;
  Text.expect("(");
  for (Type Member : Tuple) {
    if (!Members.empty())
      Text.expect(",");
    Members.push_back(importConstant(Text, Member));
  }
  Text.expect(")");
  return File.Failed ? Value() : makeTuple(Members);
}

/// Most opcodes are an operation's name with dashes.
static std::optional<RegisteredOperationName>
findOperation(StringRef Opcode, MLIRContext *Context) {
  std::string Name = llvm::StringSwitch<StringRef>(Opcode)
                         .Case("broadcast", "broadcast_in_dim")
                         .Case("dot", "dot_general")
                         .Case("opt-barrier", "optimization_barrier")
                         .Case("topk", "top_k")
                         .Default(Opcode)
                         .str();
  llvm::replace(Name, '-', '_');
  for (const char *Dialect : {"stablehlo.", "chlo."})
    if (auto Known = RegisteredOperationName::lookup(Dialect + Name, Context))
      if (!Known->hasTrait<OpTrait::IsTerminator>() &&
          !Known->hasTrait<SizedByOperands>())
        return Known;
  return std::nullopt;
}

Value Importer::importBitcast(const Instruction &I, ValueRange Operands) {
  if (I.Opcode == "bitcast" ? Operands.size() != 1 : Operands.empty()) {
    File.fail(I.Name, "this bitcast has the wrong number of operands");
    return {};
  }
  SmallVector<LaidOut> Parts;
  for (auto [Name, Operand] : llvm::zip(I.Operands, Operands))
    Parts.push_back({Operand, Values[Name].Definition->InMemory});
  llvm::Expected<Value> Result =
      buildBitcast(B, Loc, Parts, I.Shape, I.InMemory);
  if (!Result)
    File.fail(I.Opcode, toString(Result.takeError()));
  return File.Failed ? Value() : *Result;
}

/// The work is done when it starts, and the handle is a tuple that holds its
/// result: after the operands, or for a copy, before.
Value Importer::importAsynchronous(const Instruction &I, ValueRange Operands,
                                   AttributeReader &Attrs) {
  auto [Wrapped, Step] = I.Opcode.rsplit('-');
  size_t Position = Wrapped != "copy";
  Type Handle =
      Step == "start" || Operands.empty() ? I.Shape : Operands[0].getType();
  auto Tuple = dyn_cast<TupleType>(Handle);
  if (Wrapped != "async" && Wrapped != "copy" &&
      !findOperation(Wrapped, File.Context) &&
      !llvm::is_contained<StringRef>({"call", "fusion"}, Wrapped)) {
    File.fail(I.Opcode, explainUnsupportedOperation(Wrapped));
    return {};
  }
  if (!Tuple || Tuple.size() < 2 || (Step != "start" && Operands.size() != 1)) {
    File.fail(I.Opcode,
              "'" + I.Opcode + "' needs one handle, which is a tuple");
    return {};
  }
  if (Step != "start") {
    Attrs.get("calls", "none");
    return Step == "update" ? Operands[0] : getMember(Operands[0], Position);
  }

  Instruction Work = I;
  Work.Opcode = Wrapped;
  Work.Shape = Tuple.getType(Position);
  AttributeReader Inner(File, Work);
  Value Result = importWith(Work, Operands, Inner);
  Inner.finish();
  Attrs.skipAll();
  if (File.Failed)
    return {};
  SmallVector<Value> Members = {Position ? makeTuple(Operands) : Result,
                                Position ? Result : Operands[0]};
  // The rest is the runtime's own.
  for (Type Context : Tuple.getTypes().drop_front(2)) {
    auto Array = dyn_cast<RankedTensorType>(Context);
    if (Array && Array.hasStaticShape() && Array.getElementType().isInteger())
      Members.push_back(ConstantOp::create(
          B, Loc, Array, cast<ElementsAttr>(B.getZeroAttr(Array))));
  }
  return makeTuple(Members);
}

Value Importer::importConditional(const Instruction &I, ValueRange Operands,
                                  AttributeReader &Attrs) {
  SmallVector<func::FuncOp> Branches;
  if (Attrs.has("branch_computations")) {
    Cursor Text = Attrs.get("branch_computations");
    Text.readList("{", "}", [&] { Branches.push_back(readCallee(Text)); });
  } else {
    for (StringRef Name : {"true_computation", "false_computation"}) {
      Cursor Text = Attrs.get(Name);
      Branches.push_back(readCallee(Text));
    }
  }
  if (Operands.size() != Branches.size() + 1) {
    File.fail(I.Opcode, "expected a selector, and an operand for each branch");
    return {};
  }
  bool ByBool =
      Operands[0].getType() == RankedTensorType::get({}, B.getI1Type());
  OperationState State(
      Loc, ByBool ? IfOp::getOperationName() : CaseOp::getOperationName(),
      Operands[0], I.Shape);
  for (auto [Branch, Operand] : llvm::zip(Branches, Operands.drop_front()))
    buildCall(*State.addRegion(), Branch, /*Unpack=*/false, Operand);
  return B.create(State)->getResult(0);
}

/// The attributes that name the computations of \p Opcode, in region order.
static SmallVector<StringRef, 2> getRegionAttributes(StringRef Opcode) {
  if (Opcode == "while")
    return {"condition", "body"};
  if (Opcode == "select-and-scatter")
    return {"select", "scatter"};
  if (llvm::is_contained<StringRef>(
          {"map", "reduce", "reduce-window", "scatter", "sort"}, Opcode))
    return {"to_apply"};
  return {};
}

/// Whether all the floats of \p Name must have one type.
static bool hasOnePrecision(RegisteredOperationName Name) {
  return !llvm::is_contained<StringRef>(
      {"bitcast_convert", "convert", "convolution", "custom_call",
       "dot_general", "get_tuple_element", "map", "optimization_barrier",
       "ragged_dot", "sort", "top_k", "tuple", "while"},
      Name.stripDialect());
}

Value Importer::importOperation(const Instruction &I, ValueRange Given,
                                AttributeReader &Attrs) {
  std::optional<RegisteredOperationName> Name =
      findOperation(I.Opcode, File.Context);
  if (!Name || Name->hasTrait<Collective>()) {
    File.fail(
        I.Opcode,
        Name
            ? "'" + I.Opcode.str() +
                  "' is not supported: collectives are read only from StableHLO"
            : explainUnsupportedOperation(I.Opcode));
    return {};
  }
  SmallVector<func::FuncOp> Callees;
  for (StringRef Attribute : getRegionAttributes(I.Opcode)) {
    Cursor Text = Attrs.get(Attribute);
    Callees.push_back(readCallee(Text));
  }
  OperationState State(Loc, *Name, Given, {}, Attrs.convert(Given));
  if (File.Failed)
    return {};
  // Where StableHLO has several results, HLO has a tuple.
  auto Tuple = dyn_cast<TupleType>(I.Shape);
  bool Packs =
      Tuple &&
      !llvm::is_contained<StringRef>(
          {"get-tuple-element", "opt-barrier", "tuple", "while"}, I.Opcode);
  State.addTypes(Packs ? Tuple.getTypes() : ArrayRef(I.Shape));

  size_t Count = State.types.size();
  if (I.Opcode == "tuple" || I.Opcode == "while") {
    State.operands =
        coerce(Given, Tuple && I.Opcode == "tuple" ? Tuple.getTypes()
                                                   : ArrayRef(I.Shape));
  } else if (I.Opcode.starts_with("reduce") && !Callees.empty()) {
    // The combiner sets the precision of its inputs and of its results.
    ArrayRef<Type> Parameters = Callees[0].getArgumentTypes();
    if (Parameters.size() == 2 * Count) {
      State.operands = coerce(Given, Parameters);
      for (auto [Result, Parameter] : llvm::zip(State.types, Parameters))
        if (FloatType Element = getFloatElement(Parameter);
            Element && getFloatElement(Result))
          Result = cast<ShapedType>(Result).clone(Element);
    }
  } else if (Count == 1 && Callees.empty() && hasOnePrecision(*Name)) {
    State.types[0] = unifyPrecision(State.operands, I.Shape);
  }
  for (func::FuncOp Callee : Callees)
    buildCall(*State.addRegion(), Callee, Packs);
  Operation *Op = B.create(State);
  return Packs ? makeTuple(Op->getResults()) : Op->getResult(0);
}

Value Importer::importCall(const Instruction &I, ValueRange Operands,
                           AttributeReader &Attrs) {
  // Tile chooses for itself which buffers to reuse.
  Attrs.get("output_to_operand_aliasing", "{}");
  Cursor Text = Attrs.get(I.Opcode == "call" ? "to_apply" : "calls");
  func::FuncOp Callee = readCallee(Text);
  if (!Callee)
    return {};
  return func::CallOp::create(B, Loc, Callee,
                              coerce(Operands, Callee.getArgumentTypes()))
      .getResult(0);
}

/// Negation reverses the total order of floats, and `not` that of integers.
Value Importer::importSmallest(const Instruction &I, Value Operand,
                               AttributeReader &Attrs) {
  auto Reverse = [&](Value X) -> Value {
    if (getFloatElement(X.getType()))
      return NegOp::create(B, Loc, X.getType(), X, nullptr);
    return NotOp::create(B, Loc, X.getType(), X, nullptr);
  };
  Value Pair = importOperation(I, Reverse(Operand), Attrs);
  auto Tuple = dyn_cast<TupleType>(I.Shape);
  if (!Pair || !Tuple || Tuple.size() != 2)
    return Pair;
  Value Smallest = Reverse(getMember(Pair, 0));
  return makeTuple({Smallest, getMember(Pair, 1)});
}

Value Importer::importWith(const Instruction &I, ValueRange Operands,
                           AttributeReader &Attrs) {
  StringRef Opcode = I.Opcode;
  if (Opcode == "parameter")
    return B.getBlock()->getArgument(getParameterNumber(File, I));
  if (Opcode == "constant") {
    Cursor Text(File, I.Literal);
    Text.expect("(");
    Value Result = importConstant(Text, I.Shape);
    Text.expect(")");
    return Result;
  }
  if (Opcode == "call" || Opcode == "fusion" || Opcode == "async")
    return importCall(I, Operands, Attrs);
  if (Opcode == "conditional")
    return importConditional(I, Operands, Attrs);
  if (Opcode.ends_with("-start") || Opcode.ends_with("-update") ||
      Opcode.ends_with("-done"))
    return importAsynchronous(I, Operands, Attrs);
  if (Opcode == "copy" && Operands.size() == 1)
    return Operands[0];
  if (Opcode == "bitcast" ||
      (Opcode == "custom-call" &&
       Attrs.get("custom_call_target").readString() == "ConcatBitcast"))
    return importBitcast(I, Operands);
  if (Opcode == "topk" && Operands.size() == 1 &&
      !Attrs.getFlag("largest", true))
    return importSmallest(I, Operands[0], Attrs);
  return importOperation(I, Operands, Attrs);
}

Value Importer::import(const Instruction &I) {
  SmallVector<Value> Operands;
  for (StringRef Name : I.Operands) {
    if (!Values.contains(Name)) {
      File.fail(Name, "no instruction before this one is named '" + Name + "'");
      return {};
    }
    Operands.push_back(Values[Name].Result);
  }
  AttributeReader Attrs(File, I);
  Value Result = importWith(I, Operands, Attrs);
  Attrs.finish();
  if (File.Failed)
    return {};
  Result = coerce(Result, I.Shape);
  if (Result.getType() != I.Shape)
    File.fail(I.Opcode,
              llvm::formatv("'{0}' gives {1}, which does not match its shape",
                            I.Opcode, Result.getType()));
  return Result;
}

/// The instruction's place, as called from the Python line in its metadata.
static Location locate(Source &File, const Module &Dump, const Instruction &I) {
  auto GetRow = [&](const Attributes &Table, StringRef Key) {
    return parseFields({File, Table.lookup(Key)});
  };
  Attributes Metadata = GetRow(I.Attrs, "metadata");
  Attributes Frame = GetRow(Dump.StackFrames, Metadata["stack_frame_id"]);
  Attributes Place = GetRow(Dump.FileLocations, Frame["file_location_id"]);
  bool InTables = !Place.empty();
  StringRef Path = InTables ? Dump.FileNames.lookup(Place["file_name_id"])
                            : Metadata["source_file"];
  Location Own = File.locate(I.Name);
  if (Path.empty())
    return Own;
  auto GetNumber = [&](StringRef Text) {
    return Text.empty() ? 0 : Cursor(File, Text).readInteger();
  };
  return CallSiteLoc::get(
      FileLineColLoc::get(
          File.Context, Cursor(File, Path).readString(),
          GetNumber(InTables ? Place["line"] : Metadata["source_line"]),
          GetNumber(Place["column"])),
      Own);
}

void Importer::define(const Module &Dump, const Computation &Parsed) {
  B.setInsertionPointToEnd(&Functions[Parsed.Name].front());
  Values.clear();
  for (const Instruction &I : Parsed.Instructions) {
    Loc = locate(File, Dump, I);
    Value Result = import(I);
    if (!Values.try_emplace(I.Name, Defined{Result, &I}).second)
      File.fail(I.Name, "the instruction '" + I.Name + "' is defined twice");
    if (File.Failed)
      return;
  }
  func::ReturnOp::create(B, Loc,
                         Values[Parsed.Instructions[Parsed.Root].Name].Result);
}

/// Reads `{ {0}: (1, {}, may-alias) }`, or `{ (1, {}) }`, and marks the whole
/// parameters that it names.
static void markDonors(Cursor Text, func::FuncOp Entry) {
  Text.readList("{", "}", [&] {
    if (Text.peek().starts_with("{")) {
      Text.readIntegers();
      Text.expect(":");
    }
    Text.expect("(");
    uint64_t Number = Text.readInteger();
    Text.expect(",");
    bool IsWhole = Text.readIntegers().empty();
    if (Text.consume(","))
      Text.readName();
    Text.expect(")");
    if (IsWhole && Number < Entry.getNumArguments())
      Entry.setArgAttr(Number, "jax.buffer_donor",
                       BoolAttr::get(Entry.getContext(), true));
  });
}

OwningOpRef<ModuleOp> Importer::run(const Module &Parsed) {
  OwningOpRef<ModuleOp> Result =
      ModuleOp::create(File.locate(Parsed.Computations[Parsed.Entry].Name));
  for (auto [From, To] : {std::pair("num_partitions", "mhlo.num_partitions"),
                          std::pair("replica_count", "mhlo.num_replicas")})
    if (Parsed.Attrs.contains(From))
      (*Result)->setAttr(
          To, B.getI64IntegerAttr(
                  Cursor(File, Parsed.Attrs.lookup(From)).readInteger()));
  B.setInsertionPointToEnd(Result->getBody());
  for (auto [Index, Each] : llvm::enumerate(Parsed.Computations))
    declare(Each, Index == Parsed.Entry);
  for (const Computation &Each : Parsed.Computations)
    if (!File.Failed)
      define(Parsed, Each);
  for (StringRef Name : {"input_output_alias", "buffer_donor"})
    if (!File.Failed && Parsed.Attrs.contains(Name))
      markDonors({File, Parsed.Attrs.lookup(Name)},
                 Functions[Parsed.Computations[Parsed.Entry].Name]);
  if (File.Failed || failed(verify(*Result)))
    return {};
  return Result;
}

OwningOpRef<ModuleOp> tile::readHLO(llvm::SourceMgr &Sources,
                                    MLIRContext *Context) {
  Context
      ->loadDialect<StableHLODialect, chlo::ChloDialect, func::FuncDialect>();
  Source File{Sources, Context};
  Module Parsed = parseModule(File);
  return File.Failed ? nullptr : Importer(File).run(Parsed);
}
