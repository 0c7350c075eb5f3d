//===- TileInstrVector.td - Vector ALU and masks -----------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Encodings 128 to 383. A vector register is 8 sublanes of 128 lanes of 32-bit
// words. A packed word holds its first element in its lowest bits. A mask has a
// bit for each byte; only packed comparisons and vmask set those of a word
// differently.
//
//===----------------------------------------------------------------------===//

class VectorBinary<int encoding, string mnemonic, string meaning,
                   Operand source = VSrc, SchedWrite timing = WriteValu>
    : TileInst<encoding, mnemonic, (outs VR:$d), (ins source:$a, source:$b),
               timing, meaning>;

class VectorUnary<int encoding, string mnemonic, string meaning,
                  Operand source = VSrc>
    : TileInst<encoding, mnemonic, (outs VR:$d), (ins source:$a), WriteValu,
               meaning>;

class FloatTiming<AluOperation op> {
  SchedWrite Write = !cond(!eq(op.Name, "mul") : WriteValuMultiply,
                           !eq(op.Name, "add") : WriteValuAdd,
                           !eq(op.Name, "sub") : WriteValuAdd,
                           true : WriteValu);
}

let Family = "Vector ALU" in {
  let isAsCheapAsAMove = true, isReMaterializable = true in {
    def VMOV : VectorUnary<128, "vmov", "d = a.">;
    def VIOTA : TileInst<129, "viota", (outs VR:$d), (ins), WriteValu,
                         "d = 128 * sublane + lane.">;
  }
  def VSEL : TileInst<130, "vsel", (outs VR:$d), (ins MR:$m, VSrc:$a, VSrc:$b),
                      WriteValuSelect,
                      "d = a in the bytes where m is set, else b.">;
  def VANDN : VectorBinary<131, "vandn", "d = a and not b.">;

  foreach I = !range(IntBinary) in {
    defvar Op = IntBinary[I];
    def V#Upper<Op.Name>.Name
        : VectorBinary<!add(132, I), "v" # Op.Name, Op.Meaning>;
  }
  let Requires = [FeatureValuMulI32] in
  foreach I = !range(IntMultiplies) in {
    defvar Op = IntMultiplies[I];
    def V#Upper<Op.Name>.Name : VectorBinary<!add(144, I), "v" # Op.Name,
                                             Op.Meaning, VSrc,
                                             WriteValuMultiply>;
  }
  foreach I = !range(IntUnary) in {
    defvar Op = IntUnary[I];
    def V#Upper<Op.Name>.Name
        : VectorUnary<!add(147, I), "v" # Op.Name, Op.Meaning>;
  }

  foreach I = !range(FloatBinary) in {
    defvar Op = FloatBinary[I];
    def V#Upper<Op.Name>.Name#_F32
        : VectorBinary<!add(149, I), "v" # Op.Name # ".f32", Op.Meaning, VFSrc,
                       FloatTiming<Op>.Write>;
    let Requires = [FeatureValuBF16] in
    def V#Upper<Op.Name>.Name#_BF16
        : VectorBinary<!add(154, I), "v" # Op.Name # ".bf16",
                       "In each half: " # Op.Meaning, VSrc,
                       FloatTiming<Op>.Write>;
  }
  foreach I = !range(FloatRoundings) in {
    defvar Op = FloatRoundings[I];
    def V#Upper<Op.Name>.Name#_F32
        : VectorUnary<!add(159, I), "v" # Op.Name # ".f32", Op.Meaning, VFSrc>;
  }
  def VCVT_S32_F32 : VectorUnary<163, "vcvt.s32.f32", ToIntMeaning, VFSrc>;
  def VCVT_F32_S32 : VectorUnary<164, "vcvt.f32.s32", ToFloatMeaning>;

  let Requires = [FeatureValuI16] in {
    def VADD_I16 : VectorBinary<165, "vadd.i16", "In each half: d = a + b.">;
    def VSUB_I16 : VectorBinary<166, "vsub.i16", "In each half: d = a - b.">;
  }

  let Requires = [FeatureStochasticRound] in
  def VROUND_STOCHASTIC : TileInst<167, "vround.stochastic", (outs VR:$d),
      (ins VFSrc:$a, VSrc:$random, Field:$bits), WriteValu,
      "d = the f32 a with its lowest `bits` bits (1 to 23) cleared, after "
      "adding that many low bits of `random` to them. NaN and infinity pass "
      "unchanged.">;

  let hasSideEffects = true in {
    def VPRNG_SEED : TileInst<168, "vprng.seed", (outs), (ins VSrc:$a),
        WritePrng, "Seeds the generator of each word from a and its position.">;
    def VPRNG : TileInst<169, "vprng", (outs VR:$d), (ins), WritePrng,
                         "d = the next random bits of each word's generator.">;
  }

  def VEXTRACT : TileInst<170, "vextract", (outs SR:$d), (ins VR:$a),
                          WriteVectorToScalar,
                          "d = the word of a in sublane 0, lane 0.">;
}

