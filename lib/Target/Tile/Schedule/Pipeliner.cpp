//===- Pipeliner.cpp - Software pipelining --------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Schedule/Pipeliner.h"
#include "Schedule/LoopExpansion.h"
#include "Schedule/Placement.h"
#include "Tile.h"
#include "TileSubtarget.h"
#include "Verify/OrderCheck.h"
#include "tile/Cost/Tuning.h"
#include "tile/Support/Trace.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/CodeGen/MachineOptimizationRemarkEmitter.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;
using namespace llvm::Tile;
using tile::Tuning;

#define DEBUG_TYPE "tile-schedule"

static cl::opt<bool> EnablePipeliner("tile-pipeliner", cl::Hidden,
                                     cl::init(true),
                                     cl::desc("Software-pipeline inner loops"));

/// Returns 0 if it is not known.
static unsigned getTripCount(const MachineBasicBlock &Loop) {
  const BasicBlock *Source = Loop.getBasicBlock();
  if (!Source || !is_contained(successors(Source), Source))
    return 0;
  const MDNode *Count = findOptionMDForLoopID(
      Source->getTerminator()->getMetadata(LLVMContext::MD_loop),
      TripCountProperty);
  return Count ? mdconst::extract<ConstantInt>(Count->getOperand(1))
                     ->getZExtValue()
               : 0;
}

static bool canOverlap(const MachineInstr &MI) {
  if (MI.isCopy() || MI.isImplicitDef())
    return none_of(MI.operands(), [](const MachineOperand &Operand) {
      return Operand.getReg().isPhysical();
    });
  return lookupInstr(MI.getOpcode()) && MI.getNumImplicitOperands() == 0 &&
         !(MI.hasUnmodeledSideEffects() && MI.mayLoadOrStore());
}

/// Value forms need their queues to themselves.
static bool
mixesQueueForms(ArrayRef<MachineInstr *> Body,
                const SmallPtrSetImpl<const MachineInstr *> &Floating) {
  auto Has = [&](bool Floats) {
    return any_of(Body, [&](const MachineInstr *MI) {
      const InstrRecord *Record = lookupInstr(MI->getOpcode());
      return Record && Record->Unit == Xlu && Floating.contains(MI) == Floats;
    });
  };
  return Has(true) && Has(false);
}

/// Returns the cycles of a trip that follows another without overlapping it.
/// \p Body ends with the branch.
static int measureTrip(ArrayRef<MachineInstr *> Body, const Occupancy &Queues,
                       const SmallPtrSetImpl<const MachineInstr *> &Floating,
                       const tile::Machine &Machine) {
  SmallVector<MachineInstr *> Twice(Body);
  append_range(Twice, Body);
  DependenceGraph Graph =
      buildDependenceGraph(Twice, Queues, Floating, Machine);
  Placement Placed(Graph, Machine, /*Registers=*/nullptr);
  int Start = Placed.placeEarlierTrip(Body.size());
  Placed.placeNodes(Twice.size() - 1, Start);
  return Placed.placeBranch(Start) - Start;
}

/// Checks the order in which enough trips would run for all stages to meet.
static void checkTrips(const MachineBasicBlock &Loop,
                       ArrayRef<MachineInstr *> Body,
                       const LoopSchedule &Schedule, const Occupancy &Queues,
                       const SmallPtrSetImpl<const MachineInstr *> &Floating) {
  SmallVector<Issue, 0> Issues;
  SmallVector<std::pair<int, size_t>, 0> Times;
  for (int Trip : seq_inclusive(0, Schedule.getNumStages() + 1)) {
    for (const MachineInstr &Phi : Loop.phis())
      Issues.push_back({&Phi, -1, -1});
    for (auto [MI, Cycle] : zip(Body, Schedule.Cycles)) {
      Times.emplace_back(Trip * Schedule.Interval + Cycle, Issues.size());
      Issues.push_back({MI, 0, 0, Floating.contains(MI)});
    }
  }
  sort(Times);
  for (int Rank : seq<int>(Times.size()))
    Issues[Times[Rank].second].Bundle = Issues[Times[Rank].second].Rank = Rank;
  requireOrder(checkOrder(Issues, Queues));
}

/// Gives \p Loop a block before it and a block after it that are its own.
static bool isolate(MachineBasicBlock &Loop) {
  auto IsOutside = [&](const MachineBasicBlock *MBB) { return MBB != &Loop; };
  MachineBasicBlock *Entry = *find_if(Loop.predecessors(), IsOutside);
  MachineBasicBlock *Exit = *find_if(Loop.successors(), IsOutside);
  MachineBasicBlock::SplitCriticalEdgeAnalyses None = {};
  auto Split = [&](MachineBasicBlock &From, MachineBasicBlock &To) {
    return From.SplitCriticalEdge(&To, None, nullptr, nullptr) != nullptr;
  };
  return (Entry->succ_size() == 1 || Split(*Entry, Loop)) &&
         ((Exit->pred_size() == 1 && Exit->phis().empty()) ||
          Split(Loop, *Exit));
}

