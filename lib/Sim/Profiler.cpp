//===- Profiler.cpp - Counts what a run does ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Profiler.h"
#include "MCTargetDesc/TileBundleChecker.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include <cmath>

using namespace llvm;
using namespace tile;
using namespace tile::sim;

/// The scheduling model's other counters only say which slots are shared.
static std::optional<Resource> classify(const MCProcResourceDesc &Counter,
                                        const Generation &Gen) {
  std::string Name = Tile::getResourceName(Counter);
  StringSwitch<std::optional<Resource>> Kind(Name);
  if (Tile::isPort(Counter))
    return Kind.Case("mxu", Resource::Matrix)
        .Case("mxu_weights", Resource::Weights)
        .Case("xlu", Resource::CrossLane)
        .Case("eup", Resource::Transcendental)
        .Default(std::nullopt);
  if (Counter.NumUnits < Gen.ValuSlots)
    Kind.Case("valu_add", Resource::VectorAdd)
        .Case("valu_multiply", Resource::VectorMultiply);
  return Kind.Case("valu", Resource::VectorAlu)
      .Case("load", Resource::Load)
      .Case("store", Resource::Store)
      .Case("push", Resource::Push)
      .Case("pop", Resource::Pop)
      .Case("scalar", Resource::Scalar)
      .Default(std::nullopt);
}

void Profiler::addDemands(unsigned Opcode) {
  const MCSubtargetInfo &STI = Code.getProgram().Machine.getSubtargetInfo();
  for (const MCWriteProcResEntry &Use : Tile::getResourceUses(STI, Opcode)) {
    const MCProcResourceDesc &Counter =
        *STI.getSchedModel().getProcResource(Use.ProcResourceIdx);
    std::optional<Resource> Kind = classify(Counter, Code.getGeneration());
    if (!Kind)
      continue;
    unsigned Cycles = Tile::isPort(Counter) ? Use.ReleaseAtCycle : 1;
    Demands[Opcode].push_back(
        {*Kind, Cycles,
         double(Use.ReleaseAtCycle) / Cycles / Counter.NumUnits});
  }
}

Profiler::Profiler(const Executable &Code)
    : Code(Code), Demands(Tile::INSTRUCTION_LIST_END),
      BundleCounts(Code.getNumBundles()),
      OperationCounts(Code.getProgram().Operations.size()) {
  for (const TileOperation &Operation : Code.getProgram().Operations)
    if (Demands[Operation.Inst.getOpcode()].empty())
      addDemands(Operation.Inst.getOpcode());
}

static void sample(Profile::Interval &Into, uint32_t Location) {
  if (Into.Location == NoIndex)
    Into.Location = Location;
}

static void merge(Profile::Interval &Into, const Profile::Interval &Next) {
  for (auto [Sum, Cycles] : zip(Into.Busy, Next.Busy))
    Sum += Cycles;
  for (auto [Sum, Cycles] : zip(Into.Stalls, Next.Stalls))
    Sum += Cycles;
  Into.DmaCycles += Next.DmaCycles;
  sample(Into, Next.Location);
}

size_t Profiler::reach(uint64_t Cycle) {
  std::vector<Profile::Interval> &Timeline = Result.Timeline;
  if (LLVM_LIKELY(Cycle >> IntervalBits < Timeline.size()))
    return Cycle >> IntervalBits;
  for (; Cycle >> IntervalBits >= Profile::MaxIntervals; ++IntervalBits) {
    std::vector<Profile::Interval> Coarser(divideCeil(Timeline.size(), 2));
    for (auto [Index, Part] : enumerate(Timeline))
      merge(Coarser[Index / 2], Part);
    Timeline = std::move(Coarser);
  }
  Timeline.resize((Cycle >> IntervalBits) + 1);
  return Timeline.size() - 1;
}

void Profiler::spread(double Begin, double End, auto Add) {
  for (size_t Index = reach(int64_t(End));; --Index) {
    double Start = int64_t(Index << IntervalBits);
    Add(Result.Timeline[Index], End - std::max(Start, Begin));
    if (Start <= Begin)
      return;
    End = Start;
  }
}

void Profiler::countOperation(const Op &O, uint64_t Cycle) {
  ++OperationCounts[O.Index].Executed;
  const TileOperation &Operation = getOperation(O);
  sample(Result.Timeline[reach(Cycle)], Operation.Location);
  for (const Demand &D : Demands[Operation.Inst.getOpcode()]) {
    auto Add = [&](Profile::Interval &Part, double Cycles) {
      Part.Busy[unsigned(D.Kind)] += Cycles * D.Share;
    };
    if (D.Cycles == 1)
      Add(Result.Timeline[Cycle >> IntervalBits], 1);
    else
      spread(Cycle, Cycle + D.Cycles, Add);
  }
}

void Profiler::countStall(const Op &O, StallCause Cause, uint64_t Begin,
                          uint64_t End) {
  OperationCounts[O.Index].Stalls[unsigned(Cause)] += End - Begin;
  spread(Begin, End, [&](Profile::Interval &Part, double Cycles) {
    Part.Stalls[unsigned(Cause)] += Cycles;
    sample(Part, getOperation(O).Location);
  });
}

