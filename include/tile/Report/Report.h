//===- Report.h - Explains where cycles and memory go -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// docs/reports.md says what each figure means.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_REPORT_REPORT_H
#define TILE_REPORT_REPORT_H

#include "tile/Sim/Profile.h"
#include "tile/Support/Mark.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"
#include <map>
#include <string>
#include <vector>

namespace tile {

/// A profile and the conclusions from it. All its text is printable UTF-8.
struct Report : Profile {
  /// What some operations took.
  struct Cost {
    /// Their stalls, and their shares of the bundles that they issued in.
    double Cycles = 0;
    StallCycles Stalls = {};
    /// The executed operations, by mark.
    std::array<uint64_t, NumMarks> Operations = {};
    /// The part of Cycles that went to each mark.
    std::array<double, NumMarks> MarkedCycles = {};

    Cost &operator+=(const Cost &Other);
  };

  struct LineCost : Cost {
    /// Empty for the operations that have no source line.
    std::string File;
    uint64_t Line = 0;
  };

  /// It includes the scopes within it.
  struct ScopeCost : Cost {
    std::string Name;
  };

  struct KernelCost : Cost, Kernel {
    /// By file and number, the dearest first.
    std::vector<std::pair<std::string, uint64_t>> Lines;

    double getFloor() const { return std::ranges::max(Floors); }
  };

  struct VmemBuffer : BufferInfo {
    /// The bytes that fill up its tiles.
    uint64_t Padding = 0;
  };

  double toSeconds(double Cycles) const {
    return Cycles / Gen->Megahertz / 1e6;
  }
  double getSeconds() const { return LaunchSeconds + toSeconds(Stats.Cycles); }
  /// The cycles that the necessary work takes on each resource.
  BusyCycles getFloors() const;
  double getFloor() const { return std::ranges::max(getFloors()); }
  /// Those for which the busiest link is in use.
  double getLinkCycles() const;
  /// Empty if the source was not found.
  llvm::StringRef getSourceLine(const std::string &File, uint64_t Line) const;
  /// The lines that are shown with \p Line, itself included.
  static auto getNeighbours(uint64_t Line) {
    constexpr uint32_t Context = 2;
    uint64_t Near = std::min<uint64_t>(Line, UINT32_MAX);
    return llvm::seq<uint64_t>(Near > Context ? Near - Context : 1,
                               Near + Context + 1);
  }

  std::string Title;
  /// What binds the run, in a few words and in a sentence.
  std::string Limit;
  std::string Verdict;
  /// What would make it faster, and what is the compiler's fault.
  std::vector<std::string> Advice;
  /// For each change in it: its cause, and the most of the run that it saves.
  std::vector<std::pair<llvm::StringRef, double>> Gains;
  Cost Total;
  /// The dearest first.
  std::vector<LineCost> Lines;
  /// Each comes before the scopes within it.
  std::vector<ScopeCost> Scopes;
  /// The dearest first.
  std::vector<KernelCost> KernelCosts;
  /// The largest first.
  std::vector<VmemBuffer> VmemBuffers;
  /// What the buffers and the stack cover. Buffers can share memory.
  uint64_t VmemBytes = 0;
  /// What the arguments, results and temporaries cover.
  uint64_t PeakHbmBytes = 0;
  /// By file and number: the lines that ran, and a few around them.
  std::map<std::string, std::map<uint64_t, std::string>> Sources;
};

/// Returns the text of a regular file, or nothing.
std::string readSourceFile(llvm::StringRef Path);

Report createReport(Profile Run, llvm::StringRef Title,
                    llvm::function_ref<std::string(llvm::StringRef)>
                        ReadSource = readSourceFile);

/// Reads one report that was printed as JSON. An error is ready to print.
llvm::Expected<Report> parseReport(llvm::MemoryBufferRef JSON);

enum class ReportFormat : uint8_t {
  /// With several reports, text and HTML start with a table that compares them.
  Text,
  HTML,
  /// That table alone, as text.
  Comparison,
  /// The cycles of each source line in the first report and in the last.
  Difference,
  /// A line for each report.
  JSON,
  /// The trace events that Perfetto opens.
  Trace,
};

/// Goes by the extension: HTML, JSON, or else text.
ReportFormat getReportFormat(llvm::StringRef Path);

void printReports(llvm::ArrayRef<Report> Reports, ReportFormat Format,
                  llvm::raw_ostream &OS);

} // namespace tile

#endif // TILE_REPORT_REPORT_H
