//===- TilePatterns.td - Selection patterns ----------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Patterns select register operands only. TileFoldOperands then folds
// immediates and splats, across blocks too.
//
//===----------------------------------------------------------------------===//

def SDTCallBracket : SDTypeProfile<0, 2, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>;
def callseq_start
    : SDNode<"ISD::CALLSEQ_START", SDTCallBracket, [SDNPHasChain, SDNPOutGlue]>;
def callseq_end : SDNode<"ISD::CALLSEQ_END", SDTCallBracket,
                         [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue]>;

def tile_call
    : SDNode<"TileISD::CALL", SDTypeProfile<0, -1, [SDTCisVT<0, i32>]>,
             [SDNPHasChain, SDNPOptInGlue, SDNPOutGlue, SDNPVariadic]>;
def tile_return : SDNode<"TileISD::RETURN", SDTNone,
                         [SDNPHasChain, SDNPOptInGlue, SDNPVariadic]>;
def tile_code_address : SDNode<"TileISD::CODE_ADDRESS", SDTIntUnaryOp>;

// The instruction that an llvm.tile.* call names: its opcode, then operands.
def tile_pure : SDNode<"TileISD::PURE", SDTypeProfile<1, -1, []>>;
def tile_ordered
    : SDNode<"TileISD::ORDERED", SDTypeProfile<0, -1, []>, [SDNPHasChain]>;
def tile_memory : SDNode<"TileISD::MEMORY", SDTypeProfile<0, -1, []>,
                         [SDNPHasChain, SDNPMemOperand]>;

def Address : ComplexPattern<i32, 2, "selectAddress">;
def RowAddress : ComplexPattern<i32, 2, "selectRowAddress">;

def FloatBits : SDNodeXForm<fpimm, [{
  return CurDAG->getTargetConstant(N->getValueAPF().bitcastToAPInt(), SDLoc(N),
                                   MVT::i32);
}]>;

