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
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Verifier.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Import/Readers.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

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
  Value importBitcast(const Instruction &I, Value Operand);
  Value importConditional(const Instruction &I, ValueRange Operands,
                          AttributeReader &Attrs);
  Value importOperation(const Instruction &I, ValueRange Operands,
                        AttributeReader &Attrs);

  func::FuncOp readCallee(Cursor &Text);
  /// Fills \p Body with a call. It takes the callee's parameters, unless
  /// \p Captured gives them. \p Unpack returns a tuple's members.
  void buildCall(Region &Body, func::FuncOp Callee, bool Unpack,
                 ValueRange Captured = {});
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
  Value Result = func::CallOp::create(B, Loc, Callee, Captured).getResult(0);
  SmallVector<Value> Returned;
  if (auto Tuple = dyn_cast<TupleType>(Result.getType()); Tuple && Unpack)
    for (auto [Index, Member] : llvm::enumerate(Tuple.getTypes()))
      Returned.push_back(
          GetTupleElementOp::create(B, Loc, Member, Result, Index));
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

/// The dimensions of an array from major to minor, if its layout is valid.
static std::optional<SmallVector<int64_t>>
getPhysicalOrder(const Instruction &I) {
  auto Array = dyn_cast<RankedTensorType>(I.Shape);
  if (!Array || !Array.hasStaticShape())
    return std::nullopt;
  SmallVector<int64_t> All = llvm::to_vector(llvm::seq(Array.getRank()));
  if (I.Layout.empty())
    return All;
  if (!std::ranges::is_permutation(I.Layout, All))
    return std::nullopt;
  return llvm::to_vector(llvm::reverse(I.Layout));
}

/// A bitcast keeps the order of the elements in memory, which layouts give.
Value Importer::importBitcast(const Instruction &I, Value Operand) {
  auto FromOrder = getPhysicalOrder(*Values[I.Operands[0]].Definition);
  auto ToOrder = getPhysicalOrder(I);
  if (!FromOrder || !ToOrder) {
    File.fail(I.Opcode, "a bitcast needs static arrays with valid layouts");
    return {};
  }
  auto From = cast<RankedTensorType>(Operand.getType());
  auto To = cast<RankedTensorType>(I.Shape);
  Value X = TransposeOp::create(
      B, Loc, From.clone(applyPermutation(From.getShape(), *FromOrder)),
      Operand, *FromOrder);
  X = ReshapeOp::create(
      B, Loc, From.clone(applyPermutation(To.getShape(), *ToOrder)), X);
  X = TransposeOp::create(B, Loc, From.clone(To.getShape()), X,
                          invertPermutationVector(*ToOrder));
  return BitcastOp::create(B, Loc, To, X);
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
      if (!Known->hasTrait<OpTrait::IsTerminator>())
        return Known;
  return std::nullopt;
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

Value Importer::importOperation(const Instruction &I, ValueRange Operands,
                                AttributeReader &Attrs) {
  std::optional<RegisteredOperationName> Name =
      findOperation(I.Opcode, File.Context);
  if (!Name) {
    File.fail(I.Opcode, explainUnsupportedOperation(I.Opcode));
    return {};
  }
  OperationState State(Loc, *Name, Operands, {}, Attrs.convert());
  // Where StableHLO has several results, HLO has a tuple.
  auto Tuple = dyn_cast<TupleType>(I.Shape);
  bool Packs =
      Tuple &&
      !llvm::is_contained<StringRef>(
          {"get-tuple-element", "opt-barrier", "tuple", "while"}, I.Opcode);
  State.addTypes(Packs ? Tuple.getTypes() : ArrayRef(I.Shape));
  for (StringRef Attribute : getRegionAttributes(I.Opcode)) {
    Cursor Text = Attrs.get(Attribute);
    buildCall(*State.addRegion(), readCallee(Text), Packs);
  }
  Operation *Op = B.create(State);
  return Packs ? makeTuple(Op->getResults()) : Op->getResult(0);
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
  Value Result;
  if (I.Opcode == "parameter") {
    Result = B.getBlock()->getArgument(getParameterNumber(File, I));
  } else if (I.Opcode == "constant") {
    Cursor Text(File, I.Literal);
    Text.expect("(");
    Result = importConstant(Text, I.Shape);
    Text.expect(")");
  } else if (I.Opcode == "call" || I.Opcode == "fusion") {
    Cursor Text = Attrs.get(I.Opcode == "call" ? "to_apply" : "calls");
    if (func::FuncOp Callee = readCallee(Text))
      Result = func::CallOp::create(B, Loc, Callee.getName(), I.Shape, Operands)
                   .getResult(0);
  } else if (llvm::is_contained<StringRef>(
                 {"bitcast", "copy", "copy-start", "copy-done"}, I.Opcode)) {
    // The handle of a copy in flight stands for the array itself.
    if (Operands.size() != 1 ||
        (I.Opcode != "bitcast" && I.Opcode != "copy-start" &&
         Operands[0].getType() != I.Shape))
      File.fail(I.Opcode,
                "'" + I.Opcode + "' needs one operand that matches its shape");
    else
      Result =
          I.Opcode == "bitcast" ? importBitcast(I, Operands[0]) : Operands[0];
  } else if (I.Opcode == "conditional") {
    Result = importConditional(I, Operands, Attrs);
  } else {
    Result = importOperation(I, Operands, Attrs);
  }
  Attrs.finish();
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