void Profiler::countDma(const Op &O, Profile::Dma Copy, uint64_t Target,
                        uint64_t Source) {
  for (bool Writes : {false, true})
    if ((Writes ? Copy.To : Copy.From) == HBM) {
      Traffic &Moved = HbmTraffic[{O.Index, Writes}];
      Moved = {Moved.Bytes + Copy.Bytes, Writes ? Target : Source};
    }
  uint32_t Location = getOperation(O).Location;
  if (Copy.From == HBM && O.Buffers[1] != NoIndex && Location != NoIndex &&
      Code.getInfo().Locations[Location].Origin == UserOrigin) {
    Result.ReadBytes.resize(Code.getInfo().Buffers.size());
    Result.ReadBytes[O.Buffers[1]] += Copy.Bytes;
  }
  spread(
      Copy.StartCycle, Copy.EndCycle,
      [](Profile::Interval &Part, double Cycles) { Part.DmaCycles += Cycles; });
  const Generation &Gen = Code.getGeneration();
  double Share = 1;
  if (Gen.CopiesShareHbm)
    Share = ((Copy.From == HBM) + (Copy.To == HBM)) * double(Copy.Bytes) /
            Gen.getHbmBytesPerCycle() / (Copy.EndCycle - Copy.FirstByteCycle);
  if (Copy.From == HBM || Copy.To == HBM)
    spread(Copy.FirstByteCycle, Copy.EndCycle,
           [&](Profile::Interval &Part, double Cycles) {
             Part.Busy[unsigned(Resource::Hbm)] += Cycles * Share;
           });
  Copy.Location = Location;
  if (Result.Dmas.size() < Profile::MaxDmas)
    Result.Dmas.push_back(Copy);
}

void Profiler::countProduct(const Op &O, unsigned Rows, unsigned Weights) {
  const Generation &Gen = Code.getGeneration();
  Result.MatrixOperations += 2.0 * Rows * Weights;
  OperationCounts[O.Index].MatrixFloor +=
      double(O.Interval) * Weights /
      (Gen.MatrixUnits * Gen.MatrixEdge * Gen.MatrixEdge);
}

void Profiler::countNecessaryWork() {
  const auto &Operations = Code.getProgram().Operations;
  std::map<StringRef, Profile::Kernel> Kernels;
  for (auto [Operation, Counts] : zip_equal(Operations, OperationCounts)) {
    const SourceLocation &At = Result.getLocation(Operation.Location);
    BusyCycles &Floors = Kernels[At.Kernel].Floors;
    Floors[unsigned(Resource::Matrix)] += Counts.MatrixFloor;
    Result.MatrixFloor += Counts.MatrixFloor;
    for (const Demand &D : Demands[Operation.Inst.getOpcode()])
      if (At.Mark.empty() && is_contained(FloorUnits, D.Kind))
        for (BusyCycles *Sums : {&Floors, &Result.Necessary})
          (*Sums)[unsigned(D.Kind)] +=
              double(Counts.Executed) * D.Cycles * D.Share;
  }
  for (const auto &[Key, Moved] : HbmTraffic)
    Kernels[Result.getLocation(Operations[Key.first].Location).Kernel]
        .HbmBytes += Moved.Bytes;
  if (Kernels.size() == Kernels.count(""))
    return;
  for (auto &[Name, Own] : Kernels) {
    Own.Name = Name;
    Own.Floors[unsigned(Resource::Hbm)] =
        double(Own.HbmBytes) / Result.Gen->getHbmBytesPerCycle();
    Result.Kernels.push_back(std::move(Own));
  }
}

uint64_t Profiler::countNecessaryBytes() const {
  uint64_t Bytes = 0;
  std::map<std::pair<const BufferInfo *, bool>, uint64_t> Counted;
  for (const auto &[Key, Moved] : HbmTraffic) {
    auto [Index, Writes] = Key;
    uint32_t Location = Code.getProgram().Operations[Index].Location;
    if (Result.getLocation(Location).Origin != GeneratedOrigin) {
      Bytes += Moved.Bytes;
      continue;
    }
    for (const BufferInfo &Array : Result.Info.Buffers)
      if (Array.Space == HBM && (Writes ? Array.Result : Array.Argument) &&
          Moved.LastAddress - Array.Address < Array.Size) {
        uint64_t &Done = Counted[{&Array, Writes}];
        uint64_t New = std::min(Moved.Bytes, Array.Size - Done);
        Done += New;
        Bytes += New;
      }
  }
  return Bytes;
}

Profile Profiler::finish(const Statistics &Stats,
                         std::vector<BufferInfo> Buffers) {
  const TileProgram &Program = Code.getProgram();
  Result.Gen = &Code.getGeneration();
  Result.Info = Program.Info;
  Result.Info.Buffers = std::move(Buffers);
  Result.Stats = Stats;
  Result.HbmFloor =
      double(countNecessaryBytes()) / Result.Gen->getHbmBytesPerCycle();
  countNecessaryWork();
  Result.LaunchSeconds = Result.Gen->LaunchNanoseconds * 1e-9;
  sort(Result.Dmas, [](const Profile::Dma &A, const Profile::Dma &B) {
    return std::tie(A.StartCycle, A.EndCycle) <
           std::tie(B.StartCycle, B.EndCycle);
  });

  Result.Timeline.resize(reach(Stats.Cycles - 1) + 1);
  Result.IntervalCycles = uint64_t(1) << IntervalBits;
  Profile::Interval Total;
  for (const Profile::Interval &Part : Result.Timeline)
    merge(Total, Part);
  Result.Busy = Total.Busy;

  for (auto [Index, Bundle, Count] : enumerate(Program.Bundles, BundleCounts)) {
    if (Count == 0)
      continue;
    Profile::Bundle &Issued = Result.Bundles.emplace_back();
    Issued.Index = Index;
    Issued.Count = Count;
    for (uint32_t I : seq(Bundle.FirstOperation,
                          Bundle.FirstOperation + Bundle.NumOperations))
      if (unsigned Opcode = Program.Operations[I].Inst.getOpcode();
          Opcode != Tile::NOP && !Tile::isFreeWatch(Opcode))
        Issued.Operations.push_back(
            {Code.print(I), Program.Operations[I].Location,
             OperationCounts[I].Executed, OperationCounts[I].Stalls});
  }
  return std::move(Result);
}
