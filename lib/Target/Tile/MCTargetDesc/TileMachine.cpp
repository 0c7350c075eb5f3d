//===- TileMachine.cpp - A generation and its features --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileMCTargetDesc.h"
#include "tile/Support/Check.h"
#include "tile/Target/Machine.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;
using namespace tile;

namespace tile {
using namespace feature;
#define GET_FeatureTable_IMPL
#define GET_GenerationTable_IMPL
#include "TileGenTables.inc"
} // namespace tile

ArrayRef<FeatureInfo> tile::getFeatures() { return FeatureTable; }

StringRef tile::getFeatureName(Feature F) {
  return find_if(FeatureTable,
                 [F](const FeatureInfo &Info) { return Info.Id == F; })
      ->Name;
}

ArrayRef<Generation> tile::getGenerations() { return GenerationTable; }

StringRef tile::getMemoryName(AddressSpace Space) {
  static constexpr StringLiteral Names[] = {"VMEM", "HBM", "SMEM",
                                            "semaphore memory"};
  return Names[Space];
}

uint64_t Generation::getMemoryBytes(AddressSpace Space) const {
  switch (Space) {
  case VMEM:
    return uint64_t(VmemMiB) << 20;
  case HBM:
    return uint64_t(HbmGiB) << 30;
  case SMEM:
    return uint64_t(SmemKiB) << 10;
  case Semaphores:
    return uint64_t(SemaphoreKiB) << 10;
  }
  llvm_unreachable("unknown address space");
}

static Error makeUnknownNameError(StringRef Kind, StringRef Name,
                                  ArrayRef<StringRef> Known) {
  StringRef Nearest = *min_element(Known, [Name](StringRef A, StringRef B) {
    auto Distance = [Name](StringRef Candidate) {
      // A name that only lacks its start or end is the nearest of all.
      if (Candidate.contains_insensitive(Name))
        return 0U;
      return Name.take_front(100).edit_distance_insensitive(Candidate);
    };
    return Distance(A) < Distance(B);
  });
  return createStringError("unknown " + Kind + " '" + Name +
                           "'; did you mean '" + Nearest + "'?");
}

static Expected<const Generation &> findGeneration(StringRef CPU) {
  SmallVector<StringRef> Known;
  for (const Generation &Gen : getGenerations()) {
    Known.push_back(Gen.Name);
    StringRef(Gen.Aliases).split(Known, ',');
    if (is_contained(Known, CPU))
      return Gen;
  }
  return makeUnknownNameError("generation", CPU, Known);
}

Expected<Machine> Machine::get(StringRef CPU, StringRef Features) {
  Expected<const Generation &> Gen =
      findGeneration(CPU.empty() ? StringRef(DefaultCPU) : CPU);
  if (!Gen)
    return Gen.takeError();

  SmallVector<StringRef> Known;
  for (const FeatureInfo &Info : getFeatures())
    Known.push_back(Info.Name);
  SmallVector<StringRef> Requests;
  Features.split(Requests, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  SubtargetFeatures Changes;
  for (StringRef Name : Requests) {
    bool Enable = !Name.consume_front("-");
    if (Enable)
      Name.consume_front("+");
    if (!is_contained(Known, Name))
      return makeUnknownNameError("feature", Name, Known);
    Changes.AddFeature(Name, Enable);
  }
  return Machine(*Gen, Changes.getString());
}

Machine::Machine(const Generation &Gen, StringRef FeatureString)
    : Gen(&Gen), Subtarget(Tile::createSubtargetInfo(Gen.Name, FeatureString)) {
  for (const FeatureInfo &Info : getFeatures())
    if (Subtarget->checkFeatures(std::string("+") + Info.Name))
      Features.insert(Info.Id);
}

std::optional<Feature> Machine::findMissing(FeatureSet Required) const {
  if (!Required.empty())
    for (const FeatureInfo &Info : getFeatures())
      if (Required.contains(Info.Id) && !has(Info.Id))
        return Info.Id;
  return std::nullopt;
}

std::optional<Feature> Machine::findPresent(FeatureSet Excluded) const {
  if (!Excluded.empty())
    for (const FeatureInfo &Info : getFeatures())
      if (Excluded.contains(Info.Id) && has(Info.Id))
        return Info.Id;
  return std::nullopt;
}

std::string Machine::getFeatureString() const {
  Machine Stock(*Gen, "");
  SubtargetFeatures Changes;
  for (const FeatureInfo &Info : getFeatures())
    if (has(Info.Id) != Stock.has(Info.Id))
      Changes.AddFeature(Info.Name, has(Info.Id));
  return Changes.getString();
}

Timing Machine::getTiming(StringRef Name) const {
  const OperationInfo *Op = lookupOperation(Name);
  TILE_CHECK(Op && Op->hasInstruction(), "no instruction for " + Name);
  const MCSchedModel &Model = Subtarget->getSchedModel();
  const MCSchedClassDesc *Class = Model.getSchedClassDesc(
      Tile::getInstrInfo().get(Op->Opcode).getSchedClass());
  Timing Result{unsigned(MCSchedModel::computeInstrLatency(*Subtarget, *Class)),
                1};
  for (const MCWriteProcResEntry &Use :
       make_range(Subtarget->getWriteProcResBegin(Class),
                  Subtarget->getWriteProcResEnd(Class)))
    if (Model.getProcResource(Use.ProcResourceIdx)->BufferSize == 0)
      Result.Interval = Use.ReleaseAtCycle;
  return Result;
}

std::string Machine::describeMissing(Feature F, const Twine &What) const {
  SmallVector<StringRef> Native;
  for (const Generation &Other : getGenerations())
    if (Machine(Other, "").has(F))
      Native.push_back(Other.Name);
  std::string Reason = is_contained(Native, Gen->Name)
                           ? "is turned off"
                           : std::string(Gen->Name) + " lacks";
  return (What + " needs the feature " + getFeatureName(F) + ", which " +
          Reason + " (native on " + join(Native, ", ") + ")")
      .str();
}

std::string Machine::describeEmulation(Feature F, const Twine &What) const {
  return describeMissing(F, What) +
         (NativeOnly ? "; -native-only forbids emulating it" : "; emulated");
}

Error Generation::checkSlice(SliceSize Size) const {
  unsigned MostDevices = Links.MostChips * Links.DevicesPerChip;
  if (Size.Devices == 0 || Size.Devices > MostDevices)
    return createStringError("a slice of " + Twine(Name) + " has from 1 to " +
                             Twine(MostDevices) + " devices, not " +
                             Twine(Size.Devices));
  if (Size.Cores == 0 || Size.Cores > CoresPerKernel)
    return createStringError("a device of " + Twine(Name) + " has " +
                             (CoresPerKernel == 1 ? "one core" : "two cores") +
                             ", so a program cannot use " + Twine(Size.Cores));
  return Error::success();
}
