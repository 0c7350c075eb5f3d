//===- TileInstrFormats.td - Operands and formats ----------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Every instruction has one format: its encoding number, at most six operands
// in the order of its record, and a guard. The type of an operand says how it
// is written and encoded.
//
//===----------------------------------------------------------------------===//

// Selection gives these operands virtual registers, and TileFoldOperands puts
// scalars and immediates in their place. They have no register class, since
// several will do.
class OperandKind<string kind, string description>
    : Operand<untyped>, unknown_class {
  let OperandNamespace = "Tile";
  let OperandType = "OPERAND_" # kind;
  string Description = description;
}

def Src : OperandKind<"SCALAR", "scalar register or immediate">;
def FSrc : OperandKind<"SCALAR_F32", "scalar register or f32 immediate">;
def VSrc : OperandKind<"VECTOR",
    "vector register, or a scalar register or immediate for every word">;
def VFSrc : OperandKind<"VECTOR_F32",
    "vector register, or a scalar register or f32 immediate for every word">;
def Base : OperandKind<"BASE", "scalar register or immediate; a byte address">;
def Offset : OperandKind<"OFFSET", "immediate added to the base">;
def RowOffset : OperandKind<"ROW_OFFSET",
    "immediate added to the base; a multiple of 512, encoded in rows">;
def Stride : OperandKind<"STRIDE",
    "scalar register or immediate; rows between sublanes, 1 if left out">;
def Sublanes : OperandKind<"SUBLANES",
    "scalar register or immediate; bit s enables sublane s, all if left out">;
def Unit : OperandKind<"UNIT", "number of a matrix or cross-lane unit">;
def Field : OperandKind<"FIELD", "number from 0 to 255">;
def Text : OperandKind<"TEXT", "string">;
def Label : OperandKind<"LABEL", "label or function">;

// A predicate register (none for always) and whether to negate it.
def Guard : PredicateOperand<i1, (ops PR, i32imm),
                             (ops (i1 zero_reg), (i32 0))>;

// The units that take pushes.
class UnitKind<int value> {
  string Enumerator = NAME;
  bits<2> Value = value;
}
def NoUnit : UnitKind<0>;
def Eup : UnitKind<1>;
def Xlu : UnitKind<2>;
def Mxu : UnitKind<3>;

def UnitKindEnum : GenericEnum {
  let FilterClass = "UnitKind";
  let NameField = "Enumerator";
  let ValueField = "Value";
}

class FeatureSet<list<TileFeature> features> {
  code Code = "{" # !interleave(
      !foreach(F, features, "tile::Feature::" # F.Enumerator), ", ") # "}";
}

class TileInstBase<dag defs, dag uses, SchedWrite timing> : Instruction {
  let Namespace = "Tile";
  let OutOperandList = defs;
  let InOperandList = !con(uses, (ins Guard:$guard));
  let SchedRW = [timing];
  let hasSideEffects = false;
  let mayLoad = false;
  let mayStore = false;

  Instruction Opcode = !cast<Instruction>(NAME);
  string Mnemonic = "";
  // The section of the instruction reference.
  string Family = "";
  bits<10> Encoding = 0;
  // The instruction needs Requires, and the absence of Excludes.
  list<TileFeature> Requires = [];
  list<TileFeature> Excludes = [];
  code RequiredSet = FeatureSet<Requires>.Code;
  code ExcludedSet = FeatureSet<Excludes>.Code;