class SublaneMove<int encoding, string mnemonic, dag uses, string meaning>
    : TileInst<encoding, mnemonic, (outs VR:$d), uses, WriteValuRotate, meaning>;

let Family = "Moves between sublanes" in {
  def VROT1 : SublaneMove<176, "vrot1", (ins VR:$a),
                          "Sublane s of a goes to sublane (s + 1) mod 8.">;
  let Requires = [FeatureRotateSublanes] in
  def VROT : SublaneMove<177, "vrot", (ins VR:$a, Src:$n),
                         "Sublane s of a goes to sublane (s + n) mod 8.">;
  let Requires = [FeatureGatherSublanes] in
  def VGATHER : SublaneMove<178, "vgather", (ins VR:$a, VSrc:$index),
                            "d[s, l] = a[index[s, l] mod 8, l].">;
  let Requires = [FeatureGatherPacked] in {
    def VGATHER_B16 : SublaneMove<179, "vgather.b16", (ins VR:$a, VSrc:$index),
        "As vgather, on 16 rows of 16-bit elements and indices.">;
    def VGATHER_B8 : SublaneMove<180, "vgather.b8", (ins VR:$a, VSrc:$index),
        "As vgather, on 32 rows of 8-bit elements and indices.">;
  }
  let Requires = [FeatureCombineHalves] in {
    def VCOMBINE_LO : SublaneMove<181, "vcombine.lo", (ins VR:$a, VR:$b),
        "d = sublanes 0 to 3 of a, then those of b.">;
    def VCOMBINE_HI : SublaneMove<182, "vcombine.hi", (ins VR:$a, VR:$b),
        "d = sublanes 4 to 7 of a, then those of b.">;
  }
}

// A conversion between a wide and a narrow element type. A register of
// elements that are p to a word has 8p rows: row r is element r mod p of
// sublane r div p.
class Packing<string name, string wide, string narrow, int ratio,
              list<TileFeature> requires = []> {
  string Name = name;
  string Wide = wide;
  string Narrow = narrow;
  int Ratio = ratio;
  list<TileFeature> Requires = requires;
}

defvar Packs = [
  Packing<"bf16", "f32", "bf16 (to nearest even; subnormals flush, keeping "
                         "their sign; NaN becomes 0x7fc0)", 2>,
  Packing<"b16", "32-bit", "their low 16 bits", 2>,
  Packing<"b8", "16-bit", "their low 8 bits", 2, [FeaturePackInt8]>,
  Packing<"b4", "8-bit", "their low 4 bits", 2, [FeaturePackInt8]>,
  Packing<"s8.bf16", "bf16", "signed 8-bit integers (truncated and saturated; "
                             "NaN gives 0)", 2, [FeatureConvertBF16Int]>,
  Packing<"e5m2.bf16", "bf16", "f8E5M2 (to nearest even)", 2,
          [FeatureConvertFP8]>,
  Packing<"e4m3fn.bf16", "bf16", "f8E4M3FN (to nearest even; overflow gives "
                                 "NaN)", 2, [FeatureConvertFP8]>];

defvar Unpacks = [
  Packing<"bf16", "f32, keeping all bits", "bf16", 2>,
  Packing<"s16", "32 bits", "signed 16-bit", 2>,
  Packing<"u16", "32 bits", "unsigned 16-bit", 2>,
  Packing<"s8", "32 bits", "signed 8-bit", 4, [FeaturePackInt8]>,
  Packing<"u8", "32 bits", "unsigned 8-bit", 4, [FeaturePackInt8]>,
  Packing<"s4", "32 bits", "signed 4-bit", 8, [FeaturePackInt8]>,
  Packing<"u4", "32 bits", "unsigned 4-bit", 8, [FeaturePackInt8]>,
  Packing<"bf16.s8", "bf16", "signed 8-bit", 2, [FeatureConvertBF16Int]>,
  Packing<"bf16.s4", "bf16", "signed 4-bit", 4, [FeatureConvertBF16Int]>,
  Packing<"bf16.e5m2", "bf16", "f8E5M2", 2, [FeatureConvertFP8]>,
  Packing<"bf16.e4m3fn", "bf16", "f8E4M3FN", 2, [FeatureConvertFP8]>];

