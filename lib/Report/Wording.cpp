//===- Wording.cpp - Names and numbers for people to read -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include <cmath>

using namespace llvm;
using namespace tile;
using namespace tile::report;

const Term &report::getTerm(Resource Kind) {
  static constexpr Term Terms[] = {{"hbm", "HBM bandwidth"},
                                   {"mxu", "matrix units"},
                                   {"mxu_weights", "weight staging"},
                                   {"xlu", "cross-lane units"},
                                   {"eup", "transcendental unit"},
                                   {"valu", "vector ALUs"},
                                   {"valu_add", "vector add slot"},
                                   {"valu_multiply", "vector multiply slot"},
                                   {"load", "vector loads"},
                                   {"store", "vector stores"},
                                   {"push", "push slots"},
                                   {"pop", "pop slots"},
                                   {"scalar", "scalar slots"}};
  static_assert(std::size(Terms) == NumResources);
  return Terms[unsigned(Kind)];
}

StringRef report::getStallName(StallCause Cause) {
  static constexpr StringLiteral Names[] = {"scalar operands",
                                            "vector operands",
                                            "stores to land",
                                            "a free SMEM or PRNG port",
                                            "a free transcendental unit",
                                            "a free cross-lane unit",
                                            "a free matrix unit",
                                            "transcendental results",
                                            "cross-lane results",
                                            "matrix results",
                                            "DMA",
                                            "other cores"};
  static_assert(std::size(Names) == NumStallCauses);
  return Names[unsigned(Cause)];
}

Resource report::findBusiest(const BusyCycles &Busy) {
  return Resource(max_element(Busy) - Busy.begin());
}

StallCause report::findMainCause(const StallCycles &Stalls) {
  return StallCause(max_element(Stalls) - Stalls.begin());
}

std::string report::makePrintable(StringRef Text) {
  std::string Valid = json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
  std::string Result;
  for (StringRef Rest = Valid; !Rest.empty(); Rest = Rest.drop_front()) {
    uint8_t Byte = Rest.front();
    // Terminals also obey U+0080 to U+009F.
    bool IsWideControl = Byte == 0xc2 && uint8_t(Rest[1]) < 0xa0;
    if (Byte == '\t')
      Result += "    ";
    else if (Byte < ' ' || Byte == 0x7f || IsWideControl)
      Result += "\ufffd";
    else
      Result += Byte;
    Rest = Rest.drop_front(IsWideControl);
  }
  return Result;
}

std::string report::formatCount(double Count) {
  return formatv("{0:N}", int64_t(std::llround(Count)));
}

std::string report::formatShare(double Share) {
  return formatv("{0:P1}", Share);
}

std::string report::formatSize(uint64_t Bytes) {
  if (Bytes < 1024)
    return formatv("{0} B", Bytes);
  unsigned Power = std::min(Log2_64(Bytes) / 10, 3U);
  return formatv("{0:F1} {1}iB", std::ldexp(Bytes, -10 * int(Power)),
                 "KMG"[Power - 1]);
}

std::string report::formatTime(double Seconds) {
  for (auto [Unit, Size] : {std::pair("s", 1.0), {"ms", 1e-3}, {"us", 1e-6}})
    if (Seconds >= Size)
      return formatv("{0:F2} {1}", Seconds / Size, Unit);
  return formatv("{0:F0} ns", Seconds * 1e9);
}

std::string report::formatLine(StringRef File, uint64_t Line) {
  if (Line == 0)
    return "(no line)";
  return formatv("{0}:{1}", sys::path::filename(File), Line);
}

std::string report::getHeadline(const Report &R) {
  std::string Text =
      formatv("{0} cycles, an estimated {1}", formatCount(R.Stats.Cycles),
              formatTime(R.getSeconds()));
  if (R.getFloor() == 0)
    return Text + ". It uses none of the units that set the floor.";
  Resource Unit = findBusiest(R.getFloors());
  StringRef Name = getTerm(Unit).Name;
  return formatv("{0}: {1:F2}x the floor of {2} cycles ({3}) that {4}{5} {6}.",
                 Text, R.Stats.Cycles / R.getFloor(), formatCount(R.getFloor()),
                 formatTime(R.toSeconds(R.getFloor())),
                 Unit == Resource::Hbm ? "" : "the ", Name,
                 Name.ends_with("s") ? "set" : "sets");
}

std::string report::formatFinding(const Report &R, const Finding &Found) {
  std::string Text = Found.IsWarning ? "Warning" : "Note";
  if (const SourceLocation &At = R.getLocation(Found.Location); At.Line != 0)
    Text += " at " + formatLine(At.File, At.Line);
  if (Found.Count > 1)
    Text += ", " + formatCount(Found.Count) + " times";
  return Text + ": " + Found.Message + ".";
}

std::string report::formatCore(const Profile &Run,
                               const Profile::CoreUse &Core) {
  std::string Name = formatv("device {0}", Core.Device);
  return Run.Info.Slice.Cores == 1
             ? Name
             : formatv("{0}, core {1}", Name, Core.Core).str();
}

std::string report::formatLink(const Profile::LinkUse &Link) {
  auto Format = [](ArrayRef<unsigned> Place) {
    return formatv("({0:$[,]})", iterator_range(Place)).str();
  };
  return Link.From == Link.To ? "within " + Format(Link.From)
                              : Format(Link.From) + " to " + Format(Link.To);
}
