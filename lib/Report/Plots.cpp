//===- Plots.cpp - The pictures of the HTML report ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plots.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tile;
using namespace tile::report;

namespace {
struct Point {
  double X, Y;
};

/// No user's text comes here, so nothing is escaped.
class Canvas {
public:
  Canvas(raw_ostream &OS, StringRef Class, Point Size) : OS(OS) {
    OS << formatv("<svg class={0} role=img aria-label={0} "
                  "viewBox='0 0 {1:F0} {2:F0}'>",
                  Class, Size.X, Size.Y);
  }
  ~Canvas() { OS << "</svg>\n"; }

  void addLine(StringRef Class, ArrayRef<Point> Points) {
    OS << "<polyline class='" << Class << "' points='";
    for (Point P : Points)
      OS << formatv("{0:F1},{1:F1} ", P.X, P.Y);
    OS << "'/>";
  }
  void addText(StringRef Class, Point At, const Twine &Text) {
    OS << formatv("<text class='{0}' x={1:F1} y={2:F1}>{3}</text>", Class, At.X,
                  At.Y, Text.str());
  }
  void addDot(StringRef Class, Point At) {
    OS << formatv("<circle class='dot {0}' cx={1:F1} cy={2:F1} r='5'/>", Class,
                  At.X, At.Y);
  }

private:
  raw_ostream &OS;
};

struct Track {
  std::string Name;
  StringRef Class;
  /// For each interval, from 0 to 1.
  std::vector<double> Levels;
};
} // namespace

static std::vector<Track> collectTracks(const Report &R) {
  std::vector<Track> Tracks;
  auto Add = [&](const Twine &Name, StringRef Class, auto GetCycles) {
    Track New{Name.str(), Class, {}};
    for (auto [Index, Part] : enumerate(R.Timeline))
      New.Levels.push_back(
          std::min(double(GetCycles(Part)) / R.getLength(Index), 1.0));
    if (*max_element(New.Levels) != 0)
      Tracks.push_back(std::move(New));
  };
  using Interval = const Profile::Interval &;
  double MostDmas = 1;
  for (auto [Index, Part] : enumerate(R.Timeline))
    MostDmas = std::max(MostDmas, Part.DmaCycles / R.getLength(Index));
  Add(formatv("DMAs in flight (0 to {0:F0})", MostDmas), "memory",
      [=](Interval Part) { return Part.DmaCycles / MostDmas; });
  for (unsigned Kind : seq(NumResources))
    Add(getTerm(Resource(Kind)).Name,
        Resource(Kind) == Resource::Hbm       ? "memory"
        : Resource(Kind) <= Resource::Weights ? "matrix"
                                              : "vector",
        [=](Interval Part) { return Part.Busy[Kind]; });
  constexpr unsigned Dma = unsigned(StallCause::Dma);
  Add("waiting for DMA", "stall",
      [](Interval Part) { return Part.Stalls[Dma]; });
  Add("other stalls", "stall",
      [](Interval Part) { return sum_of(Part.Stalls) - Part.Stalls[Dma]; });
  return Tracks;
}

/// The least of 1, 2 and 5 times a power of ten that is at least \p Least.
static double roundUpStep(double Least) {
  double Power = std::pow(10, std::floor(std::log10(std::max(Least, 1.0))));
  for (double Factor : {1, 2, 5})
    if (Power * Factor >= Least)
      return Power * Factor;
  return Power * 10;
}

void report::printTimeline(const Report &R, raw_ostream &OS) {
  constexpr double Left = 170, Width = 1000, Pitch = 20, Height = 17;
  std::vector<Track> Tracks = collectTracks(R);
  double Bottom = Pitch * Tracks.size();
  Canvas Picture(OS, "timeline", {Left + Width + 30, Bottom + 22});
  auto GetX = [&](uint64_t Cycle) {
    return Left + Width * std::min(Cycle, R.Stats.Cycles) / R.Stats.Cycles;
  };
  for (auto [Row, T] : enumerate(Tracks)) {
    double Base = Pitch * Row + Height;
    Picture.addText("end", {Left - 8, Base - 4}, T.Name);
    Picture.addLine("lane", {{Left, Base},
                             {Left, Base - Height},
                             {Left + Width, Base - Height},
                             {Left + Width, Base}});
    std::vector<Point> Outline = {{Left, Base}};
    auto StepTo = [&](double X, double Y) {
      if (Y != Outline.back().Y)
        append_values(Outline, Point{X, Outline.back().Y}, Point{X, Y});
    };
    // Half pixels are as much as shows.
    for (auto [Index, Level] : enumerate(T.Levels))
      StepTo(GetX(Index * R.IntervalCycles),
             Base - std::round(2 * Height * Level) / 2);
    StepTo(Left + Width, Base);
    Picture.addLine(("area " + T.Class).str(), Outline);
  }
  Picture.addText("end", {Left - 16, Bottom + 15}, "cycle");
  uint64_t Step = roundUpStep(R.Stats.Cycles / 8.0);
  for (uint64_t Cycle = 0; Cycle <= R.Stats.Cycles; Cycle += Step) {
    Picture.addLine("axis",
                    {{GetX(Cycle), Bottom - 2}, {GetX(Cycle), Bottom + 3}});
    Picture.addText("middle", {GetX(Cycle), Bottom + 15}, formatCount(Cycle));
  }
}

