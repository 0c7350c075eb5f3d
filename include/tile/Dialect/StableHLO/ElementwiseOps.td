//===- ElementwiseOps.td - Per-element operations ----------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_DIALECT_STABLEHLO_ELEMENTWISEOPS_TD
#define TILE_DIALECT_STABLEHLO_ELEMENTWISEOPS_TD

include "tile/Dialect/StableHLO/Base.td"

class HLO_UnaryOp<string mnemonic, Type type>
    : HLO_Op<mnemonic, HLO_Pure # HLO_Map> {
  let arguments = (ins type:$operand,
    OptionalAttr<HLO_Accuracy>:$result_accuracy);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat = [{
    $operand attr-dict `:` custom<SameType>(type($result), type($operand))
  }];
}

class HLO_BinaryOp<string mnemonic, Type type>
    : HLO_Op<mnemonic, HLO_Pure # HLO_Map> {
  let arguments = (ins type:$lhs, type:$rhs);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat = [{
    $lhs `,` $rhs attr-dict
    `:` custom<SameType>(type($result), type($lhs), type($rhs))
  }];
}

class HLO_ElementwiseOp<string mnemonic>
    : HLO_PureOp<mnemonic, [HLO_Trait<"Elementwise">]>;

def HLO_CbrtOp : HLO_UnaryOp<"cbrt", HLO_FloatTensor>;
def HLO_CeilOp : HLO_UnaryOp<"ceil", HLO_FloatTensor>;
def HLO_ClzOp : HLO_UnaryOp<"count_leading_zeros", HLO_IntTensor>;
def HLO_CosOp : HLO_UnaryOp<"cosine", HLO_FloatTensor>;
def HLO_ExpOp : HLO_UnaryOp<"exponential", HLO_FloatTensor>;
def HLO_Exp2Op : HLO_UnaryOp<"exp2", HLO_FloatTensor>;
def HLO_Expm1Op : HLO_UnaryOp<"exponential_minus_one", HLO_FloatTensor>;
def HLO_FloorOp : HLO_UnaryOp<"floor", HLO_FloatTensor>;
def HLO_LogOp : HLO_UnaryOp<"log", HLO_FloatTensor>;
def HLO_Log1pOp : HLO_UnaryOp<"log_plus_one", HLO_FloatTensor>;
def HLO_Log2Op : HLO_UnaryOp<"log2", HLO_FloatTensor>;
def HLO_LogisticOp : HLO_UnaryOp<"logistic", HLO_FloatTensor>;
def HLO_NegOp : HLO_UnaryOp<"negate", HLO_NumberTensor>;
def HLO_NotOp : HLO_UnaryOp<"not", HLO_IntTensor>;
def HLO_PopcntOp : HLO_UnaryOp<"popcnt", HLO_IntTensor>;
def HLO_RoundOp : HLO_UnaryOp<"round_nearest_afz", HLO_FloatTensor>;
def HLO_RoundEvenOp : HLO_UnaryOp<"round_nearest_even", HLO_FloatTensor>;
def HLO_RsqrtOp : HLO_UnaryOp<"rsqrt", HLO_FloatTensor>;
def HLO_SignOp : HLO_UnaryOp<"sign", HLO_NumberTensor>;
def HLO_SinOp : HLO_UnaryOp<"sine", HLO_FloatTensor>;
def HLO_SqrtOp : HLO_UnaryOp<"sqrt", HLO_FloatTensor>;
def HLO_TanOp : HLO_UnaryOp<"tan", HLO_FloatTensor>;
def HLO_TanhOp : HLO_UnaryOp<"tanh", HLO_FloatTensor>;

def HLO_AddOp : HLO_BinaryOp<"add", HLO_Tensor>;
def HLO_AndOp : HLO_BinaryOp<"and", HLO_IntTensor>;
def HLO_Atan2Op : HLO_BinaryOp<"atan2", HLO_FloatTensor>;
def HLO_DivOp : HLO_BinaryOp<"divide", HLO_NumberTensor>;
def HLO_MaxOp : HLO_BinaryOp<"maximum", HLO_Tensor>;
def HLO_MinOp : HLO_BinaryOp<"minimum", HLO_Tensor>;
def HLO_MulOp : HLO_BinaryOp<"multiply", HLO_Tensor>;
def HLO_OrOp : HLO_BinaryOp<"or", HLO_IntTensor>;
def HLO_PowOp : HLO_BinaryOp<"power", HLO_NumberTensor>;
def HLO_RemOp : HLO_BinaryOp<"remainder", HLO_NumberTensor>;
def HLO_ShlOp : HLO_BinaryOp<"shift_left", HLO_IntTensor>;
def HLO_AShrOp : HLO_BinaryOp<"shift_right_arithmetic", HLO_IntTensor>;
def HLO_LShrOp : HLO_BinaryOp<"shift_right_logical", HLO_IntTensor>;
def HLO_SubOp : HLO_BinaryOp<"subtract", HLO_NumberTensor>;
def HLO_XorOp : HLO_BinaryOp<"xor", HLO_IntTensor>;

