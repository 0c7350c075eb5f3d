//===- TileProcessors.td - The TPU generations -------------*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/machine-model.md gives the source of each figure, and says which are
// assumed. Figures are for one TensorCore.
//
//===----------------------------------------------------------------------===//

class EarlyModel : TileModel {
  let ValuSlots = 2;
  let LoadSlots = 1;
  let PushSlots = 1;
  let PopSlots = 1;
  let DmaTakesBothScalarSlots = false;
  let CrossLaneUnits = 1;
  let CompareLatency = 1;
  let ScalarLoadLatency = 4;
  let ValuLatency = 1;
  let ValuRotateLatency = 1;
  let StoreToLoadLatency = 5;
  let VectorToScalarLatency = 42;
  let EupLatency = 4;
  let XluPermuteLatency = 92;
  let XluReduceLatency = 92;
  let XluTransposeLatency = 126;
  let XluInterval = 8;
  let MxuInterval = 8;
  let MxuWeightInterval = 8;
  let MxuPopInterval = 8;
}

def V2Model : EarlyModel {
  let MatrixUnits = 1;
  let MxuLatency = 88;
}

def V3Model : EarlyModel {
  let MatrixUnits = 2;
  let MxuLatency = 66;
}

def V4Model : EarlyModel {
  let ValuAddSlots = 1;
  let ValuMultiplySlots = 1;
  let PushSlots = 2;
  let PopSlots = 2;
  let MatrixUnits = 4;
  let CrossLaneUnits = 2;
  let ScalarLoadInterval = 4;
  let ValuRotateLatency = 2;
  let EupLatency = 7;
  let EupInterval = 2;
  let XluPermuteLatency = 69;
  let XluReduceLatency = 79;
  let MxuLatency = 83;
  let MxuPopInterval = 1;
}

class LateModel : TileModel {
  let ValuSlots = 4;
  let PushSlots = 2;
  let PopSlots = 2;
  let DmaTakesBothScalarSlots = true;
  let CompareLatency = 2;
  let ScalarLoadLatency = 6;
  let ValuLatency = 2;
  let ValuRotateLatency = 2;
  let StoreToLoadLatency = 7;
  let VectorToScalarLatency = 49;
  let XluPermuteLatency = 114;
}

def V5Model : LateModel {
  let LoadSlots = 3;
  let MatrixUnits = 4;
  let CrossLaneUnits = 3;
  let EupLatency = 6;
  let XluReduceLatency = 115;
  let XluTransposeLatency = 164;
  let XluInterval = 8;
  let MxuLatency = 131;
  let MxuInterval = 8;
  let MxuWeightInterval = 8;
  let MxuPopInterval = 1;
}

class WideModel : LateModel {
  let LoadSlots = 2;
  let MiscAccessesMemory = true;
  let MatrixUnits = 2;
  let CrossLaneUnits = 2;
  let EupLatency = 13;
  let XluReduceLatency = 141;
  let XluInterval = 4;
  let MxuInterval = 4;
  let MxuWeightInterval = 4;
  let MxuTransposedWeightInterval = 8;
  let MxuPopInterval = 1;
}

def V6Model : WideModel {
  let XluTransposeLatency = 124;
  let MxuLatency = 192;
}

def V7Model : WideModel {
  let XluTransposeLatency = 127;
  let MxuLatency = 212;
  let MxuFP8Interval = 8;
}

defm V2 : Prices<V2Model>;
defm V3 : Prices<V3Model>;
defm V4 : Prices<V4Model>;
defm V5 : Prices<V5Model>;
defm V6 : Prices<V6Model>;
defm V7 : Prices<V7Model>;

// include/tile/Target/Machine.h explains the fields of these two classes.
class Interconnect<int axes, int longest, int chips, int link> {
  int Axes = axes;
  int LongestAxis = longest;
  int MostChips = chips;
  int WrapLength = longest;
  bit WrapsInCubes = false;
  int DevicesPerChip = 1;
  int LinkMegabytesPerSecond = link;
  int HopNanoseconds = 461;
  int CopyNanoseconds = 743;
  int SignalNanoseconds = 248;
  int OnChipMegabytesPerSecond = !mul(6, link);
  int OnChipCopyNanoseconds = 314;
  int OnChipSignalNanoseconds = 76;

