//===- TileAsmPrinter.cpp - Writes buffers and bundles --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "MCTargetDesc/TileTargetStreamer.h"
#include "Schedule/MemoryAccess.h"
#include "Tile.h"
#include "TileInlineAsm.h"
#include "TileTargetMachine.h"
#include "tile/Support/Check.h"
#include "tile/Support/Mark.h"
#include "tile/Target/Buffers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/AsmPrinter.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace {
class TileAsmPrinter : public AsmPrinter {
public:
  static char ID;
  TileAsmPrinter(TargetMachine &TM, std::unique_ptr<MCStreamer> Streamer)
      : AsmPrinter(TM, std::move(Streamer), ID) {}

  StringRef getPassName() const override { return "Tile assembly printer"; }
  void getAnalysisUsage(AnalysisUsage &AU) const override {
    AU.addRequired<MachineLoopInfoWrapperPass>();
    AsmPrinter::getAnalysisUsage(AU);
  }
  bool runOnMachineFunction(MachineFunction &MF) override;
  bool doFinalization(Module &M) override;
  const MCExpr *lowerConstant(const Constant *C, const Constant *Base,
                              uint64_t Offset) override;

private:
  using Bundle = SmallVector<TileOperation, 4>;

  TileTargetStreamer &getStreamer() const {
    return TileTargetStreamer::get(*OutStreamer);
  }
  const tile::Machine &getMachine() const {
    return static_cast<const TileTargetMachine &>(TM).getMachine();
  }

  void emitHeader(const Module &M);
  void emitBlock(const MachineBasicBlock &MBB);
  MCOperand lowerOperand(const MachineOperand &Operand, uint8_t Type);
  uint32_t getLocation(const MachineInstr &MI);
  uint32_t getBuffer(const MachineMemOperand &Access) const;
  TileOperation lower(const MachineInstr &MI);

  DenseMap<const Value *, uint32_t> Buffers;
  DenseMap<const MachineBasicBlock *, MCSymbol *> Labels;
  DenseMap<PointerIntPair<const DILocation *, 1, bool>, uint32_t> Locations;
};
} // namespace

char TileAsmPrinter::ID;

void llvm::registerTileAsmPrinter() {
  RegisterAsmPrinter<TileAsmPrinter> Registration(getTheTileTarget());
}

static tile::BufferInfo describeBuffer(const GlobalVariable &GV) {
  namespace attr = tile::buffer_attr;
  auto GetText = [&](StringRef Key) {
    return GV.getAttribute(Key).getValueAsString().str();
  };
  auto GetNumber = [&](StringRef Key) -> std::optional<uint64_t> {
    uint64_t Number = 0;
    if (!to_integer(GetText(Key), Number))
      return std::nullopt;
    return Number;
  };
  return {
      .Name = GV.hasAttribute(attr::Name) ? GetText(attr::Name)
                                          : GV.getName().str(),
      .Space = static_cast<tile::AddressSpace>(GV.getAddressSpace()),
      .Address = tile::getBufferAddress(GV),
      .Size = GV.getDataLayout().getTypeAllocSize(GV.getValueType()),
      .Type = GetText(attr::Type),
      .Bounds = GetText(attr::Bounds),
      .Source = GetText(attr::Source),
      .Argument = GetNumber(attr::Argument),
      .Result = GetNumber(attr::Result),
      .ArgumentShape = GetNumber(attr::ArgumentShape),
      .ResultShape = GetNumber(attr::ResultShape),
      .Channel = GetNumber(attr::Channel),
  };
}

/// Buffers are placed by a pass, which has not run when printers initialise.
void TileAsmPrinter::emitHeader(const Module &M) {
  if (getStreamer().getMachine())
    return;
  getStreamer().emitMachine(getMachine());
  auto GetCount = [&](StringRef Flag) -> uint64_t {
    auto *Count =
        mdconst::dyn_extract_or_null<ConstantInt>(M.getModuleFlag(Flag));
    return Count ? Count->getLimitedValue() : 1;
  };
  tile::SliceSize Size = {GetCount(tile::SliceSize::DevicesFlag),
                          GetCount(tile::SliceSize::CoresFlag)};
  if (Error Failure = getMachine().getGeneration().checkSlice(Size))
    M.getContext().emitError(toString(std::move(Failure)));
  getStreamer().emitSlice(Size);
  auto Placed = make_filter_range(M.globals(), [](const GlobalVariable &GV) {
    return GV.hasAttribute(tile::buffer_attr::Address);
  });
  for (const GlobalVariable &GV : Placed)
    Buffers[&GV] = getStreamer().emitBuffer(describeBuffer(GV));
  for (const GlobalVariable &GV : Placed) {
    if (!GV.hasInitializer() || isa<UndefValue>(GV.getInitializer()))
      continue;
    getStreamer().emitContents(Buffers[&GV]);
    auto *Bytes = dyn_cast<ConstantDataArray>(GV.getInitializer());
    if (Bytes && Bytes->isString())
      getStreamer().emitData(Bytes->getAsString());
    else if (!GV.getInitializer()->isNullValue())
      emitGlobalConstant(M.getDataLayout(), GV.getInitializer());
  }
}

