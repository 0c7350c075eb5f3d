//===- Report.cpp - Draws conclusions from a profile ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Report/Report.h"
#include "Formats.h"
#include "Verdict.h"
#include "Wording.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace tile;
using namespace tile::report;

using Cost = Report::Cost;

Cost &Cost::operator+=(const Cost &Other) {
  Cycles += Other.Cycles;
  for (auto [Sum, Part] : zip(Stalls, Other.Stalls))
    Sum += Part;
  for (auto [Sum, Part] : zip(Operations, Other.Operations))
    Sum += Part;
  for (auto [Sum, Part] : zip(MarkedCycles, Other.MarkedCycles))
    Sum += Part;
  return *this;
}

BusyCycles Report::getFloors() const {
  BusyCycles Floors = Necessary;
  Floors[unsigned(Resource::Hbm)] = HbmFloor;
  Floors[unsigned(Resource::Matrix)] = MatrixFloor;
  return Floors;
}

double Report::getLinkCycles() const {
  double Most = 0;
  for (const LinkUse &Next : Links)
    Most = std::max(Most, Next.BusyCycles);
  return Most;
}

static unsigned getMarkNumber(const SourceLocation &At) {
  for (unsigned Number : seq(NumMarks))
    if (At.Mark == getMarkName(Mark(Number)))
      return Number;
  return unsigned(Mark::None);
}

/// The costs add up to the run's cycles. A bundle in which nothing executes is
/// a delay slot or the like, and goes with the operation before it.
static std::map<uint32_t, Cost> getLocationCosts(const Profile &Run) {
  std::map<uint32_t, Cost> Costs;
  uint32_t Last = NoIndex;
  for (const Profile::Bundle &Bundle : Run.Bundles) {
    uint64_t Executed = 0;
    for (const Profile::Operation &Op : Bundle.Operations)
      Executed += Op.Count;
    for (const Profile::Operation &Op : Bundle.Operations) {
      Cost Own{double(sum_of(Op.Stalls)), Op.Stalls};
      if (Executed != 0)
        Own.Cycles += double(Bundle.Count) * Op.Count / Executed;
      unsigned Reason = getMarkNumber(Run.getLocation(Op.Location));
      Own.Operations[Reason] = Op.Count;
      Own.MarkedCycles[Reason] =
          Own.Cycles - double(Op.Stalls[unsigned(StallCause::Dma)] +
                              Op.Stalls[unsigned(StallCause::Peer)]);
      Last = Op.Location;
      Costs[Last] += Own;
    }
    if (Executed == 0)
      Costs[Last].Cycles += Bundle.Count;
  }
  return Costs;
}

static void attributeCosts(Report &R) {
  std::map<std::pair<StringRef, uint64_t>, Cost> Lines;
  // Keyed by the parts of the name, which puts a scope before its children.
  std::map<SmallVector<StringRef>, Cost> Scopes;
  for (const auto &[Index, Part] : getLocationCosts(R)) {
    if (Part.Cycles == 0 && sum_of(Part.Operations) == 0)
      continue;
    const SourceLocation &At = R.getLocation(Index);
    R.Total += Part;
    Lines[{At.Line ? StringRef(At.File) : "", At.Line}] += Part;
    SmallVector<StringRef> Path;
    StringRef(At.Scope).split(Path, '/', limits::Nesting, /*KeepEmpty=*/false);
    for (; !Path.empty(); Path.pop_back())
      Scopes[Path] += Part;
  }
  for (const auto &[Place, Sum] : Lines)
    R.Lines.push_back({Sum, Place.first.str(), Place.second});
  sort(R.Lines, [](const Report::LineCost &A, const Report::LineCost &B) {
    return std::tie(B.Cycles, A.File, A.Line) <
           std::tie(A.Cycles, B.File, B.Line);
  });
  for (const auto &[Path, Sum] : Scopes)
    R.Scopes.push_back({Sum, join(Path, "/")});
}

static void attributeToKernels(Report &R) {
  using Line = std::pair<std::string, uint64_t>;
  std::map<StringRef, Cost> Totals;
  std::map<StringRef, std::map<Line, double>> Lines;
  for (const auto &[Index, Part] : getLocationCosts(R)) {
    const SourceLocation &At = R.getLocation(Index);
    Totals[At.Kernel] += Part;
    if (At.Line != 0 && Part.Cycles != 0)
      Lines[At.Kernel][{At.File, At.Line}] += Part.Cycles;
  }
  for (const Profile::Kernel &Next : R.Kernels) {
    if (Totals[Next.Name].Cycles == 0)
      continue;
    const std::map<Line, double> &Own = Lines[Next.Name];
    auto Places = make_first_range(Own);
    std::vector<Line> Sorted(Places.begin(), Places.end());
    sort(Sorted, [&](const Line &A, const Line &B) {
      return std::tie(Own.at(B), A) < std::tie(Own.at(A), B);
    });
    R.KernelCosts.push_back({Totals[Next.Name], Next, std::move(Sorted)});
  }
  sort(R.KernelCosts,
       [](const Report::KernelCost &A, const Report::KernelCost &B) {
         return std::tie(B.Cycles, A.Name) < std::tie(A.Cycles, B.Name);
       });
}

