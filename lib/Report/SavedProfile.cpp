//===- SavedProfile.cpp - A profile within a JSON report ------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Each record is the array of its fields.
//
//===----------------------------------------------------------------------===//

#include "SavedProfile.h"
#include "llvm/ADT/STLExtras.h"
#include <tuple>

using namespace llvm;
using namespace tile;

template <typename T> static auto getFields(T &R) {
  using Record = std::remove_const_t<T>;
  if constexpr (std::same_as<Record, Statistics>)
    return std::tie(R.Cycles, R.Bundles, R.Operations, R.Stalls, R.Dmas,
                    R.HbmBytesRead, R.HbmBytesWritten);
  else if constexpr (std::same_as<Record, Profile::Operation>)
    return std::tie(R.Text, R.Location, R.Count, R.Stalls);
  else if constexpr (std::same_as<Record, Profile::Bundle>)
    return std::tie(R.Index, R.Count, R.Operations);
  else if constexpr (std::same_as<Record, Profile::Interval>)
    return std::tie(R.Busy, R.Stalls, R.DmaCycles, R.Location);
  else if constexpr (std::same_as<Record, Profile::Dma>)
    return std::tie(R.StartCycle, R.FirstByteCycle, R.EndCycle, R.Bytes, R.From,
                    R.To, R.Location);
  else if constexpr (std::same_as<Record, Finding>)
    return std::tie(R.IsWarning, R.Location, R.Message, R.Count);
  else if constexpr (std::same_as<Record, Profile::Kernel>)
    return std::tie(R.Name, R.HbmBytes, R.Floors);
  else if constexpr (std::same_as<Record, Profile::Span>)
    return std::tie(R.Begin, R.End);
  else if constexpr (std::same_as<Record, Profile::CoreUse>)
    return std::tie(R.Device, R.Core, R.Stats, R.Waits);
  else if constexpr (std::same_as<Record, Profile::LinkUse>)
    return std::tie(R.From, R.To, R.Bytes, R.BusyCycles, R.Spans);
  else
    return std::tie(R.Info, R.Stats, R.Busy, R.MatrixOperations, R.MatrixFloor,
                    R.VmemStackBytes, R.Bundles, R.IntervalCycles, R.Timeline,
                    R.Dmas, R.Findings, R.Kernels, R.ReadBytes, R.Cores,
                    R.Links);
}

template <typename T>
concept Sequence = requires(T Items) { Items.begin(); };

/// The reports of version 0.1 end before their findings.
template <typename T>
constexpr bool MayBeAbsent =
    is_one_of<T, std::vector<Finding> &, std::vector<Profile::Kernel> &,
              std::vector<uint64_t> &, std::vector<Profile::CoreUse> &,
              std::vector<Profile::LinkUse> &>::value;

template <typename T> static json::Value save(const T &Field) {
  if constexpr (std::is_enum_v<T> || std::same_as<T, bool>) {
    return unsigned(Field);
  } else if constexpr (std::is_arithmetic_v<T> ||
                       std::same_as<T, std::string>) {
    return Field;
  } else if constexpr (std::same_as<T, ProgramInfo>) {
    return toJSON(Field);
  } else {
    json::Array Items;
    auto Add = [&](const auto &...Next) { (Items.push_back(save(Next)), ...); };
    if constexpr (Sequence<T>)
      for_each(Field, Add);
    else
      std::apply(Add, getFields(Field));
    return Items;
  }
}

template <typename T> static bool restore(const json::Value &Saved, T &Field) {
  if constexpr (std::is_enum_v<T> || std::is_arithmetic_v<T>) {
    // No run counts so far, and sums of such numbers do not overflow.
    constexpr double Most = std::is_enum_v<T>       ? double(Semaphores)
                            : sizeof(T) == 4        ? UINT32_MAX
                            : std::is_integral_v<T> ? 0x1p53
                                                    : 0x1p80;
    double Number = Saved.getAsNumber().value_or(-1);
    if (Number < 0 || Number > Most)
      return false;
    Field = static_cast<T>(Number);
    return true;
  } else if constexpr (std::same_as<T, std::string>) {
    Field = Saved.getAsString().value_or("");
    return Saved.getAsString().has_value();
  } else if constexpr (std::same_as<T, ProgramInfo>) {
    return !errorToBool(
        parseProgramInfo(Saved.getAsString().value_or("")).moveInto(Field));
  } else {
    const json::Array *Items = Saved.getAsArray();
    if (!Items)
      return false;
    if constexpr (requires { Field.resize(0); })
      Field.resize(Items->size());
    auto Next = Items->begin();
    auto Take = [&](auto &...Parts) {
      return ((Next == Items->end() ? MayBeAbsent<decltype(Parts)>
                                    : restore(*Next++, Parts)) &&
              ...);
    };
    if constexpr (std::same_as<T, StallCycles>)
      // Those of version 0.1 end before the waits for peers.
      return Items->size() >= unsigned(StallCause::Peer) &&
             all_of(MutableArrayRef(Field).take_front(Items->size()), Take) &&
             Next == Items->end();
    else if constexpr (Sequence<T>)
      return all_of(Field, Take) && Next == Items->end();
    else
      return std::apply(Take, getFields(Field)) && Next == Items->end();
  }
}

/// Checks what the reports rely on.
static bool isConsistent(const Profile &Run) {
  auto IsLocated = [&](const auto &Record) {
    return Record.Location == NoIndex ||
           Record.Location < Run.Info.Locations.size();
  };
  // An operation takes at least a small fraction of a cycle.
  auto IsCycles = [](double Cycles) { return Cycles == 0 || Cycles > 1e-6; };
  return Run.Stats.Cycles != 0 && Run.IntervalCycles != 0 &&
         Run.Timeline.size() ==
             divideCeil(Run.Stats.Cycles, Run.IntervalCycles) &&
         (Run.MatrixOperations >= 1) == (Run.MatrixFloor != 0) &&
         IsCycles(Run.MatrixFloor) && all_of(Run.Busy, IsCycles) &&
         all_of(Run.Timeline, IsLocated) && all_of(Run.Dmas, IsLocated) &&
         all_of(Run.Findings, IsLocated) && !Run.Bundles.empty() &&
         all_of(Run.Bundles, [&](const Profile::Bundle &Bundle) {
           return all_of(Bundle.Operations, IsLocated);
         });
}

json::Value report::saveProfile(const Profile &Run) { return save(Run); }

Expected<Profile> report::restoreProfile(const json::Value &Saved) {
  Profile Run;
  if (!restore(Saved, Run) || !isConsistent(Run))
    return createStringError(
        "the report's profile is damaged, or from another version of Tile");
  Expected<Machine> Target = Machine::get(Run.Info.CPU);
  if (!Target)
    return Target.takeError();
  Run.Gen = &Target->getGeneration();
  return Run;
}
