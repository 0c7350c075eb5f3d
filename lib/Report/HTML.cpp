//===- HTML.cpp - Reports as one self-contained page ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "PageAssets.h"
#include "Plots.h"
#include "Tables.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using namespace llvm;
using namespace tile;
using namespace tile::report;

// These keep the page of a large program to a few megabytes.
static constexpr size_t MaxTableRows = 40;
static constexpr size_t MaxSourceLines = 1000;
static constexpr size_t MaxBundles = 3000;

static std::string escape(StringRef Text) {
  std::string Result;
  raw_string_ostream OS(Result);
  printHTMLEscaped(Text, OS);
  return Result;
}

static StringRef getClass(Table::Kind Holds) {
  static constexpr StringLiteral Classes[] = {"words", "number", "code"};
  return Classes[Holds];
}

static void printCell(const Cell &Entry, Table::Kind Holds, raw_ostream &OS) {
  if (Entry.Share)
    OS << "<td class='number share' style='--share:" << Entry.Text << "'>";
  else
    OS << "<td class=" << getClass(Holds) << '>';
  OS << escape(Entry.Text);
}

static void printHeadings(ArrayRef<Table::Column> Columns, raw_ostream &OS) {
  OS << "<table><thead><tr>";
  for (const Table::Column &Column : Columns)
    OS << (Column.Holds == Table::Number ? "<th class=number>" : "<th>")
       << Column.Heading;
  OS << "<tbody>\n";
}

static void printTable(StringRef Title, const Table &T, raw_ostream &OS) {
  if (T.Rows.empty())
    return;
  OS << "<div class=table><h2>" << Title << "</h2>";
  printHeadings(T.Columns, OS);
  for (const std::vector<Cell> &Row : T.Rows) {
    OS << "<tr>";
    for (auto [Column, Entry] : zip(T.Columns, Row))
      printCell(Entry, Column.Holds, OS);
    OS << '\n';
  }
  OS << "</table></div>\n";
}

namespace {
/// The source beside its bundles. Elements with the same data-line belong to
/// the same entry of Report::Lines.
class Listing {
public:
  Listing(const Report &R, raw_ostream &OS) : R(R), OS(OS) {
    for (auto [Rank, Line] : enumerate(R.Lines))
      Ranks[{Line.File, Line.Line}] = Rank;
  }
  void printSource();
  void printBundles();

private:
  using Place = std::pair<StringRef, uint64_t>;

  void printGap() { OS << "<tr><td class=gap colspan=4>&vellip;\n"; }
  void printOperation(const Profile::Operation &Op);

  const Report &R;
  raw_ostream &OS;
  std::map<Place, size_t> Ranks;
};
} // namespace

void Listing::printSource() {
  std::set<Place> Shown;
  for (const Report::LineCost &Line :
       ArrayRef(R.Lines).take_front(MaxSourceLines)) {
    Shown.insert({Line.File, Line.Line});
    if (auto File = R.Sources.find(Line.File); File != R.Sources.end())
      for (uint64_t Near : Report::getNeighbours(Line.Line))
        if (File->second.contains(Near))
          Shown.insert({Line.File, Near});
  }
  OS << "<div><h2>Source</h2><div class='pane source'>";
  printHeadings({{"Cycles", Table::Number},
                 {"Share", Table::Number},
                 {"Line", Table::Number},
                 {"", Table::Code}},
                OS);
  std::optional<Place> Last;
  for (auto [File, Line] : Shown) {
    if (!Last || Last->first != File)
      OS << "<tr><th colspan=4>"
         << (Line == 0 ? "Without a source line" : escape(File));
    else if (Last->second + 1 != Line)
      printGap();
    Last = {File, Line};
    if (auto Rank = Ranks.find(*Last); Rank != Ranks.end()) {
      double Cycles = R.Lines[Rank->second].Cycles;
      OS << "<tr data-line=" << Rank->second << '>';
      printCell(formatCount(Cycles), Table::Number, OS);
      printCell(Cell(Cycles / R.Stats.Cycles), Table::Number, OS);
    } else {
      OS << "<tr><td><td>";
    }
    OS << "<td class='number count'>" << (Line == 0 ? "" : utostr(Line));
    printCell(R.getSourceLine(File.str(), Line), Table::Code, OS);
    OS << '\n';
  }
  OS << "</table></div></div>\n";
}

void Listing::printOperation(const Profile::Operation &Op) {
  const SourceLocation &At = R.getLocation(Op.Location);
  OS << "<span title='" << escape(formatLine(At.File, At.Line));
  if (uint64_t Stalled = sum_of(Op.Stalls))
    OS << ": waits " << formatCount(Stalled) << " cycles, mostly for "
       << getStallName(findMainCause(Op.Stalls));
  OS << '\'';
  if (auto Rank = Ranks.find({At.Line ? StringRef(At.File) : "", At.Line});
      Rank != Ranks.end())
    OS << " data-line=" << Rank->second;
  OS << '>' << escape(Op.Text);
  if (!At.Mark.empty())
    OS << " <b>" << escape(At.Mark) << "</b>";
  OS << ";</span> ";
}