  code Initializer = !interleave([
    ".Axes = " # Axes,
    ".LongestAxis = " # LongestAxis,
    ".MostChips = " # MostChips,
    ".WrapLength = " # WrapLength,
    ".WrapsInCubes = " # !cast<int>(WrapsInCubes),
    ".DevicesPerChip = " # DevicesPerChip,
    ".LinkMegabytesPerSecond = " # LinkMegabytesPerSecond,
    ".HopNanoseconds = " # HopNanoseconds,
    ".CopyNanoseconds = " # CopyNanoseconds,
    ".SignalNanoseconds = " # SignalNanoseconds,
    ".OnChipMegabytesPerSecond = " # OnChipMegabytesPerSecond,
    ".OnChipCopyNanoseconds = " # OnChipCopyNanoseconds,
    ".OnChipSignalNanoseconds = " # OnChipSignalNanoseconds], ", ");
}

let DevicesPerChip = 2 in {
  def V2Links : Interconnect<2, 16, 256, 62000>;
  def V3Links : Interconnect<2, 32, 1024, 100000>;
}
def V5eLinks : Interconnect<2, 16, 256, 45000>;
def V6eLinks : Interconnect<2, 16, 256, 90000>;
let WrapLength = 4, WrapsInCubes = true in {
  let OnChipMegabytesPerSecond = 1060000 in {
    def V4Links : Interconnect<3, 16, 4096, 43400>;
    def V5pLinks : Interconnect<3, 24, 6144, 90000>;
  }
  let DevicesPerChip = 2 in
  def V7Links : Interconnect<3, 24, 9216, 90000>;
}

class Generation<int order, string name, TileModel model,
                 list<SubtargetFeature> features>
    : ProcessorModel<name, model, features> {
  bits<8> Order = order;
  string Aliases;
  bits<32> Megahertz;
  bits<32> HbmGiB;
  bits<32> HbmGigabytesPerSecond;
  bits<32> HbmSustainedPercent = 90;
  bit CopiesShareHbm = false;
  bits<32> LaunchNanoseconds = 1200;
  bits<32> VmemMiB;
  bits<32> VmemBanks;
  bits<32> KernelVmemMiB = 16;
  bits<32> CoresPerKernel = 1;
  bits<32> SmemKiB;
  bits<32> SemaphoreKiB;
  bits<32> VectorRegisters;
  bits<32> MaskRegisters;
  bits<32> PredicateRegisters;
  bits<32> Immediates = 6;
  bits<32> ImmediateBits;
  bits<32> DelaySlots;
  bits<32> ValuSlots = model.ValuSlots;
  bits<32> LoadSlots = model.LoadSlots;
  bit MiscAccessesMemory = model.MiscAccessesMemory;
  bits<32> PopSlots = model.PopSlots;
  bits<32> MatrixUnits = model.MatrixUnits;
  bits<32> MatrixEdge = 128;
  bits<32> FarMatrixLatency = 0;
  bits<32> MatrixAccumulators = 128;
  bits<32> CrossLaneUnits = model.CrossLaneUnits;
  bits<32> MatrixQueueDepth;
  bits<32> CrossLaneQueueDepth;
  bits<32> EupQueueDepth = 16;
  bits<32> DmaGranule;
  bits<32> DmaLengthGranule = DmaGranule;
  bits<32> DmaStrideLevels = 3;
  bits<32> DmaReadStartUp;
  bits<32> DmaWriteStartUp = DmaReadStartUp;
  bits<32> MinTileWordRows = 1;
  bit TallArgumentTiles = false;
  Interconnect Links;

  // The fields of tile::Generation by name, so that the C++ compiler finds one
  // that is missing or out of order.
  code Initializer = !interleave([
    ".Order = " # !cast<int>(Order),
    ".Name = \"" # Name # "\"",
    ".Aliases = \"" # Aliases # "\"",
    ".Megahertz = " # !cast<int>(Megahertz),
    ".HbmGiB = " # !cast<int>(HbmGiB),
    ".HbmGigabytesPerSecond = " # !cast<int>(HbmGigabytesPerSecond),
    ".HbmSustainedPercent = " # !cast<int>(HbmSustainedPercent),
    ".CopiesShareHbm = " # !cast<int>(CopiesShareHbm),
    ".LaunchNanoseconds = " # !cast<int>(LaunchNanoseconds),
    ".VmemMiB = " # !cast<int>(VmemMiB),
    ".VmemBanks = " # !cast<int>(VmemBanks),
    ".KernelVmemMiB = " # !cast<int>(KernelVmemMiB),
    ".CoresPerKernel = " # !cast<int>(CoresPerKernel),
    ".SmemKiB = " # !cast<int>(SmemKiB),
    ".SemaphoreKiB = " # !cast<int>(SemaphoreKiB),
    ".VectorRegisters = " # !cast<int>(VectorRegisters),
    ".MaskRegisters = " # !cast<int>(MaskRegisters),
    ".PredicateRegisters = " # !cast<int>(PredicateRegisters),
    ".Immediates = " # !cast<int>(Immediates),
    ".ImmediateBits = " # !cast<int>(ImmediateBits),
    ".DelaySlots = " # !cast<int>(DelaySlots),
    ".ValuSlots = " # !cast<int>(ValuSlots),
    ".LoadSlots = " # !cast<int>(LoadSlots),
    ".MiscAccessesMemory = " # !cast<int>(MiscAccessesMemory),
    ".PopSlots = " # !cast<int>(PopSlots),
    ".MatrixUnits = " # !cast<int>(MatrixUnits),
    ".MatrixEdge = " # !cast<int>(MatrixEdge),
    ".FarMatrixLatency = " # !cast<int>(FarMatrixLatency),
    ".MatrixAccumulators = " # !cast<int>(MatrixAccumulators),
    ".CrossLaneUnits = " # !cast<int>(CrossLaneUnits),
    ".MatrixQueueDepth = " # !cast<int>(MatrixQueueDepth),
    ".CrossLaneQueueDepth = " # !cast<int>(CrossLaneQueueDepth),
    ".EupQueueDepth = " # !cast<int>(EupQueueDepth),
    ".DmaGranule = " # !cast<int>(DmaGranule),
    ".DmaLengthGranule = " # !cast<int>(DmaLengthGranule),
    ".DmaStrideLevels = " # !cast<int>(DmaStrideLevels),
    ".DmaReadStartUp = " # !cast<int>(DmaReadStartUp),
    ".DmaWriteStartUp = " # !cast<int>(DmaWriteStartUp),
    ".MinTileWordRows = " # !cast<int>(MinTileWordRows),
    ".TallArgumentTiles = " # !cast<int>(TallArgumentTiles),
    ".Links = {" # Links.Initializer # "}"], ", ");
}

defvar V4Features = [FeatureMxuPacked, FeatureMaskHalves, FeatureGatherLanes,
                     FeatureTranspose16, FeatureShuffledLoad];
defvar V5Features = V4Features # [
  FeatureMxuE5M2, FeatureValuMulI32, FeatureCompareBF16, FeatureMaskBytes,
  FeaturePackInt8, FeatureStochasticRound, FeatureGatherSublanes,
  FeatureRotateSublanes, FeatureRotateStrided, FeatureShuffledStore];
defvar V6Features = V5Features # [
  FeatureValuBF16, FeatureValuI16, FeatureConvertBF16Int, FeatureGatherPacked,
  FeatureTranspose8, FeatureCombineHalves];
defvar V5MatrixTypes = [FeatureMxuInt8, FeatureMxuInt4, FeatureMxuE4M3B11];

let VmemMiB = 16, VectorRegisters = 32, MaskRegisters = 8,
    PredicateRegisters = 15, ImmediateBits = 16, DelaySlots = 1,
    MatrixQueueDepth = 16, CrossLaneQueueDepth = 16 in {
  let VmemBanks = 8, SmemKiB = 16, SemaphoreKiB = 1, DmaGranule = 1024,
      DmaStrideLevels = 1, DmaReadStartUp = 200, MinTileWordRows = 2 in {
    def TpuV2 : Generation<0, "tpu-v2", V2Model, []> {
      let Aliases = "jellyfish,TPU v2";
      let Links = V2Links;
      let Megahertz = 700;
      let HbmGiB = 8;
      let HbmGigabytesPerSecond = 350;
    }

    def TpuV3 : Generation<1, "tpu-v3", V3Model, []> {
      let Aliases = "dragonfish,TPU v3";
      let Links = V3Links;
      let Megahertz = 940;
      let HbmGiB = 16;
      let HbmGigabytesPerSecond = 450;
    }
  }

  def TpuV4 : Generation<2, "tpu-v4", V4Model, V4Features> {
    let Aliases = "pufferfish,TPU v4";
    let Links = V4Links;
    let Megahertz = 1050;
    let HbmGiB = 16;
    let HbmGigabytesPerSecond = 1230;
    let HbmSustainedPercent = 81;
    let CopiesShareHbm = true;
    let VmemBanks = 16;
    let CoresPerKernel = 2;
    let SmemKiB = 1024;
    let SemaphoreKiB = 2;
    let FarMatrixLatency = 18;
    let DmaGranule = 512;
    let DmaReadStartUp = 484;
    let DmaWriteStartUp = 418;
  }
}

let VmemBanks = 32, SmemKiB = 1024, SemaphoreKiB = 2, VectorRegisters = 64,
    MaskRegisters = 16, PredicateRegisters = 14, ImmediateBits = 20,
    DelaySlots = 4, MatrixQueueDepth = 128, DmaGranule = 32 in {
  def TpuV5e : Generation<3, "tpu-v5e", V5Model, V5Features # V5MatrixTypes> {
    let Aliases = "TPU v5 lite,TPU v5e";
    let Links = V5eLinks;
    let Megahertz = 1500;
    let HbmGiB = 16;
    let HbmGigabytesPerSecond = 820;
    let HbmSustainedPercent = 91;
    let VmemMiB = 128;
    let CrossLaneQueueDepth = 32;
    let DmaGranule = 512;
    let DmaLengthGranule = 32;
    let DmaReadStartUp = 400;
  }

  def TpuV5p : Generation<4, "tpu-v5p", V5Model, V5Features # V5MatrixTypes> {
    let Aliases = "viperfish,TPU v5,TPU v5p";
    let Links = V5pLinks;
    let Megahertz = 1750;
    let HbmGiB = 48;
    let HbmGigabytesPerSecond = 2765;
    let HbmSustainedPercent = 88;
    let VmemMiB = 64;
    let CoresPerKernel = 2;
    let CrossLaneQueueDepth = 32;
    let DmaReadStartUp = 500;
  }

