//===- TileInstrUnits.td - Units with result queues --------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Encodings 512 to 767. A push hands a register to a unit, and results leave
// the unit's queue in order. A result holds its place from the push on; pushing
// past the queue's depth, or popping with no result on its way, is a fault.
//
//===----------------------------------------------------------------------===//

// A push with one result, and its value form: a pseudo-instruction that the
// scheduler gives a unit and splits into the push and a pop.
multiclass Push<int encoding, string mnemonic, UnitKind unit, dag uses,
                SchedWrite timing, string description> {
  let UsesUnit = unit, Results = 1 in {
    let hasSideEffects = true in
    def "" : TileInst<encoding, mnemonic, (outs),
                      !if(!eq(unit, Eup), uses, !con((ins Unit:$unit), uses)),
                      timing, description>;
    // Explicit pushes use the cross-lane queues too, so those value forms must
    // stay where the program put them.
    let Real = !cast<Instruction>(NAME), hasSideEffects = !eq(unit, Xlu) in
    def _VALUE : TilePseudo<(outs VR:$d), uses, timing>;
  }
}

class Pop<int encoding, string mnemonic, UnitKind unit, dag uses,
          SchedWrite timing, string description = "d = the oldest result.">
    : TileInst<encoding, mnemonic, (outs VR:$d), uses, timing, description> {
  let UsesUnit = unit;
  let IsPop = true;
  let hasSideEffects = true;
}

multiclass EupPush<int encoding, string mnemonic, string meaning>
    : Push<encoding, mnemonic, Eup, (ins VR:$a), WriteEupPush,
           "Queues " # meaning # ", within 2 ULP.">;

let Family = "Transcendental unit" in {
  def EUP_POP : Pop<512, "eup.pop", Eup, (ins), WriteEupPop>;
  defm EUP_RCP_F32 : EupPush<513, "eup.rcp.f32", "1 / a">;
  defm EUP_RSQRT_F32 : EupPush<514, "eup.rsqrt.f32", "1 / sqrt(a)">;
  defm EUP_EXP2_F32 : EupPush<515, "eup.exp2.f32", "2 to the power a">;
  defm EUP_LOG2_F32 : EupPush<516, "eup.log2.f32", "log2(a)">;
  defm EUP_TANH_F32 : EupPush<517, "eup.tanh.f32", "tanh(a)">;
  let Requires = [FeatureValuBF16] in {
    defm EUP_EXP2_BF16 : EupPush<518, "eup.exp2.bf16", "exp2 of each half">;
    defm EUP_LOG2_BF16 : EupPush<519, "eup.log2.bf16", "log2 of each half">;
    defm EUP_TANH_BF16 : EupPush<520, "eup.tanh.bf16", "tanh of each half">;
  }
}

multiclass XluPermute<int encoding, string mnemonic, dag uses, string meaning>
    : Push<encoding, mnemonic, Xlu, !con((ins VR:$a), uses), WriteXluPermute,
           "Queues r, where " # meaning # ".">;

multiclass XluReduce<int encoding, string mnemonic, string meaning>
    : Push<encoding, mnemonic, Xlu, (ins VR:$a), WriteXluReduce,
           "Queues, in every lane of each row, " # meaning # ".">;

multiclass XluTranspose<int encoding, string mnemonic, string rows> {
  let UsesUnit = Xlu, hasSideEffects = true in {
    def "" : TileInst<encoding, mnemonic, (outs), (ins Unit:$unit, VR:$a),
        WriteXluTranspose,
        "Appends the " # rows # " rows of a to the unit's 128 x 128 matrix.">;
    def _END : TileInst<!add(encoding, 1), mnemonic # ".end", (outs),
        (ins Unit:$unit, VR:$a, Field:$results), WriteXluTranspose,
        "Appends the last rows; missing ones are zero. Queues the first "
        "`results` registers of the transpose, which are ready one interval "
        "apart. The first is ready the latency after the first push, and no "
        "sooner than the latency less 15 intervals after this one.">;
  }
}

let Family = "Cross-lane unit" in {
  def XLU_POP : Pop<544, "xlu.pop", Xlu, (ins Unit:$unit), WriteXluPop>;
  defm XLU_ROTATE : XluPermute<545, "xlu.rotate", (ins Src:$n),
                               "r[s, (l + n) mod 128] = a[s, l]">;
  let Requires = [FeatureRotateStrided] in
  defm XLU_ROTATE_STRIDED : XluPermute<546, "xlu.rotate.strided",
      (ins Src:$n, Src:$step), "r[s, (l + n + s * step) mod 128] = a[s, l]">;
  defm XLU_BROADCAST : XluPermute<547, "xlu.broadcast", (ins Src:$lane),
                                  "r[s, l] = a[s, lane mod 128]">;
  let Requires = [FeatureGatherLanes] in
  defm XLU_GATHER : XluPermute<548, "xlu.gather", (ins VR:$index),
                               "r[s, l] = a[s, index[s, l] mod 128]">;
  let Requires = [FeatureGatherPacked] in
  defm XLU_GATHER_B16 : XluPermute<549, "xlu.gather.b16", (ins VR:$index),
      "each of the 16 rows of 16-bit elements is gathered as by xlu.gather">;

  defm XLU_ADD_F32 : XluReduce<552, "xlu.add.f32",
      "its sum, by adding the upper half of the lanes to the lower, seven "
      "times">;
  defm XLU_MAX_F32 : XluReduce<553, "xlu.max.f32", "its maximum, as vmax.f32">;
  defm XLU_MIN_F32 : XluReduce<554, "xlu.min.f32", "its minimum, as vmin.f32">;
  defm XLU_ARGMAX_F32 : XluReduce<555, "xlu.argmax.f32",
      "the highest lane that holds a NaN or, if none does, the maximum">;
  defm XLU_ARGMIN_F32 : XluReduce<556, "xlu.argmin.f32",
      "the highest lane that holds a NaN or, if none does, the minimum">;
  let Requires = [FeatureValuBF16] in {
    defm XLU_ADD_BF16 : XluReduce<557, "xlu.add.bf16",
                                  "its sum as by xlu.add.f32, rounded to bf16">;
    defm XLU_MAX_BF16 : XluReduce<558, "xlu.max.bf16", "its bf16 maximum">;
    defm XLU_MIN_BF16 : XluReduce<559, "xlu.min.bf16", "its bf16 minimum">;
  }

  defm XLU_TRANSPOSE : XluTranspose<560, "xlu.transpose", "8 32-bit">;
  let Requires = [FeatureTranspose16] in
  defm XLU_TRANSPOSE_B16 : XluTranspose<562, "xlu.transpose.b16", "16 16-bit">;
  let Requires = [FeatureTranspose8] in
  defm XLU_TRANSPOSE_B8 : XluTranspose<564, "xlu.transpose.b8", "32 8-bit">;
}