class Named<string name> {
  Instruction Inst = !cast<Instruction>(Upper<name>.Name);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

// Legalisation emulates what a generation lacks, so no such node remains.
class GatedPat<dag pattern, dag result> : Pat<pattern, result> {
  let Predicates = !foreach(F, !cast<TileInstBase>(!getdagop<Instruction>(result)).Requires,
                            !cast<Predicate>(F));
}

class UnaryPat<SDPatternOperator node, Instruction inst, ValueType to,
               ValueType from = to>
    : GatedPat<(to (node from:$a)), (inst from:$a)>;

class BinaryPat<SDPatternOperator node, Instruction inst, ValueType type>
    : GatedPat<(type (node type:$a, type:$b)), (inst type:$a, type:$b)>;

class ComparePat<CondCode condition, Instruction inst, ValueType to,
                 ValueType from>
    : GatedPat<(to (setcc from:$a, from:$b, condition)), (inst from:$a, from:$b)>;

multiclass Arithmetic<string prefix, ValueType int_type, ValueType float_type,
                      ValueType bool_type, RegisterClass registers> {
  foreach Op = !listconcat(IntBinary, IntMultiplies) in
    def : BinaryPat<Op.Node, Named<prefix # Op.Name>.Inst, int_type>;
  foreach Op = IntUnary in
    def : UnaryPat<Op.Node, Named<prefix # Op.Name>.Inst, int_type>;
  foreach Op = FloatBinary in
    def : BinaryPat<Op.Node, Named<prefix # Op.Name # ".f32">.Inst, float_type>;
  foreach Op = FloatRoundings in
    def : UnaryPat<Op.Node, Named<prefix # Op.Name # ".f32">.Inst, float_type>;

  def : UnaryPat<fp_to_sint, Named<prefix # "cvt.s32.f32">.Inst, int_type,
                 float_type>;
  def : UnaryPat<sint_to_fp, Named<prefix # "cvt.f32.s32">.Inst, float_type,
                 int_type>;
  defvar And = Named<prefix # "and">.Inst;
  defvar Xor = Named<prefix # "xor">.Inst;
  def : Pat<(fneg float_type:$a), (Xor float_type:$a, (i32 -2147483648))>;
  def : Pat<(fabs float_type:$a), (And float_type:$a, (i32 0x7fffffff))>;
  def : Pat<(int_type (bitconvert float_type:$a)), (int_type registers:$a)>;
  def : Pat<(float_type (bitconvert int_type:$a)), (float_type registers:$a)>;

  foreach Cmp = IntComparisons in
  foreach Code = Cmp.Codes in
    def : ComparePat<Code, Named<prefix # "cmp." # Cmp.Name>.Inst, bool_type,
                     int_type>;
  foreach Cmp = FloatComparisons in
  foreach Code = Cmp.Codes in
    def : ComparePat<Code, Named<prefix # "cmp." # Cmp.Name # ".f32">.Inst,
                     bool_type, float_type>;

  defvar Select = Named<prefix # "sel">.Inst;
  defvar SelectNode = !if(!eq(prefix, "s"), select, vselect);
  foreach Type = [int_type, float_type] in
    def : Pat<(SelectNode bool_type:$c, Type:$a, Type:$b),
              (Select bool_type:$c, Type:$a, Type:$b)>;
  foreach Extend = [zext, anyext] in
    def : Pat<(int_type (Extend bool_type:$c)),
              (Select bool_type:$c, (i32 1), (i32 0))>;
  def : Pat<(int_type (sext bool_type:$c)),
            (Select bool_type:$c, (i32 -1), (i32 0))>;
  defvar Differs = Named<prefix # "cmp.ne">.Inst;
  def : Pat<(bool_type (trunc int_type:$a)),
            (Differs (int_type (And int_type:$a, (i32 1))), (i32 0))>;
}

defm : Arithmetic<"s", i32, f32, i1, SR>;
defm : Arithmetic<"v", v1024i32, v1024f32, v1024i1, VR>;

def : BinaryPat<sdiv, SDIV, i32>;
def : BinaryPat<udiv, SDIVU, i32>;
def : BinaryPat<srem, SREM, i32>;
def : BinaryPat<urem, SREMU, i32>;
def : Pat<(and v1024i32:$a, (vnot v1024i32:$b)),
          (VANDN v1024i32:$a, v1024i32:$b)>;

def : Pat<(i32 imm:$value), (SMOV imm:$value)>;
def : Pat<(f32 fpimm:$value), (SMOV (i32 (FloatBits fpimm:$value)))>;
def : Pat<(i32 (tile_code_address tglobaladdr:$f)), (SMOV tglobaladdr:$f)>;
def : Pat<(i32 (tile_code_address tblockaddress:$b)), (SMOV tblockaddress:$b)>;
def : UnaryPat<splat_vector, VMOV, v1024i32, i32>;
def : UnaryPat<splat_vector, VMOV, v1024f32, f32>;

//===----------------------------------------------------------------------===//
// Predicates and masks
//===----------------------------------------------------------------------===//

def : Pat<(i1 0), (SCMP_NE (i32 0), (i32 0))>;
def : Pat<(i1 -1), (SCMP_EQ (i32 0), (i32 0))>;
def : BinaryPat<and, PAND, i1>;
def : BinaryPat<or, POR, i1>;
def : BinaryPat<xor, PXOR, i1>;
def : UnaryPat<not, PNOT, i1>;
def : BinaryPat<setne, PXOR, i1>;
def : Pat<(i1 (seteq i1:$a, i1:$b)), (PNOT (PXOR $a, $b))>;

def : BinaryPat<and, MAND, v1024i1>;
def : BinaryPat<or, MOR, v1024i1>;
def : BinaryPat<xor, MXOR, v1024i1>;
def : UnaryPat<vnot, MNOT, v1024i1>;
def : Pat<(and v1024i1:$a, (vnot v1024i1:$b)), (MANDN $a, $b)>;
def : Pat<(v1024i1 immAllZerosV), (MRECT (i32 0), (i32 0), (i32 0), (i32 0))>;
def : Pat<(v1024i1 immAllOnesV), (MRECT (i32 0), (i32 8), (i32 0), (i32 128))>;
def : Pat<(v1024i1 (splat_vector i1:$p)),
          (MRECT (i32 0), (i32 (SSEL $p, (i32 8), (i32 0))), (i32 0),
                 (i32 128))>;

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

class LoadPat<PatFrag node, Instruction inst, ValueType type = i32>
    : Pat<(type (node (Address i32:$base, i32:$offset))),
          (inst i32:$base, i32:$offset)>;

class StorePat<PatFrag node, Instruction inst, ValueType type = i32>
    : Pat<(node type:$a, (Address i32:$base, i32:$offset)),
          (inst type:$a, i32:$base, i32:$offset)>;

def : LoadPat<load, SLD>;
def : LoadPat<load, SLD, f32>;
def : LoadPat<sextloadi16, SLD_S16>;
def : LoadPat<zextloadi16, SLD_U16>;
def : LoadPat<extloadi16, SLD_U16>;
def : LoadPat<sextloadi8, SLD_S8>;
def : LoadPat<zextloadi8, SLD_U8>;
def : LoadPat<extloadi8, SLD_U8>;
def : StorePat<store, SST>;
def : StorePat<store, SST, f32>;
def : StorePat<truncstorei16, SST_B16>;
def : StorePat<truncstorei8, SST_B8>;

foreach Type = [v1024i32, v1024f32] in {
  def : Pat<(Type (load (RowAddress i32:$base, i32:$offset))),
            (VLD i32:$base, i32:$offset, (i32 1), (i32 -1))>;
  def : Pat<(store Type:$a, (RowAddress i32:$base, i32:$offset)),
            (VST $a, i32:$base, i32:$offset, (i32 1), (i32 -1))>;
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

def : Pat<(br bb:$target), (BR bb:$target)>;
def : Pat<(brcond i1:$p, bb:$target), (BR_IF bb:$target, $p, 0)>;
def : Pat<(brcond (not i1:$p), bb:$target), (BR_IF bb:$target, $p, 1)>;
def : Pat<(brcond (i1 (setne i1:$p, -1)), bb:$target),
          (BR_IF bb:$target, $p, 1)>;
def : Pat<(callseq_start timm:$a, timm:$b), (CALL_START timm:$a, timm:$b)>;
def : Pat<(callseq_end timm:$a, timm:$b), (CALL_END timm:$a, timm:$b)>;
def : Pat<(tile_call tglobaladdr:$f), (CALL tglobaladdr:$f)>;
def : Pat<(tile_call i32:$f), (CALL_IND $f)>;
def : Pat<(tile_return), (RET)>;
def : Pat<(brind i32:$target), (BR_IND i32:$target)>;