namespace {
/// Whole decades, mapped to a range of pixels.
struct LogAxis {
  LogAxis(ArrayRef<double> Values, double From, double To)
      : First(std::floor(std::log10(*min_element(Values) / 2))),
        Last(std::ceil(std::log10(*max_element(Values) * 2))), From(From),
        To(To) {}

  double operator()(double Value) const {
    return From + (To - From) * (std::log10(Value) - First) / (Last - First);
  }
  double getMin() const { return std::pow(10, First); }
  double getMax() const { return std::pow(10, Last); }
  /// Visits a few powers of ten, each with its label.
  void forEachTick(auto Visit) const {
    for (int Power = First; Power <= Last; Power += (Last - First) / 8 + 1)
      Visit((*this)(std::pow(10, Power)),
            std::abs(Power) > 3
                ? formatv("1e{0}", Power).str()
                : formatv("{0}", format("%g", std::pow(10, Power))).str());
  }

  int First, Last;
  double From, To;
};

struct Roof {
  StringRef Name;
  /// Done in the run, and possible in a cycle.
  double Operations, Peak;
};
} // namespace

static SmallVector<Roof> collectRoofs(const Report &R) {
  SmallVector<Roof> Roofs;
  if (R.MatrixOperations != 0)
    Roofs.push_back(
        {"matrix", R.MatrixOperations, R.MatrixOperations / R.MatrixFloor});
  double VectorPeak = R.Gen->ValuSlots * NumWords;
  if (double Busy = R.Busy[unsigned(Resource::VectorAlu)])
    Roofs.push_back({"vector", Busy * VectorPeak, VectorPeak});
  return Roofs;
}

void report::printRoofline(const Report &R, raw_ostream &OS) {
  SmallVector<Roof> Roofs = collectRoofs(R);
  double Bytes = R.Stats.HbmBytesRead + R.Stats.HbmBytesWritten;
  if (Roofs.empty() || Bytes == 0) {
    OS << "<p>A roofline needs both arithmetic and HBM traffic.</p>\n";
    return;
  }
  // The vertical axis counts 10^12 operations a second.
  double Scale = 1e-12 / R.toSeconds(1);
  double Slope = R.Gen->getHbmBytesPerCycle() * Scale;
  SmallVector<double> Xs, Ys;
  for (const Roof &Kind : Roofs) {
    append_values(Xs, Kind.Operations / Bytes, Kind.Peak * Scale / Slope);
    append_values(Ys, Kind.Operations / R.Stats.Cycles * Scale,
                  Kind.Peak * Scale);
  }
  constexpr double Left = 52, Right = 385, Top = 8, Bottom = 215;
  LogAxis X(Xs, Left, Right), Y(Ys, Bottom, Top);
  Canvas Picture(OS, "roofline", {Right + 20, Bottom + 38});
  X.forEachTick([&](double At, StringRef Label) {
    Picture.addLine("grid", {{At, Top}, {At, Bottom}});
    Picture.addText("middle", {At, Bottom + 15}, Label);
  });
  Y.forEachTick([&](double At, StringRef Label) {
    Picture.addLine("grid", {{Left, At}, {Right, At}});
    Picture.addText("end", {Left - 5, At + 4}, Label);
  });
  Picture.addText("middle", {(Left + Right) / 2, Bottom + 32},
                  "operations per byte of HBM traffic");
  Picture.addText("middle upright", {-(Top + Bottom) / 2, 11}, "tera-op/s");
  for (const Roof &Kind : Roofs) {
    double Peak = Kind.Peak * Scale;
    double Start = std::max(X.getMin(), Y.getMin() / Slope);
    Picture.addLine(("roof " + Kind.Name).str(), {{X(Start), Y(Start * Slope)},
                                                  {X(Peak / Slope), Y(Peak)},
                                                  {Right, Y(Peak)}});
    Picture.addText(("end " + Kind.Name).str(), {Right - 3, Y(Peak) - 5},
                    formatv("{0} peak, {1:F1}", Kind.Name, Peak));
    double Rate = Kind.Operations / R.Stats.Cycles * Scale;
    Point At = {X(Kind.Operations / Bytes), Y(Rate)};
    Picture.addDot(Kind.Name, At);
    Picture.addText(Kind.Name, {At.X + 7, At.Y + 14},
                    formatv("{0}", format("%.3g", Rate)));
  }
}
