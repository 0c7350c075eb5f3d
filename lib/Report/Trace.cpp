//===- Trace.cpp - A timeline for Perfetto --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The format is Chrome's trace events. Counters and samples cover the whole run
// at the resolution of the profile's timeline, which bounds the size.
//
//===----------------------------------------------------------------------===//

#include "Formats.h"
#include "Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"
#include <cmath>

using namespace llvm;
using namespace tile;
using namespace tile::report;

namespace {
class TraceWriter {
public:
  TraceWriter(const Report &R, unsigned Process, json::OStream &Out)
      : R(R), Process(Process), Out(Out) {}
  void write();

private:
  /// Whole nanoseconds, as in Perfetto, so that neighbours never overlap.
  double toMicroseconds(double Cycle) const {
    return std::round(R.toSeconds(Cycle) * 1e9) / 1000;
  }
  void addEvent(StringRef Phase, const Twine &Name, double Cycle,
                json::Object Fields);
  void addCounter(const Twine &Name, function_ref<double(size_t)> GetCycles,
                  double Scale);
  void addSamples(StringRef Track, function_ref<std::string(size_t)> GetName);
  unsigned addTrack(StringRef Name);
  void addSpans(StringRef Track, StringRef Name, ArrayRef<Profile::Span> Spans);
  void addDma(size_t Number, const Profile::Dma &Copy);

  const Report &R;
  unsigned Process;
  json::OStream &Out;
  unsigned NumThreads = 0;
};
} // namespace

void TraceWriter::addEvent(StringRef Phase, const Twine &Name, double Cycle,
                           json::Object Fields) {
  Out.object([&] {
    Out.attribute("ph", Phase);
    Out.attribute("name", Name.str());
    Out.attribute("pid", Process);
    Out.attributeBegin("ts");
    Out.rawValue(formatv("{0:F3}", toMicroseconds(Cycle)).str());
    Out.attributeEnd();
    for (StringRef Key : {"tid", "cat", "id2", "args"})
      if (const json::Value *Value = Fields.get(Key))
        Out.attribute(Key, *Value);
  });
}

void TraceWriter::addCounter(const Twine &Name,
                             function_ref<double(size_t)> GetCycles,
                             double Scale) {
  auto Set = [&](uint64_t Cycle, int64_t Value) {
    addEvent("C", Name, Cycle,
             json::Object{{"args", json::Object{{"value", Value}}}});
  };
  int64_t Last = 0;
  for (size_t Index : seq(R.Timeline.size())) {
    int64_t Value = std::lround(Scale * GetCycles(Index) / R.getLength(Index));
    if (std::exchange(Last, Value) != Value)
      Set(Index * R.IntervalCycles, Value);
  }
  if (Last != 0)
    Set(R.Stats.Cycles, 0);
}

unsigned TraceWriter::addTrack(StringRef Name) {
  // The numbers of processes and threads must all differ.
  unsigned Thread = Process + ++NumThreads;
  addEvent(
      "M", "thread_name", 0,
      json::Object{{"tid", Thread}, {"args", json::Object{{"name", Name}}}});
  return Thread;
}

void TraceWriter::addSpans(StringRef Track, StringRef Name,
                           ArrayRef<Profile::Span> Spans) {
  unsigned Thread = addTrack(Track);
  for (auto [Begin, End] : Spans) {
    addEvent("B", Name, Begin, json::Object{{"tid", Thread}});
    addEvent("E", Name, End, json::Object{{"tid", Thread}});
  }
}

/// Neighbouring intervals of one name make one slice. An empty name makes none.
void TraceWriter::addSamples(StringRef Track,
                             function_ref<std::string(size_t)> GetName) {
  unsigned Thread = addTrack(Track);
  std::string Open;
  auto Switch = [&](uint64_t Cycle, std::string Name) {
    if (Name == Open)
      return;
    if (!Open.empty())
      addEvent("E", Open, Cycle, json::Object{{"tid", Thread}});
    if (!(Open = std::move(Name)).empty())
      addEvent("B", Open, Cycle, json::Object{{"tid", Thread}});
  };
  for (size_t Index : seq(R.Timeline.size()))
    Switch(Index * R.IntervalCycles, GetName(Index));
  Switch(R.Stats.Cycles, "");
}