bool TileAsmPrinter::doFinalization(Module &M) {
  // The base class would add what only a linker needs.
  emitHeader(M);
  if (!M.getContext().getDiagHandlerPtr()->HasErrors)
    Tile::checkInlineLabels(M, OutContext);
  if (!M.getContext().getDiagHandlerPtr()->HasErrors)
    OutStreamer->finish();
  return false;
}

const MCExpr *TileAsmPrinter::lowerConstant(const Constant *C,
                                            const Constant *Base,
                                            uint64_t Offset) {
  if (const auto *GV = dyn_cast<GlobalVariable>(C))
    return MCConstantExpr::create(
        static_cast<int64_t>(tile::getBufferAddress(*GV)), OutContext);
  // The base class would spell a distance between buffers with symbols.
  if (const auto *Distance = dyn_cast<ConstantExpr>(C);
      Distance && Distance->getOpcode() == Instruction::Sub)
    return MCBinaryExpr::createSub(
        lowerConstant(Distance->getOperand(0), nullptr, 0),
        lowerConstant(Distance->getOperand(1), nullptr, 0), OutContext);
  return AsmPrinter::lowerConstant(C, Base, Offset);
}

static StringRef getText(const MachineOperand &Operand) {
  if (Operand.isSymbol())
    return Operand.getSymbolName();
  // getConstantStringInfo refuses what the legaliser has made opaque.
  auto *Bytes = dyn_cast<ConstantDataArray>(
      cast<GlobalVariable>(Operand.getGlobal())->getInitializer());
  return Bytes ? Bytes->getRawDataValues().split('\0').first : "";
}

MCOperand TileAsmPrinter::lowerOperand(const MachineOperand &Operand,
                                       uint8_t Type) {
  if (Type == Tile::OPERAND_TEXT)
    return MCOperand::createImm(getStreamer().getText(getText(Operand)));
  if (Operand.isReg())
    return MCOperand::createReg(Operand.getReg());
  if (Operand.isImm())
    return MCOperand::createImm(SignExtend64<32>(Operand.getImm()));
  const MCSymbol *Symbol =
      Operand.isMBB() ? Labels.at(Operand.getMBB())
      : Operand.isBlockAddress()
          ? GetBlockAddressSymbol(Operand.getBlockAddress())
          : getSymbol(Operand.getGlobal());
  return MCOperand::createExpr(MCSymbolRefExpr::create(Symbol, OutContext));
}

static const DISubprogram *findKernel(const DILocation *Frame) {
  for (; Frame; Frame = Frame->getInlinedAt())
    if (const DISubprogram *Function = Frame->getScope()->getSubprogram();
        is_contained({tile::UserOrigin, tile::GeneratedOrigin},
                     Function->getLinkageName()))
      return Function;
  return nullptr;
}

uint32_t TileAsmPrinter::getLocation(const MachineInstr &MI) {
  const DILocation *Position = MI.getDebugLoc();
  bool IsSpill = findOperand(MI, Tile::OPERAND_BASE) &&
                 Tile::MemoryAccess(MI, /*BaseVersion=*/0).isSpill();
  const DISubprogram *Kernel = findKernel(Position);
  bool HasLine =
      Position && Position->getLine() != 0 && Position->getScope() != Kernel;
  if (!HasLine && !Kernel && !IsSpill)
    return tile::NoIndex;

  auto [Entry, IsNew] = Locations.try_emplace({Position, IsSpill});
  if (IsNew) {
    tile::SourceLocation Location;
    if (HasLine)
      Location = {Position->getFilename().str(), Position->getLine(),
                  Position->getColumn(),
                  Position->getScope()->getSubprogram()->getName().str(), ""};
    if (Kernel) {
      Location.Kernel = Kernel->getName();
      Location.Origin = Kernel->getLinkageName();
    }
    Location.Mark = getMarkName(
        IsSpill ? tile::Mark::Spill
                : tile::getMarkOfDiscriminator(Position->getDiscriminator()));
    Entry->second = getStreamer().getLocation(Location);
  }
  return Entry->second;
}

uint32_t TileAsmPrinter::getBuffer(const MachineMemOperand &Access) const {
  SmallVector<const Value *, 2> Objects = Tile::findObjects(Access);
  return Objects.size() == 1 ? Buffers.lookup_or(Objects[0], tile::NoIndex)
                             : tile::NoIndex;
}