def HLO_FmaOp : HLO_Op<"fma", HLO_Pure # HLO_Map> {
  let summary = "a * b + c, rounded once";
  let arguments = (ins HLO_FloatTensor:$a, HLO_FloatTensor:$b,
    HLO_FloatTensor:$c);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat = [{
    operands attr-dict
    `:` custom<SameType>(type($result), type($a), type($b), type($c))
  }];
}

// These give real numbers, also for complex ones.
class HLO_RealValuedOp<string mnemonic> : HLO_ElementwiseOp<mnemonic> {
  let arguments = (ins HLO_NumberTensor:$operand);
  let assemblyFormat = [{
    $operand attr-dict `:` custom<SameType>(type($result), type($operand))
  }];
  let extraClassDefinition = [{
    llvm::LogicalResult
    $cppClass::inferTypes(llvm::SmallVectorImpl<mlir::Type> &Types) {
      mlir::RankedTensorType Whole = getOperand().getType();
      Types.push_back(Whole.clone(getPartType(Whole.getElementType())));
      return llvm::success();
    }
  }];
}
def HLO_AbsOp : HLO_RealValuedOp<"abs">;
def HLO_RealOp : HLO_RealValuedOp<"real">;
def HLO_ImagOp : HLO_RealValuedOp<"imag">;

def HLO_ComplexOp : HLO_ElementwiseOp<"complex"> {
  let arguments = (ins RankedTensorOf<[F32, F64]>:$lhs,
    RankedTensorOf<[F32, F64]>:$rhs);
  let assemblyFormat = [{
    operands attr-dict
    `:` custom<ComplexType>(type($result), type($lhs), type($rhs))
  }];
}

// A change of how the same real numbers are held.
class HLO_QuantizationOp<string mnemonic> : HLO_ElementwiseOp<mnemonic> {
  let arguments = (ins HLO_FloatTensor:$operand);
  let assemblyFormat = [{
    $operand attr-dict `:` custom<SameType>(type($result), type($operand))
  }];
}
def HLO_QuantizeOp : HLO_QuantizationOp<"uniform_quantize">;
def HLO_DequantizeOp : HLO_QuantizationOp<"uniform_dequantize">;

def HLO_ConvertOp : HLO_ElementwiseOp<"convert"> {
  let arguments = (ins HLO_Tensor:$operand);
  let assemblyFormat = [{
    $operand attr-dict `:` custom<SameType>(type($result), type($operand))
  }];
}

def HLO_BitcastOp : HLO_ElementwiseOp<"bitcast_convert"> {
  let description = [{
    Between types of different widths, the narrow side has one more dimension,
    which holds the pieces of an element, lowest first. That form is not
    elementwise, and is the first thing that the lowering rewrites.
  }];
  let arguments = (ins HLO_Tensor:$operand);
  let assemblyFormat =
      "$operand attr-dict `:` functional-type(operands, results)";
}

def HLO_IsFiniteOp : HLO_ElementwiseOp<"is_finite"> {
  let arguments = (ins HLO_FloatTensor:$operand);
  let assemblyFormat =
      "$operand attr-dict `:` functional-type(operands, results)";
}

def HLO_ReducePrecisionOp : HLO_Op<"reduce_precision", HLO_Pure # HLO_Map> {
  let arguments = (ins HLO_FloatTensor:$operand,
    ConfinedAttr<I32Attr, [IntPositive]>:$exponent_bits,
    ConfinedAttr<I32Attr, [IntNonNegative]>:$mantissa_bits);
  let results = (outs HLO_Tensor:$result);
  let assemblyFormat = [{
    $operand `,` `format` `=` custom<FloatFormat>($exponent_bits, $mantissa_bits)
    attr-dict `:` custom<SameType>(type($result), type($operand))
  }];
}

def HLO_CompareOp : HLO_ElementwiseOp<"compare"> {
  let arguments = (ins HLO_Tensor:$lhs, HLO_Tensor:$rhs,
    HLO_DirectionAttr:$comparison_direction,
    OptionalAttr<HLO_OrderingAttr>:$compare_type);
  let assemblyFormat = [{
    $comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? attr-dict
    `:` functional-type(operands, results)
  }];
}

def HLO_SelectOp : HLO_ElementwiseOp<"select"> {
  let description = "The predicate may be a scalar.";
  let arguments = (ins HLO_BoolTensor:$pred, HLO_Tensor:$on_true,
    HLO_Tensor:$on_false);
  let assemblyFormat = [{
    operands attr-dict `:` custom<SelectType>(type($result), type($pred),
                                              type($on_true), type($on_false))
  }];
}

def HLO_ClampOp : HLO_ElementwiseOp<"clamp"> {
  let description = "Either limit may be a scalar.";
  let arguments = (ins HLO_Tensor:$min, HLO_Tensor:$operand, HLO_Tensor:$max);
  let assemblyFormat = [{
    operands attr-dict `:` custom<SameType>(type($result), type($min),
                                            type($operand), type($max))
  }];
}

#endif // TILE_DIALECT_STABLEHLO_ELEMENTWISEOPS_TD
