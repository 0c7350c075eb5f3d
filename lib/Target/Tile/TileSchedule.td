//===- TileSchedule.td - Slots, ports and timing classes ---*- tablegen -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// An instruction names a timing class, and each generation prices every class
// with two kinds of resource:
//
//  - A slot is a counter of the bundle. An operation adds ReleaseAtCycles to
//    each slot that it lists, and a bundle is legal if no counter passes
//    NumUnits. Overlapping counters say which slots are shared.
//  - A port (BufferSize 0) stays busy for ReleaseAtCycles, the issue interval.
//    Each matrix and cross-lane unit has its own, and a bundle uses a port at
//    most once.
//
// A bundle stalls until its source registers, the results that it pops and its
// ports are ready. It reads registers and memory before it writes any; its
// other effects happen in the order of its operations. Latency counts from
// issue to the first bundle that can use the result: the register, the head of
// the result queue for a push, or the stored rows for a vector store.
//
//===----------------------------------------------------------------------===//

def WriteNop : SchedWrite;
def WriteScalar : SchedWrite;
def WriteScalarCompare : SchedWrite;
def WriteScalarDivide : SchedWrite;
def WriteScalarLoad : SchedWrite;
def WriteScalarStore : SchedWrite;
def WriteBranch : SchedWrite;
def WriteDma : SchedWrite;
def WriteMisc : SchedWrite;
def WriteSemaphoreRead : SchedWrite;
def WriteValu : SchedWrite;
def WriteValuAdd : SchedWrite;
def WriteValuMultiply : SchedWrite;
def WriteValuSelect : SchedWrite;
def WriteValuRotate : SchedWrite;
def WritePrng : SchedWrite;
def WriteVectorLoad : SchedWrite;
def WriteVectorStore : SchedWrite;
def WriteVectorToScalar : SchedWrite;
def WriteEupPush : SchedWrite;
def WriteEupPop : SchedWrite;
def WriteXluPermute : SchedWrite;
def WriteXluReduce : SchedWrite;
def WriteXluTranspose : SchedWrite;
def WriteXluPop : SchedWrite;
def WriteMxuPrepare : SchedWrite;
def WriteMxuWeights : SchedWrite;
def WriteMxuWeightsTransposed : SchedWrite;
def WriteMxuLatch : SchedWrite;
def WriteMxuPush : SchedWrite;
def WriteMxuPushPacked : SchedWrite;
def WriteMxuPushFP8 : SchedWrite;
def WriteMxuPop : SchedWrite;

// The slots and timing of a generation. Every field must be set.
class TileModel : SchedMachineModel {
  int ValuSlots;
  int ValuAddSlots = ValuSlots;
  int ValuMultiplySlots = ValuSlots;
  int LoadSlots;
  int PushSlots;
  int PopSlots;
  // Whether the misc slot can take one more load or store.
  bit MiscAccessesMemory = false;
  bit DmaTakesBothScalarSlots;
  int MatrixUnits;
  int CrossLaneUnits;

  int CompareLatency;
  int DivideLatency = 9;
  int ScalarLoadLatency;
  int ScalarLoadInterval = 1;
  int ValuLatency;
  int ValuMultiplyLatency = 2;
  int ValuRotateLatency;
  int PrngInterval = 8;
  int StoreToLoadLatency;
  int VectorToScalarLatency;
  int EupLatency;
  int EupInterval = 1;
  int XluPermuteLatency;
  int XluReduceLatency;
  int XluTransposeLatency;
  int XluInterval;
  int MxuLatency;
  // For eight rows of f32. A packed register takes twice as long.
  int MxuInterval;
  int MxuFP8Interval = !mul(4, MxuInterval);
  int MxuWeightInterval;
  int MxuTransposedWeightInterval = MxuWeightInterval;
  int MxuPopInterval;

  let IssueWidth = !add(3, ValuSlots, LoadSlots, 1, PushSlots, PopSlots);
  let MicroOpBufferSize = 0;
  let LoadLatency = 1;
  let CompleteModel = true;
}