class MatrixType<string name, int rows, SchedWrite timing,
                 list<TileFeature> requires> {
  string Name = name;
  int Rows = rows;
  SchedWrite Timing = timing;
  list<TileFeature> Requires = requires;
}

defvar MatrixTypes = [
  MatrixType<"f32", 8, WriteMxuPush, []>,
  MatrixType<"bf16", 16, WriteMxuPushPacked, [FeatureMxuPacked]>,
  MatrixType<"s8", 32, WriteMxuPushPacked, [FeatureMxuInt8]>,
  MatrixType<"u8", 32, WriteMxuPushPacked, [FeatureMxuInt8]>,
  MatrixType<"s4", 64, WriteMxuPushPacked, [FeatureMxuInt4]>,
  MatrixType<"u4", 64, WriteMxuPushPacked, [FeatureMxuInt4]>,
  MatrixType<"e5m2", 32, WriteMxuPushFP8, [FeatureMxuE5M2]>,
  MatrixType<"e4m3b11", 32, WriteMxuPushFP8, [FeatureMxuE4M3B11]>,
  MatrixType<"e4m3fn", 32, WriteMxuPushFP8, [FeatureMxuE4M3FN]>];

class MxuInst<int encoding, string mnemonic, dag uses, SchedWrite timing,
              string description>
    : TileInst<encoding, mnemonic, (outs), !con((ins Unit:$unit), uses), timing,
               description> {
  let UsesUnit = Mxu;
  let hasSideEffects = true;
}

// The unit rounds f32 operands to bf16. Products are exact, and are added in
// the order of k: in f32, or in 32-bit integers if both operands are integers.
// Mixing a float with an integer operand is a fault.
let Family = "Matrix unit" in {
  let Excludes = [FeatureMxuAccumulators] in
  def MXU_POP : Pop<576, "mxu.pop", Mxu, (ins Unit:$unit), WriteMxuPop>;
  let Requires = [FeatureMxuAccumulators] in
  def MXU_READ : Pop<577, "mxu.read", Mxu,
      (ins Unit:$unit, Src:$accumulator, Field:$half), WriteMxuPop,
      "d = 128 columns (half 0 or 1) of an accumulator, once all that was "
      "added to it has arrived. Clears those columns. Accumulators start at 0, "
      "and their numbers wrap around.">;
  def MXU_LATCH : MxuInst<578, "mxu.latch", (ins), WriteMxuLatch,
      "The staged weights become the ones that later rows are multiplied by; "
      "what was not staged is zero. Staging starts again.">;
  def MXU_PREPARE : MxuInst<579, "mxu.prepare", (ins VR:$a), WriteMxuPrepare,
      "On a 256-wide unit, gives columns 128 to 255 of the rows of the unit's "
      "next mxu.weights, mxu.push or mxu.add. Without it they are zero.">;

  foreach I = !range(MatrixTypes) in {
    defvar T = MatrixTypes[I];
    defvar Suffix = Upper<T.Name>.Name;
    defvar Operand = "the " # T.Rows # " " # T.Name # " rows of a";
    let Requires = T.Requires in {
      def MXU_WEIGHTS_#Suffix : MxuInst<!add(592, I), "mxu.weights." # T.Name,
          (ins VR:$a), WriteMxuWeights,
          "Stages " # Operand # " as the next rows of the weights.">;
      def MXU_WEIGHTS_T_#Suffix : MxuInst<!add(608, I),
          "mxu.weights.t." # T.Name, (ins VR:$a),
          !if(!eq(T.Rows, 8), WriteMxuWeights, WriteMxuWeightsTransposed),
          "Stages " # Operand # " as the next columns of the weights.">;
      let Results = !div(T.Rows, 8), Excludes = [FeatureMxuAccumulators] in
      def MXU_PUSH_#Suffix : MxuInst<!add(624, I), "mxu.push." # T.Name,
          (ins VR:$a), T.Timing,
          "Multiplies " # Operand # " by the weights. Queues each 8 rows of "
          "the product, as a left and a right register on a 256-wide unit. "
          "After the first, groups of rows are ready evenly over the interval.">;
    }
    let Results = !div(T.Rows, 8),
        Requires = T.Requires # [FeatureMxuAccumulators] in
    def MXU_ADD_#Suffix : MxuInst<!add(640, I), "mxu.add." # T.Name,
        (ins VR:$a, Src:$accumulator), T.Timing,
        "As mxu.push, but adds each 8 rows of the product to consecutive "
        "accumulators, from the given one on.">;
  }
}
