//===- Executable.cpp - A program decoded for execution -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Executable.h"
#include "Core.h"
#include "MCTargetDesc/TileBundleChecker.h"
#include "MCTargetDesc/TileInstPrinter.h"
#include "MCTargetDesc/TileOperands.h"
#include "Scoreboard.h"
#include "tile/Support/Check.h"
#include "tile/Support/LocatedError.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

static const Semantics &getSemantics(const Tile::InstrRecord &Record) {
  static constexpr const SemanticsTable *Tables[] = {
      &ScalarSemantics, &VectorSemantics, &MemorySemantics, &QueueSemantics,
      &MatrixSemantics};
  return (*Tables[getFamily(Record)])[Record.Opcode];
}

static void decodeOperands(const MCInst &Inst, const TileProgram &Program,
                           Op &O) {
  const MCInstrDesc &Desc = Tile::getInstrInfo().get(Inst.getOpcode());
  fill(O.Sources, NoRegister);
  O.Result = NoRegister;
  unsigned NumSources = 0;
  for (auto [Index, Info] : enumerate(Tile::getOperandInfos(Desc.Opcode))) {
    const MCOperand &Operand = Inst.getOperand(Index);
    if (Index < Desc.getNumDefs())
      O.Result = Tile::getRegisterCode(Operand.getReg());
    else if (Operand.isReg())
      O.Sources[NumSources++] = Tile::getRegisterCode(Operand.getReg());
    else if (Info.OperandType == Tile::OPERAND_UNIT)
      O.Unit = Operand.getImm();
    else if (Info.OperandType == Tile::OPERAND_LABEL)
      O.Numbers[NumSources++] = *Program.findBundle(Operand.getImm());
    else
      O.Numbers[NumSources++] = Operand.getImm();
  }
  if (Desc.isReturn())
    O.Sources[0] = Tile::getRegisterCode(Tile::ReturnAddress);
  if (Desc.isCall())
    O.Result = Tile::getRegisterCode(Tile::ReturnAddress);

  MCRegister Guard = Tile::getGuard(Inst);
  O.Guard = Guard ? Tile::getRegisterCode(Guard) : NoRegister;
  O.Negate = !Guard || Tile::isGuardNegated(Inst);
}

static void decodeTiming(const Tile::InstrRecord &Record, const Machine &M,
                         Op &O) {
  constexpr unsigned MaxUnits = 4;
  constexpr unsigned FirstFarMatrixUnit = 2;
  const MCSubtargetInfo &STI = M.getSubtargetInfo();
  TimingRule Rule = getTimingRule(Record);
  O.Await = Rule.Await;
  O.Advance = Rule.Advance;
  O.UnitKind = Record.Unit;
  O.Latency = MCSchedModel::computeInstrLatency(
      STI, Tile::getTimingClass(STI, Record.Opcode));
  if (Record.Unit == Tile::Mxu && !Record.IsPop && O.Unit >= FirstFarMatrixUnit)
    O.Latency += M.getGeneration().FarMatrixLatency;

  static constexpr StallCause ByUnit[] = {
      StallCause::OtherBusy, StallCause::EupBusy, StallCause::XluBusy,
      StallCause::MxuBusy};
  O.PortStall = ByUnit[Record.Unit];
  for (const MCWriteProcResEntry &Use :
       Tile::getResourceUses(STI, Record.Opcode)) {
    if (!Tile::isPort(
            *STI.getSchedModel().getProcResource(Use.ProcResourceIdx)))
      continue;
    unsigned Port = Use.ProcResourceIdx * MaxUnits + O.Unit;
    TILE_CHECK(O.Port == 0 && O.Unit < MaxUnits && Port < MaxPorts,
               "the scoreboard is too small for the scheduling model");
    O.Port = Port;
    O.Interval = Use.ReleaseAtCycle;
  }
}