  def TpuV6e : Generation<5, "tpu-v6e", V6Model, V6Features # V5MatrixTypes> {
    let Aliases = "ghostlite,TPU v6 lite,TPU v6e";
    let Links = V6eLinks;
    let Megahertz = 1750;
    let HbmGiB = 32;
    let HbmGigabytesPerSecond = 1640;
    let HbmSustainedPercent = 94;
    let VmemMiB = 128;
    let KernelVmemMiB = 32;
    let MatrixEdge = 256;
    let MatrixQueueDepth = 256;
    let CrossLaneQueueDepth = 64;
    let DmaReadStartUp = 500;
  }

  def Tpu7x : Generation<6, "tpu-7x", V7Model, V6Features # [
      FeatureMxuE4M3FN, FeatureMxuAccumulators, FeatureConvertFP8]> {
    let Aliases = "TPU7x";
    let Links = V7Links;
    let Megahertz = 2200;
    let HbmGiB = 96;
    let HbmGigabytesPerSecond = 3700;
    let HbmSustainedPercent = 87;
    let VmemMiB = 64;
    let KernelVmemMiB = 32;
    let SemaphoreKiB = 16;
    let MatrixEdge = 256;
    let CrossLaneQueueDepth = 64;
    let DmaReadStartUp = 600;
    let TallArgumentTiles = true;
  }
}

def GenerationTable : GenericTable {
  let FilterClass = "Generation";
  let Fields = ["Initializer"];
  string TypeOf_Initializer = "code";
}