let Family = "Pack and unpack" in {
  foreach I = !range(Packs) in {
    defvar P = Packs[I];
    defvar Converts = "Converts the " # P.Wide # " elements of a and b to " #
                      P.Narrow # ". ";
    let Requires = P.Requires in {
      def VPACK_C_#Upper<P.Name>.Name : VectorBinary<!add(192, I),
          "vpack.c." # P.Name,
          Converts # "d has the rows of a, then those of b.">;
      def VPACK_I_#Upper<P.Name>.Name : VectorBinary<!add(208, I),
          "vpack.i." # P.Name,
          Converts # "Row 2r of d is row r of a, and row 2r + 1 is row r of b.">;
    }
  }

  foreach I = !range(Unpacks) in {
    defvar P = Unpacks[I];
    defvar Widens = "Widens " # P.Narrow # " elements of a to " # P.Wide #
                    ", with `part` below " # P.Ratio # ". ";
    let Requires = P.Requires in {
      def VUNPACK_C_#Upper<P.Name>.Name : TileInst<!add(224, I),
          "vunpack.c." # P.Name, (outs VR:$d), (ins VSrc:$a, Field:$part),
          WriteValu, Widens # "d has that run of a's rows.">;
      def VUNPACK_I_#Upper<P.Name>.Name : TileInst<!add(240, I),
          "vunpack.i." # P.Name, (outs VR:$d), (ins VSrc:$a, Field:$part),
          WriteValu, Widens # "Row r of d is row " # P.Ratio # "r + part.">;
    }
  }
}

class VectorCompare<int encoding, Comparison cmp, string suffix, Operand source>
    : TileInst<encoding, "vcmp." # cmp.Name # suffix, (outs MR:$m),
               (ins source:$a, source:$b), WriteValuSelect,
               "m = whether " # cmp.Meaning # ".">;

class MaskBinary<int encoding, string mnemonic, string meaning>
    : TileInst<encoding, mnemonic, (outs MR:$m), (ins MR:$a, MR:$b), WriteMisc,
               "m = a " # meaning # " b.">;

let Family = "Masks" in {
  foreach I = !range(IntComparisons) in
    def VCMP_#Upper<IntComparisons[I].Name>.Name
        : VectorCompare<!add(256, I), IntComparisons[I], "", VSrc>;
  foreach I = !range(FloatComparisons) in {
    defvar Cmp = FloatComparisons[I];
    def VCMP_#Upper<Cmp.Name>.Name#_F32
        : VectorCompare<!add(266, I), Cmp, ".f32", VFSrc>;
    let Requires = [FeatureCompareBF16] in
    def VCMP_#Upper<Cmp.Name>.Name#_BF16
        : VectorCompare<!add(280, I), Cmp, ".bf16", VSrc>;
  }

  let Requires = [FeatureMaskHalves] in
  def VMASK_B16 : TileInst<294, "vmask.b16", (outs MR:$m), (ins VSrc:$a),
      WriteValuSelect, "m = whether each half of a is not zero.">;
  let Requires = [FeatureMaskBytes] in
  def VMASK_B8 : TileInst<295, "vmask.b8", (outs MR:$m), (ins VSrc:$a),
      WriteValuSelect, "m = whether each byte of a is not zero.">;

  def MAND : MaskBinary<304, "mand", "and">;
  def MOR : MaskBinary<305, "mor", "or">;
  def MXOR : MaskBinary<306, "mxor", "xor">;
  def MANDN : MaskBinary<307, "mandn", "and not">;
  def MNOT : TileInst<308, "mnot", (outs MR:$m), (ins MR:$a), WriteMisc,
                      "m = not a.">;
  let isAsCheapAsAMove = true, isReMaterializable = true in
  def MRECT : TileInst<309, "mrect", (outs MR:$m),
      (ins Src:$top, Src:$bottom, Src:$left, Src:$right), WriteMisc,
      "m = whether top <= sublane < bottom and left <= lane < right, signed.">;
}
