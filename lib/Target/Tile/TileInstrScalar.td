//===- TileInstrScalar.td - Scalar, predicate and control --*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Encodings 1 to 127. Stored programs depend on them, so they never change.
//
//===----------------------------------------------------------------------===//

class ScalarBinary<int encoding, string mnemonic, Operand source,
                   string meaning, SchedWrite timing = WriteScalar>
    : TileInst<encoding, mnemonic, (outs SR:$d), (ins source:$a, source:$b),
               timing, meaning>;

class ScalarUnary<int encoding, string mnemonic, Operand source, string meaning>
    : TileInst<encoding, mnemonic, (outs SR:$d), (ins source:$a), WriteScalar,
               meaning>;

let Family = "Scalar ALU" in {
  let isMoveImm = true, isAsCheapAsAMove = true, isReMaterializable = true in
  def SMOV : ScalarUnary<2, "smov", Src,
                         "d = a, which may also be the address of a function.">;
  def SSEL : TileInst<3, "ssel", (outs SR:$d), (ins PR:$p, Src:$a, Src:$b),
                      WriteScalar, "d = a if p is set, else b.">;

  foreach I = !range(IntBinary) in {
    defvar Op = IntBinary[I];
    def S#Upper<Op.Name>.Name
        : ScalarBinary<!add(4, I), "s" # Op.Name, Src, Op.Meaning>;
  }
  foreach I = !range(IntMultiplies) in {
    defvar Op = IntMultiplies[I];
    def S#Upper<Op.Name>.Name
        : ScalarBinary<!add(16, I), "s" # Op.Name, Src, Op.Meaning>;
  }
  foreach I = !range(IntUnary) in {
    defvar Op = IntUnary[I];
    def S#Upper<Op.Name>.Name
        : ScalarUnary<!add(19, I), "s" # Op.Name, Src, Op.Meaning>;
  }

  def SDIV : ScalarBinary<21, "sdiv", Src,
      "d = a / b, signed and truncated; -1 if b is 0, and a on overflow.",
      WriteScalarDivide>;
  def SDIVU : ScalarBinary<22, "sdivu", Src,
      "d = a / b, unsigned; all ones if b is 0.", WriteScalarDivide>;
  def SREM : ScalarBinary<23, "srem", Src,
      "d = the remainder of sdiv; a if b is 0.", WriteScalarDivide>;
  def SREMU : ScalarBinary<24, "sremu", Src,
      "d = the remainder of sdivu; a if b is 0.", WriteScalarDivide>;

  foreach I = !range(FloatBinary) in {
    defvar Op = FloatBinary[I];
    def S#Upper<Op.Name>.Name#_F32
        : ScalarBinary<!add(25, I), "s" # Op.Name # ".f32", FSrc, Op.Meaning>;
  }
  foreach I = !range(FloatRoundings) in {
    defvar Op = FloatRoundings[I];
    def S#Upper<Op.Name>.Name#_F32
        : ScalarUnary<!add(30, I), "s" # Op.Name # ".f32", FSrc, Op.Meaning>;
  }
  def SCVT_S32_F32 : ScalarUnary<34, "scvt.s32.f32", FSrc, ToIntMeaning>;
  def SCVT_F32_S32 : ScalarUnary<35, "scvt.f32.s32", Src, ToFloatMeaning>;
}

class ScalarCompare<int encoding, Comparison cmp, string suffix, Operand source>
    : TileInst<encoding, "scmp." # cmp.Name # suffix, (outs PR:$p),
               (ins source:$a, source:$b), WriteScalarCompare,
               "p = whether " # cmp.Meaning # ".">;

class PredicateBinary<int encoding, string name>
    : TileInst<encoding, "p" # name, (outs PR:$p), (ins PR:$a, PR:$b),
               WriteScalarCompare, "p = a " # name # " b.">;

