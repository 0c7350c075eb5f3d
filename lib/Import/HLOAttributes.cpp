//===- HLOAttributes.cpp - HLO's attributes as StableHLO's ----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HLOAttributes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tile::stablehlo;

namespace tile::hlo {

using Integers = SmallVector<int64_t>;

Cursor AttributeReader::get(StringRef Name, StringRef Default) {
  Unread.erase(Name);
  if (!has(Name) && Default.empty())
    File.fail(Owner.Opcode,
              "'" + Owner.Opcode + "' needs the attribute '" + Name + "'");
  return {File, has(Name) ? Owner.Attrs.lookup(Name) : Default};
}

bool AttributeReader::getFlag(StringRef Name, bool Default) {
  StringRef Word = get(Name, Default ? "true" : "false").peek();
  if (Word != "true" && Word != "false" && !File.Failed)
    File.fail(Word, "expected true or false");
  return Word == "true";
}

void AttributeReader::finish() {
  static constexpr StringRef Hints[] = {"api_version",
                                        "async_execution_thread",
                                        "backend_config",
                                        "control-predecessors",
                                        "cross_program_prefetch_index",
                                        "execution_thread",
                                        "frontend_attributes",
                                        "indices_are_sorted",
                                        "is_composite",
                                        "is_stable",
                                        "kind",
                                        "metadata",
                                        "operand_layout_constraints",
                                        "origin",
                                        "parameter_replication",
                                        "schedule",
                                        "sharding",
                                        "statistics",
                                        "unique_indices"};
  for (auto [Name, Text] : Unread)
    if (!llvm::is_contained(Hints, Name))
      File.fail(Name, "'" + Owner.Opcode + "' has no attribute '" + Name + "'");
}

namespace {

/// Builds the attributes of one operation. Each method serves one opcode.
struct Converter {
  AttributeReader &In;
  ValueRange Operands;
  Builder B{In.File.Context};
  NamedAttrList Out = {};
  Integers WindowSizes = {};

  Integers getList(StringRef Name) { return In.get(Name, "{}").readIntegers(); }
  int64_t getInteger(StringRef Name, StringRef Default = {});
  int64_t getOnlyDimension();
  void setList(StringRef Name, ArrayRef<int64_t> List) {
    Out.set(Name, B.getDenseI64ArrayAttr(List));
  }
  void setInteger(StringRef Name, int64_t Number, unsigned Bits = 64);
  void copyList(StringRef From, StringRef To) {
    setList(To, In.get(From).readIntegers());
  }
  /// Reads `window={...}`, whose fields take the given names, in order: size,
  /// base dilation, window dilation. An empty name refuses that field.
  void setWindow(ArrayRef<StringRef> Names);
  void setPrecision();
  void setAccuracy();