class Slot<string description, int count> : ProcResource<count> {
  string Description = description;
}

class Port<int units = 1> : ProcResource<units> {
  let BufferSize = 0;
}

class Price<SchedWrite write, list<ProcResourceKind> slots, int latency = 1,
            list<ProcResourceKind> port = [], int interval = 1>
    : WriteRes<write, !listconcat(slots, port)> {
  let Latency = latency;
  let ReleaseAtCycles = !listconcat(!listsplat(1, !size(slots)),
                                    !listsplat(interval, !size(port)));
}

// Resources are named like V4_SlotValu and V4_PortEup.
multiclass Prices<TileModel M> {
  defvar Extra = !if(M.MiscAccessesMemory, 1, 0);
  let SchedModel = M in {
    def _SlotScalar : Slot<"scalar", 2>;
    def _SlotFirstScalar : Slot<"scalar: branch or DMA", 1>;
    def _SlotSecondScalar : Slot<"scalar: SMEM access", 1>;
    def _SlotValu : Slot<"vector ALU", M.ValuSlots>;
    def _SlotValuAdd : Slot<"vector ALU: float add", M.ValuAddSlots>;
    def _SlotValuMultiply
        : Slot<"vector ALU: multiply", M.ValuMultiplySlots>;
    def _SlotEup : Slot<"vector ALU: EUP push", 1>;
    def _SlotLoad : Slot<"vector load", !add(M.LoadSlots, Extra)>;
    def _SlotStore : Slot<"vector store", !add(1, Extra)>;
    def _SlotMisc : Slot<"misc", 1>;
    def _SlotLoadOrMisc : Slot<"loads and misc", !add(M.LoadSlots, 1)>;
    def _SlotStoreOrMisc : Slot<"stores and misc", 2>;
    def _SlotMemoryOrMisc
        : Slot<"loads, stores and misc", !add(M.LoadSlots, 2)>;
    def _SlotPush : Slot<"MXU or XLU push", M.PushSlots>;
    def _SlotPop : Slot<"result pop", M.PopSlots>;

    def _PortSmem : Port;
    def _PortPrng : Port;
    def _PortEup : Port;
    def _PortEupResult : Port;
    def _PortXlu : Port<M.CrossLaneUnits>;
    def _PortXluResult : Port<M.CrossLaneUnits>;
    def _PortMxu : Port<M.MatrixUnits>;
    def _PortMxuWeights : Port<M.MatrixUnits>;
    def _PortMxuResult : Port<M.MatrixUnits>;

    defvar Scalar = !cast<ProcResourceKind>(NAME # "_SlotScalar");
    defvar First = !cast<ProcResourceKind>(NAME # "_SlotFirstScalar");
    defvar Second = !cast<ProcResourceKind>(NAME # "_SlotSecondScalar");
    defvar Valu = !cast<ProcResourceKind>(NAME # "_SlotValu");
    defvar Add = !cast<ProcResourceKind>(NAME # "_SlotValuAdd");
    defvar Multiply = !cast<ProcResourceKind>(NAME # "_SlotValuMultiply");
    defvar EupSlot = !cast<ProcResourceKind>(NAME # "_SlotEup");
    defvar Push = !cast<ProcResourceKind>(NAME # "_SlotPush");
    defvar Pop = !cast<ProcResourceKind>(NAME # "_SlotPop");
    defvar Load = !foreach(S, ["Load", "LoadOrMisc", "MemoryOrMisc"],
                           !cast<ProcResourceKind>(NAME # "_Slot" # S));
    defvar Store = !foreach(S, ["Store", "StoreOrMisc", "MemoryOrMisc"],
                            !cast<ProcResourceKind>(NAME # "_Slot" # S));
    defvar Misc =
        !foreach(S, ["Misc", "LoadOrMisc", "StoreOrMisc", "MemoryOrMisc"],
                 !cast<ProcResourceKind>(NAME # "_Slot" # S));
    defvar Smem = !cast<ProcResourceKind>(NAME # "_PortSmem");
    defvar Prng = !cast<ProcResourceKind>(NAME # "_PortPrng");
    defvar Eup = !cast<ProcResourceKind>(NAME # "_PortEup");
    defvar EupResult = !cast<ProcResourceKind>(NAME # "_PortEupResult");
    defvar Xlu = !cast<ProcResourceKind>(NAME # "_PortXlu");
    defvar XluResult = !cast<ProcResourceKind>(NAME # "_PortXluResult");
    defvar Mxu = !cast<ProcResourceKind>(NAME # "_PortMxu");
    defvar Weights = !cast<ProcResourceKind>(NAME # "_PortMxuWeights");
    defvar MxuResult = !cast<ProcResourceKind>(NAME # "_PortMxuResult");

    def : InstRW<[WriteNop], (instrs COPY)>;
    def : Price<WriteNop, []>;
    def : Price<WriteScalar, [Scalar]>;
    def : Price<WriteScalarCompare, [Scalar], M.CompareLatency>;
    def : Price<WriteScalarDivide, [Scalar], M.DivideLatency>;
    def : Price<WriteScalarLoad, [Scalar, Second], M.ScalarLoadLatency, [Smem],
                M.ScalarLoadInterval>;
    def : Price<WriteScalarStore, [Scalar, Second]>;
    def : Price<WriteBranch, [Scalar, First]>;
    def : WriteRes<WriteDma, [Scalar, First]> {
      let ReleaseAtCycles = [!if(M.DmaTakesBothScalarSlots, 2, 1), 1];
    }
    def : Price<WriteMisc, Misc>;
    def : Price<WriteSemaphoreRead, Misc, M.ScalarLoadLatency>;

    def : Price<WriteValu, [Valu], M.ValuLatency>;
    def : Price<WriteValuAdd, [Valu, Add], M.ValuLatency>;
    def : Price<WriteValuMultiply, [Valu, Multiply], M.ValuMultiplyLatency>;
    def : Price<WriteValuSelect, [Valu]>;
    def : Price<WriteValuRotate, [Valu], M.ValuRotateLatency>;
    def : Price<WritePrng, [Valu], M.ValuLatency, [Prng], M.PrngInterval>;
    def : Price<WriteVectorLoad, Load>;
    def : Price<WriteVectorStore, Store, M.StoreToLoadLatency>;
    def : Price<WriteVectorToScalar, Store, M.VectorToScalarLatency>;

    def : Price<WriteEupPush, [Valu, EupSlot], M.EupLatency, [Eup],
                M.EupInterval>;
    def : Price<WriteEupPop, [Pop], 1, [EupResult]>;
    def : Price<WriteXluPermute, [Push], M.XluPermuteLatency, [Xlu],
                M.XluInterval>;
    def : Price<WriteXluReduce, [Push], M.XluReduceLatency, [Xlu],
                M.XluInterval>;
    def : Price<WriteXluTranspose, [Push], M.XluTransposeLatency, [Xlu],
                M.XluInterval>;
    def : Price<WriteXluPop, [Pop], 1, [XluResult]>;

    def : Price<WriteMxuPrepare, [Push]>;
    def : Price<WriteMxuWeights, [Push], 1, [Weights], M.MxuWeightInterval>;
    def : Price<WriteMxuWeightsTransposed, [Push], 1, [Weights],
                M.MxuTransposedWeightInterval>;
    def : Price<WriteMxuLatch, [Push], 1, [Weights]>;
    def : Price<WriteMxuPush, [Push], M.MxuLatency, [Mxu], M.MxuInterval>;
    def : Price<WriteMxuPushPacked, [Push], M.MxuLatency, [Mxu],
                !mul(2, M.MxuInterval)>;
    def : Price<WriteMxuPushFP8, [Push], M.MxuLatency, [Mxu], M.MxuFP8Interval>;
    def : Price<WriteMxuPop, [Pop], 1, [MxuResult], M.MxuPopInterval>;
  }
}
