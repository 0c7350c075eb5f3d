//===- Tables.cpp - The tables that text and HTML share -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Tables.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

using enum Table::Kind;

Cell::Cell(double Share) : Text(formatShare(Share)), Share(Share) {}

Table report::tabulateUnits(const Report &R) {
  Table Units{{{"Unit", Words}, {"Busy cycles", Number}, {"Use", Number}}};
  for (auto [Index, Cycles] : enumerate(R.Busy))
    if (Cycles != 0)
      Units.Rows.push_back({getTerm(Resource(Index)).Name, formatCount(Cycles),
                            Cell(Cycles / R.Stats.Cycles)});
  return Units;
}

Table report::tabulateStalls(const Report &R) {
  Table Stalls{{{"The core is", Words}, {"Cycles", Number}, {"Share", Number}}};
  auto Add = [&](const Twine &Name, double Cycles) {
    if (Cycles != 0)
      Stalls.Rows.push_back(
          {Name.str(), formatCount(Cycles), Cell(Cycles / R.Stats.Cycles)});
  };
  Add("issuing bundles", R.Stats.Bundles);
  auto Causes = to_vector(seq(NumStallCauses));
  sort(Causes, [&](unsigned A, unsigned B) {
    return std::pair(R.Stats.Stalls[B], A) < std::pair(R.Stats.Stalls[A], B);
  });
  for (unsigned Cause : Causes)
    Add("waiting for " + getStallName(StallCause(Cause)),
        R.Stats.Stalls[Cause]);
  return Stalls;
}

static std::string formatUnlessZero(uint64_t Count) {
  return Count == 0 ? "" : formatCount(Count);
}

static Table startCostTable(StringRef Heading) {
  return {{{Heading, Words},
           {"Cycles", Number},
           {"Share", Number},
           {"Stalled", Number},
           {"Mostly for", Words},
           {"Spills", Number},
           {"Relayouts", Number},
           {"Emulated", Number}}};
}

static std::vector<Cell> &addCost(Table &Costs, const Report &R,
                                  std::string Name, const Report::Cost &Cost) {
  uint64_t Stalled = sum_of(Cost.Stalls);
  std::vector<Cell> &Row = Costs.Rows.emplace_back(std::vector<Cell>{
      std::move(Name), formatCount(Cost.Cycles),
      Cell(Cost.Cycles / R.Stats.Cycles), formatUnlessZero(Stalled),
      Stalled == 0 ? "" : getStallName(findMainCause(Cost.Stalls))});
  for (Mark Reason : {Mark::Spill, Mark::Relayout, Mark::Emulated})
    Row.push_back(formatUnlessZero(Cost.Operations[unsigned(Reason)]));
  return Row;
}

Table report::tabulateLines(const Report &R, size_t MaxRows) {
  Table Lines = startCostTable("Line");
  Lines.Columns.push_back({"Source", Code});
  ArrayRef<Report::LineCost> Shown = ArrayRef(R.Lines).take_front(MaxRows);
  for (const Report::LineCost &Line : Shown)
    addCost(Lines, R, formatLine(Line.File, Line.Line), Line)
        .push_back(R.getSourceLine(Line.File, Line.Line).ltrim());
  Report::Cost Rest;
  for (const Report::Cost &Line : drop_begin(R.Lines, Shown.size()))
    Rest += Line;
  if (size_t Count = R.Lines.size() - Shown.size())
    addCost(Lines, R, formatv("({0} more)", Count), Rest).push_back("");
  return Lines;
}

Table report::tabulateScopes(const Report &R) {
  Table Scopes = startCostTable("Scope");
  for (const Report::ScopeCost &Scope : R.Scopes)
    addCost(Scopes, R, Scope.Name, Scope);
  return Scopes;
}

