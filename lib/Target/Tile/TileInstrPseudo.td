//===- TileInstrPseudo.td - Pseudo-instructions ------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

// The guarded forms of br and trap let execution continue, which takes other
// flags. Their guard is an ordinary operand, so that patterns can set it.
class GuardedForm<TileInst real, dag uses>
    : TilePseudo<(outs), uses, !cast<SchedWrite>(!head(real.SchedRW))> {
  let InOperandList = !con(uses, (ins PR:$guard, i32imm:$negate));
  let Real = real;
}

let isBranch = true, isTerminator = true in
def BR_IF : GuardedForm<BR, (ins Label:$target)>;

let hasSideEffects = true in
def TRAP_IF : GuardedForm<TRAP, (ins Text:$message)>;

// Calls need no frame of their own, so these only bracket them.
let Defs = [S30, S31], Uses = [S30, S31] in {
  def CALL_START : TilePseudo<(outs), (ins i32imm:$zero, i32imm:$also_zero)>;
  def CALL_END : TilePseudo<(outs), (ins i32imm:$zero, i32imm:$also_zero)>;
}

// The address of a stack object. Frame lowering turns it into an sadd.
let isAsCheapAsAMove = true, isReMaterializable = true in
def FRAME_ADDRESS
    : TilePseudo<(outs SR:$d), (ins Base:$base, Offset:$offset), WriteScalar>;

// Predicates and masks reach memory through a scavenged register.
let mayStore = true in {
  def SPILL_PREDICATE
      : TilePseudo<(outs), (ins PR:$p, Base:$base, Offset:$offset)>;
  def SPILL_MASK : TilePseudo<(outs), (ins MR:$m, Base:$base, Offset:$offset)>;
}
let mayLoad = true in {
  def RELOAD_PREDICATE
      : TilePseudo<(outs PR:$p), (ins Base:$base, Offset:$offset)>;
  def RELOAD_MASK : TilePseudo<(outs MR:$m), (ins Base:$base, Offset:$offset)>;
}
