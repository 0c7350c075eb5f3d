//===- Checks.cpp - What is refused, and what is emulated -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "Expansions.h"
#include "Stages.h"
#include "tile/Support/Limits.h"
#include "tile/Support/Mark.h"
#include "tile/Target/Operations.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace tile::legalize {

std::string spell(const Type *Ty) {
  std::string Text;
  raw_string_ostream Stream(Text);
  Ty->print(Stream, /*IsForDebug=*/false, /*NoDetails=*/true);
  return Text;
}

/// The words that a value takes in registers, saturating.
static uint64_t countWords(const Type *Ty) {
  if (Ty->isArrayTy())
    return SaturatingMultiply(Ty->getArrayNumElements(),
                              countWords(Ty->getArrayElementType()));
  if (Ty->isVectorTy())
    return alignTo(countElements(Ty), NumWords) *
           countWords(Ty->getScalarType());
  uint64_t Words = std::max(1U, divideCeil(Ty->getScalarSizeInBits(), 32U));
  for (const Type *Member : Ty->subtypes())
    Words = SaturatingAdd(Words, countWords(Member));
  return Words;
}

static Problem checkType(const Type *Ty) {
  if (isa<ScalableVectorType, TargetExtType>(Ty) || Ty->isX86_AMXTy() ||
      (Ty->isFloatingPointTy() && Ty->getScalarSizeInBits() > 64))
    return formatv("the type {0} is not supported", spell(Ty));
  if (Ty->isPointerTy() && Ty->getPointerAddressSpace() > Semaphores)
    return formatv("there is no address space {0}",
                   Ty->getPointerAddressSpace());
  for (const Type *Member : Ty->subtypes())
    if (Problem Found = checkType(Member))
      return Found;
  if (Ty->getScalarSizeInBits() >
          (Ty->isVectorTy() ? limits::ElementBits : limits::IntegerBits) ||
      countWords(Ty) > limits::ValueWords + 1 ||
      countLeaves(Ty) > limits::AggregateLeaves)
    return formatv("a value of type {0} is too large", spell(Ty));
  return std::nullopt;
}

static Problem checkPointer(const Value *Pointer) {
  unsigned Space = Pointer->getType()->getPointerAddressSpace();
  if (Space == HBM)
    return "HBM cannot be accessed directly; copy with llvm.tile.dma.*";
  if (Space == Semaphores)
    return "semaphore memory cannot be accessed directly; use llvm.tile.sem.*";
  return std::nullopt;
}

static Problem checkAccess(const Instruction &I) {
  Intrinsic::ID ID = getIntrinsic(I);
  bool IsMasked = ID && Intrinsic::getBaseName(ID).starts_with("llvm.masked.");
  if (const Value *Pointer = getLoadStorePointerOperand(&I))
    return checkPointer(Pointer);
  if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
      GEP && GEP->getSourceElementType()->isScalableTy())
    return "scalable vectors are not supported";
  if (const auto *Local = dyn_cast<AllocaInst>(&I)) {
    if (Local->getAllocatedType()->isScalableTy())
      return "scalable vectors are not supported";
    if (Local->getAddressSpace() == SMEM && !Local->isStaticAlloca())
      return "an alloca in SMEM must have a constant size and be in the entry "
             "block";
    return checkPointer(&I);
  }
  if (!IsMasked && !isa<MemIntrinsic>(I))
    return std::nullopt;

  const auto &Call = cast<CallInst>(I);
  Type *Data = (I.getType()->isVoidTy() ? I.getOperand(0) : &I)->getType();
  if (IsMasked && Data->getScalarSizeInBits() % 8 != 0 &&
      ID != Intrinsic::masked_gather && ID != Intrinsic::masked_scatter)
    return formatv("a masked access needs elements of whole bytes, not {0}",
                   spell(Data->getScalarType()));
  for (const Use &Argument : Call.args()) {
    bool IsData = IsMasked &&
                  Argument.getOperandNo() == (I.getType()->isVoidTy() ? 0 : 2);
    if (!IsData && Argument->getType()->isPtrOrPtrVectorTy())
      if (Problem Found = checkPointer(Argument))
        return Found;
  }
  return std::nullopt;
}

static bool isString(const Value &Pointer) {
  const auto *Text = dyn_cast<GlobalVariable>(Pointer.stripPointerCasts());
  return Text && Text->isConstant() && Text->hasInitializer();
}

static Problem checkImmediates(const CallInst &Call, const OperationInfo &Op,
                               const Generation &Gen) {
  for (auto [Number, Letter] : enumerate(Op.getArgumentLetters())) {
    if (Letter == 't' && !isString(*Call.getArgOperand(Number)))
      return formatv("argument {0} of {1}{2} must be a constant string",
                     Number + 1, OperationPrefix, Op.Name);
    if (Letter != 'k' && Letter != 'u')
      continue;
    unsigned Least = Letter == 'k' ? Op.ConstantMin : 0, Most = Op.ConstantMax;
    if (Letter == 'u')
      Most = (StringRef(Op.Name).starts_with("mxu") ? Gen.MatrixUnits
                                                    : Gen.CrossLaneUnits) -
             1;
    const auto *Given = dyn_cast<ConstantInt>(Call.getArgOperand(Number));
    if (!Given || Given->getZExtValue() < Least || Given->getZExtValue() > Most)
      return formatv("argument {0} of {1}{2} must be a constant from {3} to "
                     "{4}{5}",
                     Number + 1, OperationPrefix, Op.Name, Least, Most,
                     Letter == 'u' ? " on " + std::string(Gen.Name) : "");
  }
  return std::nullopt;
}