  UnitKind UsesUnit = NoUnit;
  // How many results a push makes; twice as many on a 256-wide matrix unit.
  bits<4> Results = 0;
  bit IsPop = false;
  // The instruction that a pseudo-instruction turns into.
  Instruction Real = Opcode;
}

class TileInst<int encoding, string mnemonic, dag defs, dag uses,
               SchedWrite timing, string description>
    : TileInstBase<defs, uses, timing> {
  defvar Names = !listconcat(
      !foreach(I, !range(!size(defs)), "$" # !getdagname(defs, I)),
      !foreach(I, !range(!size(uses)), "$" # !getdagname(uses, I)));
  let AsmString = mnemonic # " " # !interleave(Names, ", ");
  let Mnemonic = mnemonic;
  let Encoding = encoding;
  string Description = description;
}

class TilePseudo<dag defs, dag uses, SchedWrite timing = WriteNop>
    : TileInstBase<defs, uses, timing> {
  let isPseudo = true;
  let isCodeGenOnly = true;
}

class InstrRecords : GenericTable {
  let FilterClass = "TileInstBase";
  let CppTypeName = "InstrRecord";
  let Fields = ["Opcode", "Mnemonic", "Encoding", "RequiredSet",
                "ExcludedSet", "UsesUnit", "Results", "IsPop", "Real"];
  string TypeOf_RequiredSet = "code";
  string TypeOf_ExcludedSet = "code";
  string TypeOf_UsesUnit = "UnitKindEnum";
}

def InstrTable : InstrRecords {
  let PrimaryKey = ["Opcode"];
  let PrimaryKeyName = "lookupInstr";
}

// The same without look-up functions, for checks at compile time.
def InstrList : InstrRecords;

def lookupInstrByMnemonic : SearchIndex {
  let Table = InstrTable;
  let Key = ["Mnemonic"];
}

def lookupInstrByEncoding : SearchIndex {
  let Table = InstrTable;
  let Key = ["Encoding"];
}

// The name of a record, from its mnemonic: vadd.f32 is VADD_F32.
class Upper<string text> {
  string Name = !toupper(!subst(".", "_", text));
}

class Comparison<string name, string meaning, list<CondCode> codes> {
  string Name = name;
  string Meaning = meaning;
  list<CondCode> Codes = codes;
}

defvar IntComparisons = [
  Comparison<"eq", "a = b", [SETEQ]>,
  Comparison<"ne", "a differs from b", [SETNE]>,
  Comparison<"lt", "a < b, signed", [SETLT]>,
  Comparison<"le", "a <= b, signed", [SETLE]>,
  Comparison<"gt", "a > b, signed", [SETGT]>,
  Comparison<"ge", "a >= b, signed", [SETGE]>,
  Comparison<"ltu", "a < b, unsigned", [SETULT]>,
  Comparison<"leu", "a <= b, unsigned", [SETULE]>,
  Comparison<"gtu", "a > b, unsigned", [SETUGT]>,
  Comparison<"geu", "a >= b, unsigned", [SETUGE]>];

defvar FloatComparisons = [
  Comparison<"oeq", "a = b", [SETOEQ, SETEQ]>,
  Comparison<"one", "a < b or a > b", [SETONE]>,
  Comparison<"olt", "a < b", [SETOLT, SETLT]>,
  Comparison<"ole", "a <= b", [SETOLE, SETLE]>,
  Comparison<"ogt", "a > b", [SETOGT, SETGT]>,
  Comparison<"oge", "a >= b", [SETOGE, SETGE]>,
  Comparison<"ord", "neither is NaN", [SETO]>,
  Comparison<"ueq", "a = b or either is NaN", [SETUEQ]>,
  Comparison<"une", "a differs from b or either is NaN", [SETUNE, SETNE]>,
  Comparison<"ult", "a < b or either is NaN", [SETULT]>,
  Comparison<"ule", "a <= b or either is NaN", [SETULE]>,
  Comparison<"ugt", "a > b or either is NaN", [SETUGT]>,
  Comparison<"uge", "a >= b or either is NaN", [SETUGE]>,
  Comparison<"uno", "either is NaN", [SETUO]>];

// An operation that both the scalar and the vector ALU have.
class AluOperation<string name, string meaning, SDPatternOperator node> {
  string Name = name;
  string Meaning = meaning;
  SDPatternOperator Node = node;
}

defvar IntBinary = [
  AluOperation<"add", "d = a + b.", add>,
  AluOperation<"sub", "d = a - b.", sub>,
  AluOperation<"and", "d = a and b.", and>,
  AluOperation<"or", "d = a or b.", or>,
  AluOperation<"xor", "d = a xor b.", xor>,
  AluOperation<"shl", "d = a << b; 0 if b, unsigned, is above 31.", shl>,
  AluOperation<"shr", "d = a >> b with zeros; 0 if b is above 31.", srl>,
  AluOperation<"sar", "d = a >> b with the sign; b above 31 acts as 31.", sra>,
  AluOperation<"min", "d = the lesser of a and b, signed.", smin>,
  AluOperation<"max", "d = the greater of a and b, signed.", smax>,
  AluOperation<"minu", "d = the lesser of a and b, unsigned.", umin>,
  AluOperation<"maxu", "d = the greater of a and b, unsigned.", umax>];

defvar IntMultiplies = [
  AluOperation<"mul", "d = the low word of a * b.", mul>,
  AluOperation<"mulh", "d = the high word of a * b, signed.", mulhs>,
  AluOperation<"mulhu", "d = the high word of a * b, unsigned.", mulhu>];

defvar IntUnary = [
  AluOperation<"clz", "d = the leading zeros of a; 32 for 0.", ctlz>,
  AluOperation<"popcnt", "d = the number of set bits in a.", ctpop>];

// Float arithmetic rounds to nearest even. It and the comparisons take a
// subnormal input as a zero of its sign, and a subnormal result becomes one.
defvar FloatBinary = [
  AluOperation<"add", "d = a + b.", fadd>,
  AluOperation<"sub", "d = a - b.", fsub>,
  AluOperation<"mul", "d = a * b.", fmul>,
  AluOperation<"min", "d = the lesser; NaN if either is; -0 < 0.", fminimum>,
  AluOperation<"max", "d = the greater; NaN if either is; -0 < 0.", fmaximum>];

defvar FloatRoundings = [
  AluOperation<"floor", "d = a rounded down.", ffloor>,
  AluOperation<"ceil", "d = a rounded up.", fceil>,
  AluOperation<"trunc", "d = a rounded towards zero.", ftrunc>,
  AluOperation<"rint", "d = a rounded to nearest, ties to even.", froundeven>];

defvar ToIntMeaning = "d = the f32 a, truncated and saturated to a signed "
                      "integer; NaN gives the largest.";
defvar ToFloatMeaning = "d = the signed integer a as f32, rounded to nearest "
                        "even.";