TileOperation TileAsmPrinter::lower(const MachineInstr &MI) {
  const Tile::InstrRecord *Record = Tile::lookupInstr(MI.getOpcode());
  TILE_CHECK(Record, "a generic instruction reached the printer");
  TileOperation Op;
  Op.Inst.setOpcode(Record->Real);
  for (auto [Operand, Info] : zip(MI.operands(), MI.getDesc().operands()))
    Op.Inst.addOperand(lowerOperand(Operand, Info.OperandType));
  Op.Location = getLocation(MI);
  bool IsDma = MI.getDesc().mayLoad() && MI.getDesc().mayStore();
  auto Reached =
      map_to_vector(MI.memoperands(), [&](MachineMemOperand *Access) {
        return getBuffer(*Access);
      });
  // Merged tails of blocks have the accesses of each.
  if (!IsDma && !Reached.empty() && all_equal(Reached))
    Op.Buffers[0] = Reached.front();
  else if (IsDma && Reached.size() == 2)
    copy(Reached, std::begin(Op.Buffers));
  return Op;
}

void TileAsmPrinter::emitBlock(const MachineBasicBlock &MBB) {
  if (MCSymbol *Label = Labels.lookup(&MBB))
    OutStreamer->emitLabel(Label);
  if (MBB.isIRBlockAddressTaken())
    for (MCSymbol *Label :
         getAddrLabelSymbolToEmit(MBB.getAddressTakenIRBlock()))
      OutStreamer->emitLabel(Label);

  unsigned DelaySlots = getMachine().getGeneration().DelaySlots;
  SmallVector<Bundle, 0> Bundles;
  auto Flush = [&] {
    for (const Bundle &Operations : std::exchange(Bundles, {}))
      getStreamer().emitBundle(Operations);
  };
  for (const MachineInstr &MI : MBB.instrs()) {
    if (MI.isInlineAsm()) {
      Flush();
      Tile::emitInlineAssembly(MI, *this);
      continue;
    }
    if (MI.isTerminator() || MI.isCall()) {
      TILE_CHECK(Bundles.size() > DelaySlots, "the code is not bundled");
      Bundles.end()[-1 - int(DelaySlots)].push_back(lower(MI));
      continue;
    }
    if (!MI.isBundledWithPred())
      Bundles.emplace_back();
    if (MI.getOpcode() != Tile::NOP && !MI.isBundle())
      Bundles.back().push_back(lower(MI));
  }
  Flush();
}

static std::string describeParameter(const Argument &Parameter) {
  Type *T = Parameter.getType();
  if (T->isPointerTy() && T->getPointerAddressSpace() <= tile::Semaphores)
    return tile::getSpaceKeyword(
               static_cast<tile::AddressSpace>(T->getPointerAddressSpace()))
        .str();
  std::string Bits = utostr(T->getScalarSizeInBits());
  if (T->isIntegerTy())
    return (Parameter.hasZExtAttr() ? "ui" : "i") + Bits;
  if (T->isFloatingPointTy())
    return (T->isBFloatTy() ? "bf" : "f") + Bits;
  return formatv("{0}", *T);
}

bool TileAsmPrinter::runOnMachineFunction(MachineFunction &MF) {
  const Function &F = MF.getFunction();
  // After an error, the code may hold what cannot be printed.
  if (F.getContext().getDiagHandlerPtr()->HasErrors)
    return false;
  this->MF = &MF;
  emitHeader(*F.getParent());

  std::optional<std::vector<std::string>> Parameters;
  if (!F.hasLocalLinkage())
    append_range(Parameters.emplace(), map_range(F.args(), describeParameter));
  getStreamer().emitFunction(getSymbol(&F), std::move(Parameters));
  // Data may still hold the address of a block that has gone.
  std::vector<MCSymbol *> Unreachable;
  takeDeletedSymbolsForFunction(&F, Unreachable);
  for (MCSymbol *Label : Unreachable)
    OutStreamer->emitLabel(Label);

  const MachineLoopInfo &Loops =
      getAnalysis<MachineLoopInfoWrapperPass>().getLI();
  Labels.clear();
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &Branch : MBB.terminators())
      if (Branch.isBranch() && Branch.getOperand(0).isMBB()) {
        const MachineBasicBlock *Target = Branch.getOperand(0).getMBB();
        Labels[Target] = OutContext.getOrCreateSymbol(
            (Loops.isLoopHeader(Target) ? ".Lloop" : ".Lblock") +
            Twine(MF.getFunctionNumber()) + "_" + Twine(Target->getNumber()));
      }
  for (const MachineBasicBlock &MBB : MF)
    emitBlock(MBB);
  return false;
}