static Problem checkOperation(const CallInst &Call, StringRef Name,
                              const Machine &Target) {
  StringRef Short = Name.drop_front(OperationPrefix.size());
  const OperationInfo *Op = lookupOperation(Short);
  if (!Op) {
    const OperationInfo &Nearest =
        *min_element(getOperations(), [&](const auto &A, const auto &B) {
          return Short.edit_distance(A.Name) < Short.edit_distance(B.Name);
        });
    return formatv("unknown operation {0}; did you mean {1}{2}?", Name,
                   OperationPrefix, Nearest.Name);
  }
  if (Type *Expected = Op->getType(Call.getContext());
      Call.getFunctionType() != Expected)
    return formatv("{0} has the type {1}, not {2}", Name, spell(Expected),
                   spell(Call.getFunctionType()));
  if (std::optional<Feature> Present = Target.findPresent(Op->Excluded))
    return formatv("{0} does not exist with the feature {1}, which {2} has",
                   Name, getFeatureName(*Present), Target.getGeneration().Name);
  // What a unit does to its own state cannot be done by other means.
  if (std::optional<Feature> Missing = Target.findMissing(Op->Required);
      Missing && Op->Effects == OperationInfo::ChangesUnit)
    return Target.describeMissing(*Missing, Name);
  return checkImmediates(Call, *Op, Target.getGeneration());
}

static Problem checkCall(const CallInst &Call, const Machine &Target) {
  if (Call.isMustTailCall() && Call.getFunctionType()->isVarArg())
    return "variable arguments cannot be forwarded";
  if (Call.hasOperandBundles() && !isa<IntrinsicInst>(Call))
    return "operand bundles are not supported";
  if (Call.isInlineAsm())
    return checkAssembly(Call, Target.getGeneration());
  const auto *Callee = dyn_cast<Function>(Call.getCalledOperand());
  if (Callee && Callee->getName().starts_with(OperationPrefix))
    return checkOperation(Call, Callee->getName(), Target);
  if (Callee && Callee->isDeclaration() && !Callee->getIntrinsicID())
    return formatv("call to the undefined function '{0}'", Callee->getName());
  return std::nullopt;
}

static std::string describeCast(const AddrSpaceCastOperator &Cast) {
  auto Name = [](unsigned Space) -> std::string {
    return Space > Semaphores ? "address space " + utostr(Space)
                              : getMemoryName(AddressSpace(Space)).str();
  };
  return formatv("a pointer to {0} cannot be cast to one to {1}",
                 Name(Cast.getSrcAddressSpace()),
                 Name(Cast.getDestAddressSpace()));
}

static Problem checkSymbol(const GlobalValue &Symbol) {
  if (Symbol.isThreadLocal())
    return formatv("the thread-local variable '{0}' is not supported",
                   Symbol.getName());
  if (isa<GlobalIFunc>(Symbol))
    return formatv("the ifunc '{0}' is not supported", Symbol.getName());
  // Attributes describe a buffer that the host fills.
  const auto *Variable = dyn_cast<GlobalVariable>(&Symbol);
  if (Symbol.isDeclaration() && !(Variable && Variable->hasAttributes()))
    return formatv("the {0} '{1}' is not defined",
                   Variable ? "variable" : "function", Symbol.getName());
  return std::nullopt;
}

using ConstantSet = SmallPtrSet<const Constant *, 16>;

/// Checks all that \p Root refers to, through initialisers too.
static Problem checkConstant(const Value *Root, ConstantSet &Seen) {
  SmallVector<const Value *> Pending = {Root};
  while (!Pending.empty()) {
    const auto *C = dyn_cast<Constant>(Pending.pop_back_val());
    if (!C || isa<ConstantData>(C) || !Seen.insert(C).second)
      continue;
    if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(C))
      return describeCast(*Cast);
    if (const auto *Symbol = dyn_cast<GlobalValue>(C))
      if (Problem Found = checkSymbol(*Symbol))
        return Found;
    if (!isa<Function, BlockAddress>(C))
      append_range(Pending, C->operand_values());
  }
  return std::nullopt;
}

static Problem checkInstruction(const Instruction &I, const Machine &Target,
                                ConstantSet &Seen) {
  if (I.isEHPad() || isa<InvokeInst, ResumeInst>(I))
    return "exceptions are not supported";
  if (isa<CallBrInst>(I))
    return "inline assembly cannot branch to a block";
  if (Problem Found = checkType(I.getType()))
    return Found;
  const auto *Call = dyn_cast<CallInst>(&I);
  for (const Use &Operand : I.operands()) {
    if (Call && Call->isCallee(&Operand) && isa<Function>(Operand))
      continue;
    if (Problem Found = checkType(Operand->getType()))
      return Found;
    if (Problem Found = checkConstant(Operand, Seen))
      return Found;
  }
  if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(&I))
    return describeCast(*Cast);
  if (Call)
    if (Problem Found = checkCall(*Call, Target))
      return Found;
  return checkAccess(I);
}