Table report::tabulateKernels(const Report &R, size_t MaxRows) {
  constexpr size_t MaxLines = 3;
  Table Kernels{{{"Kernel", Words},
                 {"Cycles", Number},
                 {"Share", Number},
                 {"Floor", Number},
                 {"Set by", Words},
                 {"HBM", Number},
                 {"Lines", Words}}};
  if (count_if(R.KernelCosts, [](const Profile::Kernel &Next) {
        return !Next.Name.empty();
      }) < 2)
    return Kernels;
  auto Add = [&](std::string Name, const Report::KernelCost &Kernel) {
    SmallVector<std::string> Lines;
    for (const auto &[File, Line] : ArrayRef(Kernel.Lines).take_front(MaxLines))
      Lines.push_back(formatLine(File, Line));
    bool HasFloor = Kernel.getFloor() != 0;
    Kernels.Rows.push_back(
        {std::move(Name), formatCount(Kernel.Cycles),
         Cell(Kernel.Cycles / R.Stats.Cycles),
         HasFloor ? formatCount(Kernel.getFloor()) : "",
         HasFloor ? getTerm(findBusiest(Kernel.Floors)).Name.str() : "",
         Kernel.HbmBytes == 0 ? "" : formatSize(Kernel.HbmBytes),
         join(Lines, ", ")});
  };
  ArrayRef<Report::KernelCost> Shown =
      ArrayRef(R.KernelCosts).take_front(MaxRows);
  for (const Report::KernelCost &Kernel : Shown)
    Add(Kernel.Name.empty() ? "(between kernels)" : Kernel.Name, Kernel);
  Report::KernelCost Rest;
  for (const auto &Kernel : drop_begin(R.KernelCosts, Shown.size())) {
    Rest += Kernel;
    Rest.HbmBytes += Kernel.HbmBytes;
  }
  if (size_t Count = R.KernelCosts.size() - Shown.size())
    Add(formatv("({0} more)", Count), Rest);
  return Kernels;
}

Table report::tabulateHbm(const Report &R) {
  Table Hbm{{{"HBM", Words}, {"Size", Number}}};
  if (R.PeakHbmBytes == 0)
    return Hbm;
  Hbm.Rows = {{StringRef("read"), formatSize(R.Stats.HbmBytesRead)},
              {StringRef("written"), formatSize(R.Stats.HbmBytesWritten)},
              {"peak in use, of " + formatSize(R.Gen->getMemoryBytes(HBM)),
               formatSize(R.PeakHbmBytes)}};
  return Hbm;
}

Table report::tabulateVmem(const Report &R, size_t MaxRows) {
  Table Buffers{{{"VMEM buffer", Words},
                 {"Type", Code},
                 {"Size", Number},
                 {"Padding", Number},
                 {"Of chip", Number},
                 {"Declared at", Words}}};
  uint64_t Capacity = R.Gen->getMemoryBytes(VMEM);
  auto Add = [&](std::string Name, StringRef Type, uint64_t Size,
                 uint64_t Padding, StringRef Source) {
    Buffers.Rows.push_back({std::move(Name), Type, formatSize(Size),
                            Padding == 0 ? "" : formatSize(Padding),
                            Cell(double(Size) / Capacity),
                            sys::path::filename(Source)});
  };
  ArrayRef<Report::VmemBuffer> Shown =
      ArrayRef(R.VmemBuffers).take_front(MaxRows);
  for (const Report::VmemBuffer &Buffer : Shown)
    Add(Buffer.Name, Buffer.Type, Buffer.Size, Buffer.Padding, Buffer.Source);
  uint64_t Size = 0, Padding = 0;
  for (const auto &Buffer : drop_begin(R.VmemBuffers, Shown.size())) {
    Size += Buffer.Size;
    Padding += Buffer.Padding;
  }
  if (size_t Count = R.VmemBuffers.size() - Shown.size())
    Add(formatv("({0} more)", Count), "", Size, Padding, "");
  Add("spill area", "", R.VmemStackBytes, 0, "");
  Add("in use, of " + formatSize(Capacity), "", R.VmemBytes, 0, "");
  return Buffers;
}

Table report::tabulateComparison(ArrayRef<Report> Reports) {
  Table Runs{{{"Chip", Words},
              {"Program", Words},
              {"Cycles", Number},
              {"Time", Number},
              {"Of floor", Number},
              {"Bound by", Words},
              {"Matrix", Number},
              {"HBM", Number},
              {"VMEM", Number},
              {"Spills", Number},
              {"Relayouts", Number},
              {"Emulated", Number}}};
  for (const Report &R : Reports) {
    double Cycles = R.Stats.Cycles;
    std::vector<Cell> &Row = Runs.Rows.emplace_back(std::vector<Cell>{
        R.Gen->Name, R.Title, formatCount(Cycles), formatTime(R.getSeconds()),
        R.getFloor() == 0 ? ""
                          : formatv("{0:F2}x", Cycles / R.getFloor()).str(),
        R.Limit, formatShare(R.Busy[unsigned(Resource::Matrix)] / Cycles),
        formatShare(R.Busy[unsigned(Resource::Hbm)] / Cycles),
        formatSize(R.VmemBytes)});
    for (Mark Reason : {Mark::Spill, Mark::Relayout, Mark::Emulated})
      Row.push_back(formatCount(R.Total.Operations[unsigned(Reason)]));
  }
  return Runs;
}