Error Executable::decode(HostISA ISA) {
  TileBundleChecker Checker(Program->Machine);
  Rules.resize(getInfo().Texts.size());
  for (const TileProgram::Bundle &Bundle : Program->Bundles) {
    ArrayRef<TileOperation> Operations = Program->getOperations(Bundle);
    if (auto Problem = Checker.check(Operations))
      return makeLocatedError(
          getPlaceInProgram(Bundle.FirstOperation + Problem->Index),
          Problem->Message);

    BundleStarts.push_back(Ops.size());
    // A bundle reads memory before it writes any, so loads go before stores.
    std::optional<size_t> FirstStore;
    for (auto [Index, Operation] : enumerate(Operations)) {
      const Tile::InstrRecord &Record =
          *Tile::lookupInstr(Operation.Inst.getOpcode());
      if (Record.Opcode == Tile::NOP)
        continue;
      Op O = {};
      O.Execute = getSemantics(Record).Execute[unsigned(ISA)];
      O.Opcode = Record.Opcode;
      O.Buffers = Operation.Buffers;
      O.Index = Bundle.FirstOperation + Index;
      decodeOperands(Operation.Inst, *Program, O);
      decodeTiming(Record, Program->Machine, O);
      O.IsFreeWatch = Tile::isFreeWatch(Record.Opcode);
      if (Record.Opcode == Tile::WATCH || Record.Opcode == Tile::WATCH_GET)
        if (Error Failure = Rule::parse(getInfo().Texts[O.Numbers[0]])
                                .moveInto(Rules[O.Numbers[0]]))
          return makeLocatedError(getPlaceInProgram(O.Index),
                                  "invalid rule: " +
                                      toString(std::move(Failure)));

      const MCInstrDesc &Desc = Tile::getInstrInfo().get(Record.Opcode);
      if (!FirstStore && Desc.mayStore() && !Desc.mayLoad())
        FirstStore = Ops.size();
      bool Overtakes = FirstStore && Desc.mayLoad() && !Desc.mayStore();
      Ops.insert(Overtakes ? Ops.begin() + (*FirstStore)++ : Ops.end(), O);
    }
  }
  BundleStarts.push_back(Ops.size());
  return Error::success();
}

Expected<std::unique_ptr<Executable>> Executable::load(MemoryBufferRef File,
                                                       HostISA ISA) {
  auto Self = std::make_unique<Executable>();
  Self->FileName = File.getBufferIdentifier();
  if (!File.getBuffer().starts_with(ELF::ElfMagic)) {
    raw_svector_ostream OS(Self->Object);
    if (Error Failure = assemble(File, cantFail(Machine::get(DefaultCPU)),
                                 ProgramForm::Object, OS)
                            .moveInto(Self->Positions))
      return Failure;
    File = MemoryBufferRef(Self->Object, Self->FileName);
  }
  if (Error Failure = readTileObject(File).moveInto(Self->Program))
    return makeLocatedError(Self->FileName, std::move(Failure));
  if (Error Failure = Self->decode(ISA))
    return Failure;
  return Self;
}

void Executable::skipAllBut(const BitVector &Relevant) {
  for (Op &O : Ops) {
    O.IsIrrelevant = !Relevant[O.Index];
    const Tile::InstrRecord &Record = *Tile::lookupInstr(O.Opcode);
    // Scalars cost no more to compute than to skip. The other families have
    // checks to make and counts to keep.
    if (O.IsIrrelevant &&
        (getFamily(Record) == VectorFamily || Record.IsPop ||
         (getFamily(Record) == QueueFamily && Record.Results != 0)))
      O.Execute = [](Core &C, const Op &Skipped) { C.skipResult(Skipped); };
  }
}

std::string Executable::getPlaceInProgram(uint32_t Operation) const {
  if (!Positions.empty())
    return formatv("{0}:{1}:{2}", FileName, Positions[Operation].Line,
                   Positions[Operation].Column);
  auto Next = partition_point(Program->Bundles, [&](const auto &Bundle) {
    return Bundle.FirstOperation <= Operation;
  });
  return formatv("{0}:{1:x}", FileName, std::prev(Next)->Address);
}

std::string Executable::getPlace(uint32_t Operation) const {
  uint32_t Index = Program->Operations[Operation].Location;
  if (Index == NoIndex || getInfo().Locations[Index].Line == 0)
    return getPlaceInProgram(Operation);
  const SourceLocation &Location = getInfo().Locations[Index];
  return formatv("{0}:{1}:{2}", Location.File, Location.Line, Location.Column);
}

std::string Executable::print(uint32_t Operation) const {
  MCInst Inst = Program->Operations[Operation].Inst;
  for (auto [Operand, Info] :
       zip(Inst, Tile::getOperandInfos(Inst.getOpcode())))
    if (Info.OperandType == Tile::OPERAND_LABEL)
      Operand.setImm(*Program->findBundle(Operand.getImm()));
  std::string Text;
  raw_string_ostream OS(Text);
  Tile::printInstruction(OS, Inst, getInfo().Texts, nullptr);
  return Text;
}

std::string Executable::describe(uint32_t Operation) const {
  std::string Text = print(Operation);
  // A rule would repeat the message.
  return getPlaceInProgram(Operation) + ": note: in '" +
         (StringRef(Text).starts_with("watch") ? "watch" : Text) + "'";
}