static uint64_t getCycles(const Profile::Bundle *Bundle) {
  uint64_t Cycles = Bundle->Count;
  for (const Profile::Operation &Op : Bundle->Operations)
    Cycles += sum_of(Op.Stalls);
  return Cycles;
}

void Listing::printBundles() {
  auto Shown = to_vector(make_pointer_range(R.Bundles));
  sort(Shown, [](auto *A, auto *B) {
    return std::pair(getCycles(B), A) < std::pair(getCycles(A), B);
  });
  Shown.truncate(std::min(Shown.size(), MaxBundles));
  sort(Shown);

  OS << "<div><h2>Bundles";
  if (Shown.size() != R.Bundles.size())
    OS << formatv(" (the dearest {0:N} of {1:N})", Shown.size(),
                  R.Bundles.size());
  OS << "</h2><div class='pane bundles'>";
  printHeadings({{"No.", Table::Number},
                 {"Issued", Table::Number},
                 {"Stalled", Table::Number},
                 {"Operations", Table::Code}},
                OS);
  uint32_t Next = Shown.front()->Index;
  for (const Profile::Bundle *Bundle : Shown) {
    if (std::exchange(Next, Bundle->Index + 1) != Bundle->Index)
      printGap();
    uint64_t Stalled = getCycles(Bundle) - Bundle->Count;
    OS << formatv("<tr data-cycles={0}><td class='number count'>{1}"
                  "<td class=number>{2:N}<td class=number>{3}<td class=code>",
                  getCycles(Bundle), Bundle->Index, Bundle->Count,
                  Stalled == 0 ? "" : "<b>" + formatCount(Stalled) + "</b>");
    for (const Profile::Operation &Op : Bundle->Operations)
      printOperation(Op);
    OS << (Bundle->Operations.empty() ? "nop\n" : "\n");
  }
  OS << "</table></div></div>\n";
}

static void printReport(const Report &R, raw_ostream &OS) {
  OS << "<h1>" << escape(R.Title) << " <span>on " << R.Gen->Name
     << "</span></h1>\n<p>" << escape(getHeadline(R)) << "</p>\n<p><b>"
     << escape(R.Verdict) << "</b></p>\n";
  for (const std::string &Sentence : R.Advice)
    OS << "<p>" << escape(Sentence) << "</p>\n";
  for (const Finding &Found : R.Findings)
    OS << "<p>" << escape(formatFinding(R, Found)) << "</p>\n";
  OS << "<h2>Timeline</h2><div class=table>";
  printTimeline(R, OS);
  OS << "</div><div class=columns><div><h2>Roofline</h2>";
  printRoofline(R, OS);
  OS << "</div>";
  printTable("Units", tabulateUnits(R), OS);
  printTable("Stalls", tabulateStalls(R), OS);
  OS << "</div><div class='columns listing'>";
  Listing Code(R, OS);
  Code.printSource();
  Code.printBundles();
  OS << "</div>";
  printTable("Cores", tabulateCores(R, MaxTableRows), OS);
  printTable("Links", tabulateLinks(R, MaxTableRows), OS);
  printTable("Kernels", tabulateKernels(R, MaxTableRows), OS);
  printTable("Lines", tabulateLines(R, MaxTableRows), OS);
  printTable("Scopes", tabulateScopes(R), OS);
  printTable("HBM", tabulateHbm(R), OS);
  printTable("VMEM", tabulateVmem(R, MaxTableRows), OS);
}

void report::printHTML(ArrayRef<Report> Reports, raw_ostream &OS) {
  OS << "<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
        "<meta name=viewport content='width=device-width'>\n<title>"
     << (Reports.size() == 1 ? escape(Reports[0].Title) + " - " : "")
     << "Tile report</title>\n<style>" << PageStyle << "</style>\n<body>\n";
  if (Reports.size() == 1) {
    printReport(Reports[0], OS);
  } else {
    printTable("Across generations", tabulateComparison(Reports), OS);
    for (const Report &R : Reports) {
      OS << "<details><summary>" << R.Gen->Name << ": " << escape(R.Title)
         << "</summary>\n";
      printReport(R, OS);
      OS << "</details>\n";
    }
  }
  OS << "<footer>Cycles are the estimates of Tile's machine model, not "
        "measurements of a chip.</footer>\n<script>"
     << PageScript << "</script>\n</html>\n";
}