/// Buffers that are never live together may overlap.
static uint64_t countCoveredBytes(const Report &R, AddressSpace Space) {
  std::vector<std::pair<uint64_t, uint64_t>> Ranges;
  for (const BufferInfo &Buffer : R.Info.Buffers)
    if (Buffer.Space == Space)
      Ranges.emplace_back(Buffer.Address, Buffer.Address + Buffer.Size);
  sort(Ranges);
  uint64_t Bytes = 0, Reached = 0;
  for (auto [Begin, End] : Ranges) {
    Begin = std::max(Begin, Reached);
    Reached = std::max(Reached, End);
    Bytes += Reached - Begin;
  }
  return Bytes;
}

static void listBuffers(Report &R) {
  for (const BufferInfo &Buffer : R.Info.Buffers)
    if (Buffer.Space == VMEM && Buffer.Size != 0) {
      uint64_t Used = getElementBytes(Buffer).value_or(Buffer.Size);
      R.VmemBuffers.push_back(
          {Buffer, Buffer.Size - std::min(Used, Buffer.Size)});
    }
  R.VmemBytes = R.VmemStackBytes + countCoveredBytes(R, VMEM);
  R.PeakHbmBytes = countCoveredBytes(R, HBM);
  sort(R.VmemBuffers, [](const BufferInfo &A, const BufferInfo &B) {
    return std::tie(B.Size, A.Address, A.Name) <
           std::tie(A.Size, B.Address, B.Name);
  });
}

std::string tile::readSourceFile(StringRef Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !sys::fs::is_regular_file(Status) ||
      Status.getSize() > limits::ProgramBytes)
    return "";
  auto File = MemoryBuffer::getFile(Path);
  return File ? (*File)->getBuffer().str() : "";
}

static void collectSources(Report &R,
                           function_ref<std::string(StringRef)> ReadSource) {
  constexpr size_t MaxLineBytes = 200;
  std::map<StringRef, std::vector<uint64_t>> Wanted;
  for (const SourceLocation &At : R.Info.Locations)
    if (At.Line != 0)
      Wanted[At.File].push_back(At.Line);
  for (const auto &[File, Numbers] : Wanted) {
    std::string Contents = ReadSource(File);
    StringRef Text = Contents;
    Text.consume_front("\xef\xbb\xbf");
    SmallVector<StringRef> Lines;
    if (!Text.empty())
      Text.rtrim().split(Lines, '\n');
    auto &Kept = R.Sources[makePrintable(File)];
    for (uint64_t Number : Numbers)
      for (uint64_t Near : Report::getNeighbours(Number))
        if (Near <= Lines.size() && !Kept.contains(Near))
          Kept[Near] =
              makePrintable(Lines[Near - 1].take_front(MaxLineBytes).rtrim());
  }
}

StringRef Report::getSourceLine(const std::string &File, uint64_t Line) const {
  auto Lines = Sources.find(File);
  if (Lines == Sources.end() || !Lines->second.contains(Line))
    return "";
  return Lines->second.at(Line);
}

static void makeTextsPrintable(Report &R) {
  auto Clean = makeVisitor(
      [](StringRef, std::string &Text) { Text = makePrintable(Text); },
      [](StringRef, auto &) {});
  for (SourceLocation &At : R.Info.Locations)
    SourceLocation::forEachField(At, Clean);
  for (BufferInfo &Buffer : R.Info.Buffers)
    BufferInfo::forEachField(Buffer, Clean);
  for (Profile::Bundle &Bundle : R.Bundles)
    for (Profile::Operation &Op : Bundle.Operations)
      Op.Text = makePrintable(Op.Text);
  for (Profile::Kernel &Next : R.Kernels)
    Next.Name = makePrintable(Next.Name);
  for (Finding &Found : R.Findings)
    Found.Message = makePrintable(Found.Message);
}

Report tile::createReport(Profile Run, StringRef Title,
                          function_ref<std::string(StringRef)> ReadSource) {
  Report R;
  static_cast<Profile &>(R) = std::move(Run);
  R.Title = makePrintable(Title);
  collectSources(R, ReadSource);
  makeTextsPrintable(R);
  attributeCosts(R);
  attributeToKernels(R);
  listBuffers(R);
  judge(R);
  advise(R);
  return R;
}

ReportFormat tile::getReportFormat(StringRef Path) {
  std::string Extension = sys::path::extension(Path).lower();
  if (Extension == ".html" || Extension == ".htm")
    return ReportFormat::HTML;
  return Extension == ".json" ? ReportFormat::JSON : ReportFormat::Text;
}

void tile::printReports(ArrayRef<Report> Reports, ReportFormat Format,
                        raw_ostream &OS) {
  switch (Format) {
  case ReportFormat::Text:
    return printText(Reports, OS);
  case ReportFormat::HTML:
    return printHTML(Reports, OS);
  case ReportFormat::Comparison:
    return printComparison(Reports, OS);
  case ReportFormat::Difference:
    return printDifference(Reports.front(), Reports.back(), OS);
  case ReportFormat::JSON:
    return printJSON(Reports, OS);
  case ReportFormat::Trace:
    return printTrace(Reports, OS);
  }
}