let Family = "Predicates" in {
  foreach I = !range(IntComparisons) in
    def SCMP_#Upper<IntComparisons[I].Name>.Name
        : ScalarCompare<!add(48, I), IntComparisons[I], "", Src>;
  foreach I = !range(FloatComparisons) in
    def SCMP_#Upper<FloatComparisons[I].Name>.Name#_F32
        : ScalarCompare<!add(58, I), FloatComparisons[I], ".f32", FSrc>;

  def PAND : PredicateBinary<72, "and">;
  def POR : PredicateBinary<73, "or">;
  def PXOR : PredicateBinary<74, "xor">;
  def PNOT : TileInst<75, "pnot", (outs PR:$p), (ins PR:$a), WriteScalarCompare,
                      "p = not a.">;
}

let Family = "Control", hasSideEffects = true in {
  def NOP : TileInst<1, "nop", (outs), (ins), WriteNop,
                     "Does nothing, and takes no slot.">;

  let isTerminator = true, isBarrier = true, hasSideEffects = false in {
    let isBranch = true in
    def BR : TileInst<96, "br", (outs), (ins Label:$target), WriteBranch,
        "Goes to the target once the bundles in the delay slots have issued. "
        "Those issue whether or not the guard holds, and contain no branch.">;
    let isBranch = true, isIndirectBranch = true in
    def BR_IND : TileInst<97, "br.ind", (outs), (ins SR:$target), WriteBranch,
                          "As br, to the code address in a register.">;
    let isReturn = true, Uses = [S29] in
    def RET : TileInst<98, "ret", (outs), (ins), WriteBranch,
        "As br, to the address in s29. Address 0 ends the program.">;
  }

  let isCall = true, Defs = [S29] in {
    def CALL : TileInst<99, "call", (outs), (ins Label:$target), WriteBranch,
        "As br, and sets s29 to the address of the bundle after the delay "
        "slots.">;
    def CALL_IND : TileInst<100, "call.ind", (outs), (ins SR:$target),
        WriteBranch, "As call, to the code address in a register.">;
  }

  def TRAP : TileInst<101, "trap", (outs), (ins Text:$message), WriteScalar,
                      "Stops the program with an error.">;
  def PRINT : TileInst<102, "print", (outs), (ins Text:$text), WriteScalar,
                       "Writes the text to the host's output.">;
  def PRINT_S32 : TileInst<103, "print.s32", (outs), (ins Src:$a), WriteScalar,
                           "Writes a as a signed decimal.">;
  def PRINT_U32 : TileInst<104, "print.u32", (outs), (ins Src:$a), WriteScalar,
                           "Writes a as an unsigned decimal.">;
  def PRINT_F32 : TileInst<105, "print.f32", (outs), (ins FSrc:$a), WriteScalar,
                           "Writes a as the shortest decimal that reads back.">;
}

let Family = "Control", hasSideEffects = true, mayLoad = true, mayStore = true in {
  def HOST_SEND : TileInst<109, "host.send", (outs), (ins Src:$channel),
      WriteScalar, "Gives the host the array in the buffer of the channel.">;
  def HOST_RECEIVE : TileInst<110, "host.receive", (outs), (ins Src:$channel),
      WriteScalar, "Has the host fill the buffer of the channel.">;
}

// docs/watches.md describes the rules.
let Family = "Watches", hasSideEffects = true in {
  let isMeta = true in {
    def WATCH : TileInst<106, "watch", (outs), (ins Text:$rule), WriteNop,
        "Has the simulator apply the rule. It is no part of the machine: it "
        "takes no slot and no immediate, and never stalls.">;
    def WATCH_SET : TileInst<107, "watch.set", (outs), (ins Src:$cell, Src:$a),
        WriteNop,
        "Keeps a for later rules, and is as free as watch. Both see the "
        "results of the operations before them in their own bundle.">;
  }
  def WATCH_GET : TileInst<108, "watch.get", (outs SR:$d), (ins Text:$rule),
                           WriteScalar, "d = the value of the rule.">;
}
