//===- TileFeatures.td - What a generation may lack --------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

include "llvm/Target/Target.td"
include "llvm/TableGen/SearchableTable.td"

class TileFeature<string name, string description>
    : SubtargetFeature<name, "Has" # !subst("Feature", "", NAME), "true",
                       description>,
      Predicate<"Subtarget->has" # !subst("Feature", "", NAME) # "()"> {
  string Enumerator = !subst("Feature", "", NAME);
  TileFeature Id = !cast<TileFeature>(NAME);
}

// The matrix unit.
def FeatureMxuPacked
    : TileFeature<"mxu-bf16", "Packed bf16 matrix operands">;
def FeatureMxuInt8 : TileFeature<"mxu-int8", "8-bit integer matrix operands">;
def FeatureMxuInt4 : TileFeature<"mxu-int4", "4-bit integer matrix operands">;
def FeatureMxuE5M2 : TileFeature<"mxu-e5m2", "f8E5M2 matrix operands">;
def FeatureMxuE4M3B11
    : TileFeature<"mxu-e4m3b11", "f8E4M3B11FNUZ matrix operands">;
def FeatureMxuE4M3FN : TileFeature<"mxu-e4m3fn", "f8E4M3FN matrix operands">;
def FeatureMxuAccumulators
    : TileFeature<"mxu-accumulators",
                  "Matrix results go to accumulators instead of a queue">;

// The vector ALU.
def FeatureValuBF16
    : TileFeature<"valu-bf16", "Packed bf16 arithmetic and reductions">;
def FeatureValuI16 : TileFeature<"valu-i16", "Packed 16-bit add and subtract">;
def FeatureValuMulI32
    : TileFeature<"valu-mul-i32", "32-bit integer vector multiply">;
def FeatureCompareBF16 : TileFeature<"compare-bf16", "Packed bf16 compare">;
def FeatureMaskHalves
    : TileFeature<"mask-halves", "Masks hold a bit for each 16-bit element">;
def FeatureMaskBytes
    : TileFeature<"mask-bytes", "Masks hold a bit for each 8-bit element">;
def FeaturePackInt8
    : TileFeature<"pack-int8", "Pack and unpack of 8- and 4-bit integers">;
def FeatureConvertBF16Int
    : TileFeature<"convert-bf16-int",
                  "Conversion between bf16 and 8- or 4-bit integers">;
def FeatureConvertFP8
    : TileFeature<"convert-fp8", "Conversion between bf16 and 8-bit floats">;
def FeatureStochasticRound
    : TileFeature<"stochastic-round", "Stochastic rounding of floats">;

// Data movement.
def FeatureGatherLanes
    : TileFeature<"gather-lanes", "Gather across the lanes of a register">;
def FeatureGatherSublanes
    : TileFeature<"gather-sublanes",
                  "Gather across the sublanes of a register">;
def FeatureGatherPacked
    : TileFeature<"gather-packed", "Gather of 16- and 8-bit elements">;
def FeatureRotateSublanes
    : TileFeature<"rotate-sublanes", "Sublane rotation by any distance">;
def FeatureRotateStrided
    : TileFeature<"rotate-strided",
                  "Lane rotation whose distance grows with the sublane">;
def FeatureTranspose16
    : TileFeature<"transpose-b16", "Transpose of packed 16-bit data">;
def FeatureTranspose8
    : TileFeature<"transpose-b8", "Transpose of packed 8-bit data">;
def FeatureShuffledLoad
    : TileFeature<"shuffled-load", "Loads that pick a row for each sublane">;
def FeatureShuffledStore
    : TileFeature<"shuffled-store", "Stores that pick a row for each sublane">;
def FeatureCombineHalves
    : TileFeature<"combine-halves", "Joining halves of two registers">;

def Feature : GenericEnum {
  let FilterClass = "TileFeature";
  let NameField = "Enumerator";
}

def FeatureTable : GenericTable {
  let FilterClass = "TileFeature";
  let CppTypeName = "FeatureInfo";
  let Fields = ["Id", "Name", "Desc"];
  string TypeOf_Id = "Feature";
}