/// Returns the description of \p I if it is emulated for lack of a feature.
static std::optional<std::string> findEmulation(const Instruction &I,
                                                const Machine &Target) {
  using namespace PatternMatch;
  FeatureSet Required;
  const OperationInfo *Called = getCalledOperation(I);
  if (Called)
    Required = Called->Required;
  else if (StringRef Packed = getPackedOperation(I); !Packed.empty())
    Required = lookupOperation(Packed)->Required;
  else if (I.getOpcode() == Instruction::Mul && I.getType()->isVectorTy() &&
           !match(&I, m_c_Mul(m_Value(), m_Power2())))
    Required = {Feature::ValuMulI32};
  std::optional<Feature> Missing = Target.findMissing(Required);
  if (!Missing)
    return std::nullopt;
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return Target.describeEmulation(*Missing,
                                    Call->getCalledOperand()->getName());
  return Target.describeEmulation(*Missing, Twine(I.getOpcodeName()) + " of " +
                                                spell(I.getType()));
}

static bool refuse(const Instruction &I, const Twine &Reason) {
  I.getContext().diagnose(
      DiagnosticInfoUnsupported(*I.getFunction(), Reason, I.getDebugLoc()));
  return false;
}

static bool checkFunction(Function &F, const Machine &Target,
                          ConstantSet &Seen) {
  const Instruction &First = F.front().front();
  for (const Type *Ty : F.getFunctionType()->subtypes())
    if (Problem Found = checkType(Ty))
      return refuse(First, *Found);
  if (F.hasGC())
    return refuse(First, "garbage collection is not supported");

  OptimizationRemarkEmitter Remarks(&F);
  for (Instruction &I : instructions(F)) {
    if (Problem Found = checkInstruction(I, Target, Seen))
      return refuse(I, *Found);
    std::optional<std::string> Emulation = findEmulation(I, Target);
    if (!Emulation)
      continue;
    if (Target.isNativeOnly())
      return refuse(I, *Emulation);
    // Lowering from MLIR has reported what it has marked.
    const DILocation *Position = I.getDebugLoc();
    if (Position &&
        Position->getDiscriminator() == getDiscriminator(Mark::Emulated))
      continue;
    Remarks.emit(OptimizationRemark(PassName, "Emulated", &I) << *Emulation);
    if (Position)
      I.setDebugLoc(
          Position->cloneWithDiscriminator(getDiscriminator(Mark::Emulated)));
  }
  return true;
}

static Problem checkVariable(const GlobalVariable &Variable,
                             ConstantSet &Seen) {
  StringRef Name = Variable.getName();
  if (!Variable.hasInitializer() || Variable.getInitializer()->isNullValue())
    return std::nullopt;
  if (Name == "llvm.global_ctors" || Name == "llvm.global_dtors")
    return formatv("{0} is not supported: only the entry function runs", Name);
  if (Name.starts_with("llvm."))
    return std::nullopt;
  if (Problem Found = checkConstant(Variable.getInitializer(), Seen))
    return formatv("in the initialiser of '{0}': {1}", Name, *Found);
  return std::nullopt;
}

bool checkSource(Module &M, const Machine &Target) {
  ConstantSet Seen;
  bool Valid = true;
  for (Function &F : M)
    Valid &= F.isDeclaration() || checkFunction(F, Target, Seen);
  for (const GlobalVariable &Variable : M.globals())
    if (Problem Found = checkVariable(Variable, Seen)) {
      M.getContext().emitError(*Found);
      return false;
    }
  return Valid;
}

/// Whether an intrinsic that is left after expansion is one that instruction
/// selection deals with, or that waits for its vectors to be split.
static bool isSupported(const IntrinsicInst &Call) {
  Type *Element = Call.getType()->getScalarType();
  if (Element->isFloatingPointTy() &&
      isTriviallyVectorizable(Call.getIntrinsicID()))
    return !Element->isDoubleTy();
  switch (Call.getIntrinsicID()) {
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::smin:
  case Intrinsic::smax:
  case Intrinsic::umin:
  case Intrinsic::umax:
  case Intrinsic::ctlz:
  case Intrinsic::ctpop:
  case Intrinsic::ptrmask:
  case Intrinsic::trap:
  case Intrinsic::debugtrap:
  case Intrinsic::ubsantrap:
  case Intrinsic::stacksave:
  case Intrinsic::stackrestore:
    return true;
  default:
    return Call.isAssumeLikeIntrinsic();
  }
}

bool checkIntrinsics(const Function &F) {
  for (const Instruction &I : instructions(F))
    if (getIntrinsic(I) && !isSupported(cast<IntrinsicInst>(I)))
      return refuse(I, cast<CallInst>(I).getCalledOperand()->getName() +
                           " is not supported");
  return true;
}

} // namespace tile::legalize