void TraceWriter::addDma(size_t Number, const Profile::Dma &Copy) {
  std::string Name = formatv("DMA from {0} to {1}", getMemoryName(Copy.From),
                             getMemoryName(Copy.To));
  const SourceLocation &At = R.getLocation(Copy.Location);
  json::Value Local = json::Object{{"local", Number}};
  json::Object Details{{"bytes", Copy.Bytes},
                       {"cycles_to_first_byte",
                        std::lround(Copy.FirstByteCycle - Copy.StartCycle)},
                       {"line", formatLine(At.File, At.Line)}};
  addEvent("b", Name, Copy.StartCycle,
           json::Object{
               {"cat", "dma"}, {"id2", Local}, {"args", std::move(Details)}});
  addEvent("e", Name, Copy.EndCycle,
           json::Object{{"cat", "dma"}, {"id2", Local}});
}

void TraceWriter::write() {
  addEvent("M", "process_name", 0,
           json::Object{{"args", json::Object{{"name", R.Title + " on " +
                                                           R.Gen->Name}}}});
  addSamples("core", [&](size_t Index) -> std::string {
    const StallCycles &Stalls = R.Timeline[Index].Stalls;
    if (2 * sum_of(Stalls) <= R.getLength(Index))
      return "issuing bundles";
    return ("waiting for " + getStallName(findMainCause(Stalls))).str();
  });
  addSamples("scope", [&](size_t Index) {
    return R.getLocation(R.Timeline[Index].Location).Scope;
  });
  addSamples("source line", [&](size_t Index) {
    const SourceLocation &At = R.getLocation(R.Timeline[Index].Location);
    return At.Line == 0 ? "" : formatLine(At.File, At.Line);
  });
  for (const Profile::CoreUse &Core : R.Cores)
    addSpans(formatCore(R, Core), "waiting for other cores", Core.Waits);
  for (const Profile::LinkUse &Link : R.Links)
    addSpans("link " + formatLink(Link), "busy", Link.Spans);

  constexpr double Percent = 100;
  for (unsigned Kind : seq(NumResources))
    addCounter(
        "% use of " + getTerm(Resource(Kind)).Name,
        [&](size_t Index) { return R.Timeline[Index].Busy[Kind]; }, Percent);
  for (unsigned Cause : seq(NumStallCauses))
    addCounter(
        "% waiting for " + getStallName(StallCause(Cause)),
        [&](size_t Index) { return R.Timeline[Index].Stalls[Cause]; }, Percent);
  addCounter(
      "DMAs in flight",
      [&](size_t Index) { return R.Timeline[Index].DmaCycles; }, 1);
  for (auto [Number, Copy] : enumerate(R.Dmas))
    addDma(Number, Copy);
  if (!R.Dmas.empty() && R.Dmas.size() < R.Stats.Dmas)
    addEvent("i",
             formatv("{0:N} later DMAs show only in the counters",
                     R.Stats.Dmas - R.Dmas.size()),
             R.Dmas.back().StartCycle, json::Object{{"tid", Process}});
}

void report::printTrace(ArrayRef<Report> Reports, raw_ostream &OS) {
  constexpr unsigned ProcessSpacing = 10;
  json::OStream Out(OS);
  Out.object([&] {
    Out.attribute("displayTimeUnit", "ns");
    Out.attributeArray("traceEvents", [&] {
      unsigned Process = ProcessSpacing;
      for (const Report &R : Reports) {
        TraceWriter(R, Process, Out).write();
        Process += ProcessSpacing + R.Cores.size() + R.Links.size();
      }
    });
  });
  OS << '\n';
}