static int getStageLimit(unsigned Trips, unsigned Size) {
  // A loop that may end while it is filling needs a drain for each stage.
  constexpr unsigned MaxStagesOfAnyLength = 4;
  return static_cast<int>(
      std::min({Trips ? Trips : MaxStagesOfAnyLength,
                Tuning::MaxLoopGrowth / Size + 1, unsigned(MaxStages)}));
}

static std::optional<LoopSchedule>
findFasterSchedule(ModuloSearch &Search, int Bound, int Unpipelined,
                   unsigned Trips, int StageLimit,
                   const RegisterTimeline::Counts &Free) {
  // The steps grow, so that a loop that cannot be improved is given up soon.
  for (int Interval = Bound, Tries = 0; Interval < Unpipelined;
       Interval += 1 + Interval * Tries++ / 128) {
    std::optional<LoopSchedule> Found = Search.find(Interval, StageLimit, Free);
    TILE_TRACE("an interval of {0} {1}", Interval,
               Found ? "fits" : "does not fit");
    if (!Found)
      continue;
    int64_t Cycles =
        int64_t(Interval) * (Trips - 1) + *max_element(Found->Cycles) + 1;
    if (Cycles < int64_t(Unpipelined) * Trips)
      return Found;
    break;
  }
  return std::nullopt;
}

static bool giveUp(MachineBasicBlock &Loop, const Twine &Reason) {
  MachineOptimizationRemarkEmitter(*Loop.getParent(), nullptr).emit([&] {
    return MachineOptimizationRemarkMissed("tile-loops", "NotPipelined",
                                           findLoopLocation(Loop), &Loop)
           << "the loop is not pipelined: " << Reason.str();
  });
  return false;
}

DebugLoc Tile::findLoopLocation(const MachineBasicBlock &Loop) {
  auto Located = find_if(Loop, [](const MachineInstr &MI) {
    return MI.getDebugLoc() && MI.getDebugLoc().getLine() != 0;
  });
  return Located == Loop.end() ? DebugLoc() : Located->getDebugLoc();
}

bool Tile::pipelineLoop(MachineBasicBlock &Loop, const Occupancy &Queues,
                        const RegisterTimeline::Counts &Free,
                        SmallPtrSetImpl<const MachineInstr *> &Floating) {
  MachineFunction &MF = *Loop.getParent();
  const tile::Machine &Machine = MF.getSubtarget<TileSubtarget>().getMachine();
  auto Branch = Loop.getFirstTerminator();
  if (Loop.pred_size() != 2 || Loop.succ_size() != 2 ||
      Branch->getOpcode() != BR_IF)
    return giveUp(Loop, "it does not have one entry and one exit");
  SmallVector<MachineInstr *> Body(
      make_pointer_range(make_range(Loop.getFirstNonPHI(), Branch)));
  auto *Exit =
      find(Body, MF.getRegInfo().getVRegDef(getGuard(*Branch).getReg()));
  if (Exit == Body.end())
    return giveUp(Loop, "it does not compute its own condition");
  if (Body.size() > Tuning::MaxLoopGrowth)
    return giveUp(Loop, "it has more than " + Twine(Tuning::MaxLoopGrowth) +
                            " instructions");
  if (!all_of(make_pointee_range(Body), canOverlap))
    return giveUp(Loop, "it has a call, a DMA or a wait");
  if (mixesQueueForms(Body, Floating))
    return giveUp(Loop, "it mixes explicit cross-lane pushes with value forms");
  unsigned ExitIndex = Exit - Body.begin();

  Body.push_back(&*Branch);
  int Unpipelined = measureTrip(Body, Queues, Floating, Machine);
  Body.pop_back();
  LoopGraph Graph = buildLoopGraph(
      Loop, buildDependenceGraph(Body, Queues, Floating, Machine), Queues);
  ModuloSearch Search(Graph, *Branch, ExitIndex, Machine);
  LoopBound &Bound = MF.getInfo<TileMachineFunctionInfo>()->LoopBounds[&Loop];
  Bound = Search.computeBound();
  if (!EnablePipeliner)
    return false;

  unsigned Trips = getTripCount(Loop);
  TILE_TRACE("loop {0}: {1} instructions take {2} cycles; {3} allows {4}",
             Loop.getNumber(), Body.size(), Unpipelined, Bound.Cause,
             Bound.Cycles);
  std::optional<LoopSchedule> Schedule = findFasterSchedule(
      Search, Bound.Cycles, Unpipelined, Trips ? Trips : Tuning::AssumedTrips,
      getStageLimit(Trips, Body.size()), Free);
  if (!Schedule)
    return giveUp(Loop,
                  Bound.Cycles >= Unpipelined
                      ? "it is at its lower bound already"
                      : "no faster schedule fits its registers and trips");
  if (!isolate(Loop))
    return giveUp(Loop, "its edges cannot be split");
  if (shouldCheckOrder())
    checkTrips(Loop, Body, *Schedule, Queues, Floating);
  Bound.Stages = Schedule->getNumStages();
  for (const MachineInstr *MI : Body)
    Floating.erase(MI);
  expandLoop(Loop, Graph.Nodes, *Schedule, std::max(Trips, 1U));
  return true;
}