  void compare();
  void slice();
  void pad();
  void dot();
  void raggedDot();
  void convolution();
  void gather();
  void scatter();
  void customCall();
  void convert(StringRef Opcode);
};

} // namespace

int64_t Converter::getInteger(StringRef Name, StringRef Default) {
  Cursor Text = In.get(Name, Default);
  int64_t Number = Text.readInteger();
  if (!Text.atEnd())
    Text.fail("expected only an integer");
  return Number;
}

void Converter::setInteger(StringRef Name, int64_t Number, unsigned Bits) {
  Number = std::clamp(Number, llvm::minIntN(Bits), llvm::maxIntN(Bits));
  Out.set(Name, B.getIntegerAttr(B.getIntegerType(Bits), Number));
}

int64_t Converter::getOnlyDimension() {
  Cursor Text = In.get("dimensions");
  Text.expect("{");
  int64_t Dim = Text.readInteger();
  Text.expect("}");
  return Dim;
}

/// Reads `0_1x2_3` as a list for each position in a group. A group has from
/// \p Least to \p Most numbers, and those that it lacks are 0.
static SmallVector<Integers> readGroups(Cursor Text, size_t Least,
                                        size_t Most) {
  SmallVector<Integers> Lists(Most);
  do {
    for (auto [Position, List] : llvm::enumerate(Lists)) {
      bool Given = !Position || Text.consume("_");
      if (!Given && Position < Least)
        Text.expect("_");
      List.push_back(Given ? Text.readInteger() : 0);
    }
  } while (Text.consume("x"));
  if (!Text.atEnd())
    Text.fail("expected 'x'");
  return Lists;
}

void Converter::setWindow(ArrayRef<StringRef> Names) {
  Cursor Text = In.get("window", "{}");
  if (!Names[0].empty())
    setList(Names[0], {});
  for (Text.expect("{"); !Text.atEnd() && !Text.consume("}");) {
    StringRef Field = Text.readName();
    Text.expect("=");
    size_t Count = Field == "pad" ? 2 : 1;
    SmallVector<Integers> Lists =
        readGroups({In.File, Text.readValue()}, Count, Count);
    StringRef Name = llvm::StringSwitch<StringRef>(Field)
                         .Case("size", Names[0])
                         .Case("stride", "window_strides")
                         .Case("lhs_dilate", Names[1])
                         .Case("rhs_dilate", Names[2])
                         .Default("");
    // A convolution's kernel gives its size.
    bool IsConvolution = Names[0].empty();
    if (!Name.empty()) {
      setList(Name, Lists[0]);
    } else if (Field == "pad") {
      Integers Edges;
      for (auto [Low, High] : llvm::zip(Lists[0], Lists[1]))
        Edges.append({Low, High});
      auto Type =
          RankedTensorType::get({std::ssize(Lists[0]), 2}, B.getI64Type());
      Out.set("padding", DenseIntElementsAttr::get(Type, Edges));
    } else if (IsConvolution && Field == "rhs_reversal") {
      Out.set("window_reversal",
              B.getDenseBoolArrayAttr(llvm::map_to_vector(
                  Lists[0], [](int64_t Flag) { return Flag != 0; })));
    } else if (IsConvolution && Field == "size") {
      WindowSizes = Lists[0];
    } else {
      In.File.fail(Field, "this window has no field '" + Field + "'");
    }
  }
}

void Converter::setPrecision() {
  SmallVector<Attribute> List;
  Cursor Text = In.get("operand_precision", "{}");
  Text.readList("{", "}", [&] {
    StringRef Name = Text.readName();
    if (std::optional<Precision> Known = symbolizePrecision(Name.upper()))
      List.push_back(B.getAttr<PrecisionAttr>(*Known));
    else
      In.File.fail(Name, "unknown precision '" + Name + "'");
  });
  // An algorithm is at least as accurate at the precision that it amounts to.
  StringRef Algorithm = In.get("algorithm", "unset").readName();
  if (Algorithm != "unset" &&
      (!Algorithm.starts_with("dot_") || Algorithm.contains("f64")))
    In.File.fail(Algorithm, "the algorithm '" + Algorithm +
                                "' is not supported: Tile multiplies and sums "
                                "in at most f32");
  if (Algorithm != "unset")
    List.assign(2, B.getAttr<PrecisionAttr>(
                       llvm::StringSwitch<Precision>(Algorithm)
                           .Cases({"dot_bf16_bf16_bf16", "dot_bf16_bf16_f32"},
                                  Precision::DEFAULT)
                           .Case("dot_bf16_bf16_f32_x3", Precision::HIGH)
                           .Default(Precision::HIGHEST)));
  if (!List.empty())
    Out.set("precision_config", B.getArrayAttr(List));
}

/// Reads `{mode=highest}` or `{tolerance={atol=0,rtol=1e-5,ulps=2}}`.
void Converter::setAccuracy() {
  Attributes Fields = parseFields(In.get("result_accuracy"));
  Attributes Bounds = parseFields({In.File, Fields.lookup("tolerance")});
  auto GetBound = [&](StringRef Name) {
    double Bound = 0;
    if (Bounds.contains(Name) && Bounds[Name].getAsDouble(Bound))
      In.File.fail(Bounds[Name], "expected a number");
    return Bound;
  };
  std::optional<AccuracyMode> Mode = AccuracyMode::TOLERANCE;
  if (!Fields.contains("tolerance"))
    Mode = symbolizeAccuracyMode(Fields.lookup("mode").upper());
  if (!Mode)
    return In.get("result_accuracy").fail("expected a mode or a tolerance");
  Out.set("result_accuracy",
          AccuracyAttr::get(B.getContext(), B.getF64FloatAttr(GetBound("atol")),
                            B.getF64FloatAttr(GetBound("rtol")),
                            std::clamp(GetBound("ulps"), 0.0, 1e9),
                            B.getAttr<AccuracyModeAttr>(*Mode)));
}

void Converter::compare() {
  StringRef Name = In.get("direction").readName();
  if (std::optional<Direction> Known = symbolizeDirection(Name))
    Out.set("comparison_direction", B.getAttr<DirectionAttr>(*Known));
  else
    In.File.fail(Name, "unknown direction '" + Name + "'");
  if (In.has("order")) {
    Name = In.get("order").readName();
    if (Name != "TOTAL" && Name != "PARTIAL")
      In.File.fail(Name, "unknown order '" + Name + "'");
    // Integers have only the one order.
    if (Name == "TOTAL" && !Operands.empty() &&
        getElementTypeOrSelf(Operands[0]).isFloat()) {
      In.get("type", "none");
      Out.set("compare_type", B.getAttr<OrderingAttr>(Ordering::TOTALORDER));
      return;
    }
  }
  if (!In.has("type"))
    return;
  Name = In.get("type").readName();
  if (std::optional<Ordering> Known = symbolizeOrdering(Name))
    Out.set("compare_type", B.getAttr<OrderingAttr>(*Known));
  else
    In.File.fail(Name, "unknown comparison type '" + Name + "'");
}

void Converter::slice() {
  Integers Starts, Limits, Strides;
  Cursor Text = In.get("slice");
  Text.readList("{", "}", [&] {
    Text.expect("[");
    Starts.push_back(Text.readInteger());
    Text.expect(":");
    Limits.push_back(Text.readInteger());
    Strides.push_back(Text.consume(":") ? Text.readInteger() : 1);
    Text.expect("]");
  });
  setList("start_indices", Starts);
  setList("limit_indices", Limits);
  setList("strides", Strides);
}

void Converter::pad() {
  SmallVector<Integers> Lists = readGroups(In.get("padding"), 2, 3);
  setList("edge_padding_low", Lists[0]);
  setList("edge_padding_high", Lists[1]);
  setList("interior_padding", Lists[2]);
}

void Converter::dot() {
  Out.set("dot_dimension_numbers",
          DotDimsAttr::get(B.getContext(), getList("lhs_batch_dims"),
                           getList("rhs_batch_dims"),
                           getList("lhs_contracting_dims"),
                           getList("rhs_contracting_dims")));
  setPrecision();
}

void Converter::raggedDot() {
  dot();
  auto N = cast<DotDimsAttr>(Out.erase("dot_dimension_numbers"));
  Out.set("ragged_dot_dimension_numbers",
          chlo::RaggedDotDimsAttr::get(
              B.getContext(), N.getLhsBatchingDimensions(),
              N.getRhsBatchingDimensions(), N.getLhsContractingDimensions(),
              N.getRhsContractingDimensions(), getList("lhs_ragged_dims"),
              getList("rhs_group_dims")));
}

void Converter::convolution() {
  StringRef Labels = In.get("dim_labels").peek();
  auto [Factors, Result] = Labels.split("->");
  auto Input = decodeConvLabels(Factors.split('_').first, 'b', 'f');
  auto Kernel = decodeConvLabels(Factors.split('_').second, 'i', 'o');
  auto Output = decodeConvLabels(Result, 'b', 'f');
  if (!Input || !Kernel || !Output)
    return In.File.fail(Labels, "expected labels such as b01f_01io->b01f");
  Out.set("dimension_numbers",
          ConvDimsAttr::get(B.getContext(), *Input, *Kernel, *Output));
  for (StringRef Name : {"feature_group_count", "batch_group_count"})
    setInteger(Name, getInteger(Name, "1"));
  setWindow({"", "lhs_dilation", "rhs_dilation"});
  auto Weights = Operands.size() == 2
                     ? dyn_cast<ShapedType>(Operands[1].getType())
                     : nullptr;
  if (Weights && Weights.getRank() == std::ssize(*Kernel))
    for (auto [Size, Dim] : llvm::zip(WindowSizes, llvm::drop_begin(*Kernel)))
      if (!Weights.isDynamicDim(Dim) && Size != Weights.getDimSize(Dim))
        In.File.fail(Labels, "the window's size must be that of the kernel");
  setPrecision();
}

void Converter::gather() {
  Out.set("dimension_numbers",
          GatherDimsAttr::get(
              B.getContext(), getList("offset_dims"),
              getList("collapsed_slice_dims"), getList("operand_batching_dims"),
              getList("start_indices_batching_dims"),
              getList("start_index_map"), getInteger("index_vector_dim")));
  copyList("slice_sizes", "slice_sizes");
}

void Converter::scatter() {
  Out.set("scatter_dimension_numbers",
          ScatterDimsAttr::get(B.getContext(), getList("update_window_dims"),
                               getList("inserted_window_dims"),
                               getList("input_batching_dims"),
                               getList("scatter_indices_batching_dims"),
                               getList("scatter_dims_to_operand_dims"),
                               getInteger("index_vector_dim")));
}

void Converter::customCall() {
  Out.set("call_target_name",
          B.getStringAttr(In.get("custom_call_target").readString()));
  Out.set("has_side_effect",
          B.getBoolAttr(In.getFlag("custom_call_has_side_effect", false)));
  // JSON is written as it is, and other text as a string.
  Cursor Config = In.get("backend_config", "\"\"");
  Out.set("backend_config", B.getStringAttr(Config.peek().starts_with("{")
                                                ? Config.peek().str()
                                                : Config.readString()));
  SmallVector<Attribute> Aliases;
  Cursor Text = In.get("output_to_operand_aliasing", "{}");
  Text.readList("{", "}", [&] {
    Integers Output = Text.readIntegers();
    Text.expect(":");
    Text.expect("(");
    int64_t Operand = Text.readInteger();
    Text.expect(",");
    Aliases.push_back(
        AliasAttr::get(B.getContext(), Output, Operand, Text.readIntegers()));
    Text.expect(")");
  });
  Out.set("output_operand_aliases", B.getArrayAttr(Aliases));
}

void Converter::convert(StringRef Opcode) {
  using Method = void (Converter::*)();
  if (Method Special = llvm::StringSwitch<Method>(Opcode)
                           .Case("compare", &Converter::compare)
                           .Case("convolution", &Converter::convolution)
                           .Case("custom-call", &Converter::customCall)
                           .Case("dot", &Converter::dot)
                           .Case("gather", &Converter::gather)
                           .Case("pad", &Converter::pad)
                           .Case("ragged-dot", &Converter::raggedDot)
                           .Case("scatter", &Converter::scatter)
                           .Case("slice", &Converter::slice)
                           .Default(nullptr))
    return (this->*Special)();
  if (Opcode == "broadcast" || Opcode == "map")
    setList(Opcode == "map" ? "dimensions" : "broadcast_dimensions",
            getList("dimensions"));
  else if (Opcode == "reduce" || Opcode == "reverse")
    copyList("dimensions", "dimensions");
  else if (Opcode == "transpose")
    copyList("dimensions", "permutation");
  else if (Opcode == "dynamic-slice")
    copyList("dynamic_slice_sizes", "slice_sizes");
  else if (Opcode == "concatenate" || Opcode == "sort" ||
           Opcode.ends_with("-dimension-size"))
    setInteger("dimension", getOnlyDimension());
  else if (Opcode == "iota")
    setInteger("iota_dimension", getInteger("iota_dimension"));
  else if (Opcode == "get-tuple-element")
    setInteger("index", getInteger("index"), 32);
  else if (Opcode == "reduce-window")
    setWindow({"window_dimensions", "base_dilations", "window_dilations"});
  else if (Opcode == "select-and-scatter")
    setWindow({"window_dimensions", "", ""});
  else if (Opcode == "reduce-precision")
    for (StringRef Name : {"exponent_bits", "mantissa_bits"})
      setInteger(Name, getInteger(Name), 32);
  else if (Opcode == "topk")
    setInteger("k", getInteger("k"));
}

NamedAttrList AttributeReader::convert(ValueRange Operands) {
  Converter Result{*this, Operands};
  if (has("result_accuracy"))
    Result.setAccuracy();
  Result.convert(Owner.Opcode);
  return Result.Out;
}

} // namespace tile::hlo
