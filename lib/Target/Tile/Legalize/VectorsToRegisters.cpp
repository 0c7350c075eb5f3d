//===- VectorsToRegisters.cpp - Rewrites every vector as registers --------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansions.h"
#include "Interface.h"
#include "Packing.h"
#include "RowAccess.h"
#include "SplitVector.h"
#include "Stages.h"
#include "tile/Target/Operations.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstVisitor.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace tile::legalize {

namespace {

/// Emits anew each instruction on vectors that is not legal yet. Definitions
/// are visited before their uses, but for those of phis, which are filled in
/// last.
class Splitter : public InstVisitor<Splitter> {
public:
  Splitter(Emitter &E, const Function &F)
      : E(E), DL(E.getDataLayout()), Packings(choosePackings(F)) {}

  /// \p To has the body, which still uses the arguments of \p From.
  void run(Function &From, Function &To);

  void visitLoadInst(LoadInst &I);
  void visitStoreInst(StoreInst &I);
  void visitBinaryOperator(BinaryOperator &I);
  void visitICmpInst(ICmpInst &I);
  void visitFCmpInst(FCmpInst &I) { repeatOnRegisters(I); }
  void visitUnaryOperator(UnaryOperator &I) { repeatOnRegisters(I); }
  void visitSelectInst(SelectInst &I);
  void visitFreezeInst(FreezeInst &I);
  void visitPHINode(PHINode &I);
  void visitCastInst(CastInst &I);
  void visitBitCastInst(BitCastInst &I);
  void visitFPTruncInst(FPTruncInst &I);
  void visitExtractElementInst(ExtractElementInst &I);
  void visitInsertElementInst(InsertElementInst &I);
  void visitShuffleVectorInst(ShuffleVectorInst &I);
  void visitCallInst(CallInst &I);
  void visitInstruction(Instruction &I);

private:
  Spread getLayout(const Value &V, Type *Ty) const {
    return {DL, Ty, Packings.lookup_or(&V, 1)};
  }
  Spread getLayout(const Value &V) const { return getLayout(V, V.getType()); }
  SplitVector get(Value *V, unsigned PackingOfConstant);
  SplitVector getOperand(Instruction &I, unsigned Number);
  IRValues getImage(Value *V);
  Value *getInterface(Value *V);
  /// The values that carry \p V through a phi.
  IRValues getCarried(Value *V, const PHINode &Phi);

  void define(Value &V, SplitVector Vector);
  void defineFromInterface(Value &V, Value *Interface);
  void defineByRegister(Instruction &I,
                        function_ref<IRValues(unsigned)> Compute);

  bool isLegal(const Instruction &I) const;
  void updateOperands(Instruction &I);
  void repeatOnRegisters(Instruction &I);
  bool tryPacked(Instruction &I);
  ByteRange getRange(Value *Pointer, Align Alignment, Type *Ty);
  void splitMaskedAccess(CallInst &I, bool Stores);

  Emitter &E;
  const DataLayout &DL;
  DenseMap<const Value *, unsigned> Packings;
  /// A vector that this lacks is a constant, or a register that stays as it is.
  DenseMap<const Value *, SplitVector> Vectors;
  DenseMap<const Value *, Value *> Aggregates;
  std::vector<std::pair<PHINode *, IRValues>> Phis;
};

} // namespace

SplitVector Splitter::get(Value *V, unsigned PackingOfConstant) {
  if (auto *C = dyn_cast<Constant>(V))
    return SplitVector::getConstant(E, C,
                                    {DL, V->getType(), PackingOfConstant});
  auto Split = Vectors.find(V);
  return Split != Vectors.end()
             ? Split->second
             : fromInterface(E(V), V->getType(), getLayout(*V));
}

SplitVector Splitter::getOperand(Instruction &I, unsigned Number) {
  return get(I.getOperand(Number), Packings.lookup_or(&I, 1));
}

IRValues Splitter::getImage(Value *V) {
  // Folding the cast keeps a constant from being packed at run time.
  uint64_t Bits = DL.getTypeSizeInBits(V->getType());
  if (isa<ConstantData>(V) && Bits % 32 == 0 &&
      !E(V).type()->isPtrOrPtrVectorTy())
    V = E.CreateBitCast(V, FixedVectorType::get(E.getInt32Ty(), Bits / 32));
  return get(V, Spread::getNaturalPacking(V->getType())).getImage();
}

Value *Splitter::getInterface(Value *V) {
  Type *Ty = V->getType();
  if (Ty->isVectorTy())
    return toInterface(get(V, Spread::getNaturalPacking(Ty)), Ty);
  if (!containsVector(Ty))
    return V;
  auto *C = dyn_cast<Constant>(V);
  if (!C)
    return Aggregates.at(V);
  Value *Result = PoisonValue::get(getInterfaceType(Ty, DL));
  if (!isa<UndefValue>(C))
    for (unsigned Member = 0; Member < countMembers(Ty); ++Member)
      Result = E.CreateInsertValue(
          Result, getInterface(C->getAggregateElement(Member)), Member);
  return Result;
}

void Splitter::define(Value &V, SplitVector Vector) {
  Vectors.try_emplace(&V, std::move(Vector));
}

void Splitter::defineFromInterface(Value &V, Value *Interface) {
  if (V.getType()->isVectorTy())
    define(V, fromInterface(E(Interface), V.getType(), getLayout(V)));
  else if (containsVector(V.getType()))
    Aggregates[&V] = Interface;
  else if (&V != Interface)
    V.replaceAllUsesWith(Interface);
}

void Splitter::defineByRegister(Instruction &I,
                                function_ref<IRValues(unsigned)> Compute) {
  SplitVector Result{getLayout(I)};
  for (unsigned Number = 0; Number < Result.Layout.countRegisters(); ++Number)
    Result.append(Compute(Number));
  define(I, std::move(Result));
}

/// For an operation on elements of 32 bits.
void Splitter::repeatOnRegisters(Instruction &I) {
  IRValues Operands = getOperands(E, I);
  SmallVector<std::optional<SplitVector>, 2> Split;
  for (auto [Number, Operand] : enumerate(Operands))
    Split.push_back(Operand.isVector() ? std::optional(getOperand(I, Number))
                                       : std::nullopt);
  defineByRegister(I, [&](unsigned Register) -> IRValues {
    IRValues Parts = Operands;
    for (auto [Part, Vector] : zip_equal(Parts, Split))
      if (Vector)
        Part = Vector->Parts[Register][0].bitcast(Part.type()->getScalarType());
    Type *Result = E.getRegisterType(I.getType()->getScalarType());
    return {reapply(I, Result, Parts).bits()};
  });
}

/// Computes \p I on packed words, if the machine can.
bool Splitter::tryPacked(Instruction &I) {
  StringRef Name = getPackedOperation(I);
  Spread Layout = getLayout(I);
  bool IsBitwise = I.isBitwiseLogicOp();
  if (!IsBitwise && (Name.empty() || E.getMachine().findMissing(
                                         lookupOperation(Name)->Required)))
    return false;
  auto Compute = [&](IRValue X, IRValue Y) {
    return IsBitwise ? binary(cast<BinaryOperator>(I).getOpcode(), X, Y)
                     : E.call(Name, {X, Y});
  };

  auto HasImage = [&](Value *V) {
    return isa<Constant>(V) || !Vectors.at(V).Image.empty();
  };
  if (Layout.isPacked() && all_of(getOperands(E, I), HasImage)) {
    IRValues Image;
    for (auto [X, Y] :
         zip_equal(getImage(I.getOperand(0)), getImage(I.getOperand(1))))
      Image.push_back(Compute(X, Y));
    define(I, SplitVector::fromImage(Image, Layout));
    return true;
  }
  if (!E(&I).isFloat())
    return false;
  // The upper halves compute something that is not used.
  SplitVector A = getOperand(I, 0), B = getOperand(I, 1);
  defineByRegister(I, [&](unsigned Register) -> IRValues {
    return {Compute(A.Parts[Register][0], B.Parts[Register][0])};
  });
  return true;
}

void Splitter::visitBinaryOperator(BinaryOperator &I) {
  if (tryPacked(I))
    return;
  if (E(&I).isFloat())
    return repeatOnRegisters(I);
  SplitVector A = getOperand(I, 0), B = getOperand(I, 1);
  defineByRegister(I, [&](unsigned Register) -> IRValues {
    if (A.Layout.Bits == 1 && I.isBitwiseLogicOp())
      return {
          binary(I.getOpcode(), A.Parts[Register][0], B.Parts[Register][0])};
    return computeLimbs(I.getOpcode(), A.getLimbs(Register),
                        B.getLimbs(Register))
        .Words;
  });
}

void Splitter::visitICmpInst(ICmpInst &I) {
  SplitVector A = getOperand(I, 0), B = getOperand(I, 1);
  defineByRegister(I, [&](unsigned Register) -> IRValues {
    return {compareLimbs(I.getPredicate(), A.getLimbs(Register),
                         B.getLimbs(Register))};
  });
}

void Splitter::visitSelectInst(SelectInst &I) {
  if (I.getType()->isAggregateType())
    return visitInstruction(I);
  SplitVector A = getOperand(I, 1), B = getOperand(I, 2);
  std::optional<SplitVector> Mask;
  if (E.operand(I, 0).isVector())
    Mask = getOperand(I, 0);
  defineByRegister(I, [&](unsigned Register) {
    return chooseParts(Mask ? Mask->Parts[Register][0] : E.operand(I, 0),
                       A.Parts[Register], B.Parts[Register]);
  });
}

void Splitter::visitFreezeInst(FreezeInst &I) {
  if (I.getType()->isAggregateType())
    return visitInstruction(I);
  SplitVector Source = getOperand(I, 0);
  defineByRegister(I, [&](unsigned Register) {
    return map_to_vector<4>(Source.Parts[Register], [&](IRValue Part) {
      return isa<Constant>(Part.value()) && !isa<UndefValue>(Part.value())
                 ? Part
                 : E(E.CreateFreeze(Part));
    });
  });
}

IRValues Splitter::getCarried(Value *V, const PHINode &Phi) {
  if (Phi.getType()->isAggregateType())
    return {E(getInterface(V))};
  Spread Layout = getLayout(Phi);
  if (Layout.isPacked())
    return getImage(V);
  IRValues Carried;
  for (const IRValues &Part : get(V, Layout.Packing).Parts)
    Carried.append(Part);
  return Carried;
}

void Splitter::visitPHINode(PHINode &I) {
  Type *Ty = getInterfaceType(I.getType(), DL);
  unsigned Count = 1;
  if (I.getType()->isVectorTy()) {
    Spread Layout = getLayout(I);
    Ty = E.getRegisterType(E.getIntNTy(Layout.Bits == 1 ? 1 : 32));
    Count = Layout.isPacked() ? Layout.countImageRegisters()
                              : Layout.countRegisters() * Layout.countLimbs();
  }
  IRValues Carried;
  while (Carried.size() < Count)
    Carried.push_back(
        E(E.CreatePHI(Ty, I.getNumIncomingValues(), I.getName())));
  Phis.emplace_back(&I, Carried);
  if (I.getType()->isAggregateType())
    return defineFromInterface(I, Carried[0]);

  E.SetInsertPoint(I.getParent()->getFirstInsertionPt());
  Spread Layout = getLayout(I);
  if (Layout.isPacked())
    return define(I, SplitVector::fromImage(Carried, Layout));
  unsigned Limbs = Layout.countLimbs();
  defineByRegister(I, [&](unsigned Register) {
    return IRValues(ArrayRef(Carried).slice(Register * Limbs, Limbs));
  });
}

void Splitter::visitCastInst(CastInst &I) {
  if (isa<SIToFPInst, FPToSIInst>(I))
    return repeatOnRegisters(I);
  define(I, getOperand(I, 0).resize(getLayout(I).Bits, isa<SExtInst>(I)));
}

void Splitter::visitBitCastInst(BitCastInst &I) {
  if (!usesMemoryImages(I))
    return define(I, getOperand(I, 0));
  IRValue Source = E.operand(I, 0);
  IRValues Image =
      Source.isVector() ? getImage(Source) : scalarToRegisters(Source);
  if (I.getType()->isVectorTy())
    define(I, SplitVector::fromImage(Image, getLayout(I)));
  else if (!I.use_empty())
    I.replaceAllUsesWith(registersToScalar(Image, I.getType()));
}

/// Only the conversion from float to bfloat is left at this point.
void Splitter::visitFPTruncInst(FPTruncInst &I) {
  SplitVector Source = getOperand(I, 0);
  auto Pack = [&](unsigned Low, unsigned High) {
    return E.call("pack.i.bf16", {Source.Parts[Low][0].asFloat(),
                                  Source.Parts[High][0].asFloat()});
  };
  Spread Layout = getLayout(I);
  if (!Layout.isPacked())
    return defineByRegister(I, [&](unsigned Register) {
      return IRValues{Pack(Register, Register)};
    });
  IRValues Image;
  for (unsigned Register = 0; Register < Source.Parts.size(); Register += 2)
    Image.push_back(Pack(Register, Register + 1));
  define(I, SplitVector::fromImage(Image, Layout));
}

void Splitter::visitExtractElementInst(ExtractElementInst &I) {
  I.replaceAllUsesWith(getOperand(I, 0).extract(E.operand(I, 1), I.getType()));
}

void Splitter::visitInsertElementInst(InsertElementInst &I) {
  define(I, isa<PoisonValue>(I.getOperand(0))
                ? SplitVector::getSplat(E.operand(I, 1), getLayout(I))
                : getOperand(I, 0).insert(E.operand(I, 2), E.operand(I, 1)));
}

void Splitter::visitShuffleVectorInst(ShuffleVectorInst &I) {
  if (Value *Scalar = getSplatValue(&I))
    return define(I, SplitVector::getSplat(E(Scalar), getLayout(I)));
  define(I, SplitVector::shuffle({getOperand(I, 0), getOperand(I, 1)},
                                 I.getShuffleMask(), getLayout(I)));
}

ByteRange Splitter::getRange(Value *Pointer, Align Alignment, Type *Ty) {
  return ByteRange::get(E(Pointer), Alignment,
                        E.scalar(DL.getTypeStoreSize(Ty).getFixedValue()));
}

void Splitter::visitLoadInst(LoadInst &I) {
  ByteRange Range = getRange(I.getPointerOperand(), I.getAlign(), I.getType());
  Range.Origin = &I;
  Spread Layout = getLayout(I);
  define(I, SplitVector::fromImage(
                loadBytes(Range, Layout.countImageRegisters()), Layout));
}

void Splitter::visitStoreInst(StoreInst &I) {
  Value *Data = I.getValueOperand();
  ByteRange Range =
      getRange(I.getPointerOperand(), I.getAlign(), Data->getType());
  Range.Origin = &I;
  storeBytes(Range, getImage(Data));
}

void Splitter::splitMaskedAccess(CallInst &I, bool Stores) {
  unsigned Pointer = Stores ? 1 : 0, DataNumber = Stores ? 0 : 2;
  SplitVector Data = getOperand(I, DataNumber);
  SplitVector Mask = getOperand(I, Pointer + 1);
  const Spread &Layout = Data.Layout;
  ByteRange Range =
      getRange(I.getOperand(Pointer), I.getParamAlign(Pointer).valueOrOne(),
               I.getOperand(DataNumber)->getType());
  Range.WholeWords = Layout.Bits % 32 == 0;
  // Disabled elements may lie outside the buffer. Only a store of whole words
  // leaves their rows alone by itself.
  if (!Stores || !Range.WholeWords || Range.Alignment < 4) {
    auto [First, End] = Mask.findSetRange();
    Range.Begin = First * (Layout.Bits / 8);
    Range.End = End * (Layout.Bits / 8);
  }
  if (Stores)
    return storeBytes(Range, Data.getImage(),
                      Mask.resize(Layout.Bits, true).getImage());

  SplitVector Loaded = SplitVector::fromImage(
      loadBytes(Range, Layout.countImageRegisters()), Layout);
  defineByRegister(I, [&](unsigned Register) {
    return chooseParts(Mask.Parts[Register][0], Loaded.Parts[Register],
                       Data.Parts[Register]);
  });
}

void Splitter::visitCallInst(CallInst &I) {
  Intrinsic::ID ID = getIntrinsic(I);
  if (ID == Intrinsic::masked_load || ID == Intrinsic::masked_store)
    return splitMaskedAccess(I, ID == Intrinsic::masked_store);
  if (usesMemoryImages(I))
    return visitInstruction(I);
  if (!tryPacked(I))
    repeatOnRegisters(I);
}

/// For calls, returns and aggregates, which only pass vectors along.
void Splitter::visitInstruction(Instruction &I) {
  Instruction *Copy = I.clone();
  for (Use &Operand : Copy->operands())
    Operand.set(getInterface(Operand));
  Copy->mutateType(getInterfaceType(I.getType(), DL));
  if (auto *Call = dyn_cast<CallInst>(Copy)) {
    FunctionType *Old = Call->getFunctionType();
    auto *New = cast<FunctionType>(getInterfaceType(Old, DL));
    Call->mutateFunctionType(New);
    Call->setAttributes(adaptAttributes(Call->getAttributes(), Old, New));
  }
  if (Copy->getType() != I.getType()) {
    Copy->dropUnknownNonDebugMetadata();
    Copy->clearSubclassOptionalData();
  }
  E.Insert(Copy)->takeName(&I);
  defineFromInterface(I, Copy);
}

static bool involvesVector(const Instruction &I) {
  return containsVector(I.getType()) ||
         any_of(I.operand_values(),
                [](const Value *V) { return containsVector(V->getType()); });
}

bool Splitter::isLegal(const Instruction &I) const {
  auto Fits = [](const Value *V) {
    return isRegisterType(V->getType()) || !containsVector(V->getType());
  };
  if (!Fits(&I) || !all_of(I.operand_values(), Fits) ||
      Packings.lookup_or(&I, 1) != 1)
    return false;
  auto HasWords = [](const Type *Ty) {
    return isRegisterType(Ty) && Ty->getScalarSizeInBits() == 32;
  };
  if (isa<LoadInst, StoreInst>(I))
    return HasWords(getLoadStoreType(&I)) &&
           getLoadStoreAlignment(&I) >= RowBytes;
  if (isa<SelectInst>(I))
    return HasWords(I.getType());
  if (isa<BinaryOperator, UnaryOperator, CmpInst, BitCastInst, SIToFPInst,
          FPToSIInst>(I))
    return I.isBitwiseLogicOp() ||
           (HasWords(I.getOperand(0)->getType()) && I.getType()->isVectorTy());
  return getCalledOperation(I) || isTriviallyVectorizable(getIntrinsic(I));
}

void Splitter::updateOperands(Instruction &I) {
  for (Use &Operand : I.operands()) {
    auto *C = dyn_cast<Constant>(Operand);
    if (C ? C->getType()->isVectorTy() &&
                !isa_and_present<ConstantInt, ConstantFP>(C->getSplatValue())
          : Vectors.contains(Operand))
      Operand.set(getInterface(Operand));
  }
}

void Splitter::run(Function &From, Function &To) {
  std::vector<Instruction *> Originals, Replaced;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&To))
    append_range(Originals,
                 make_pointer_range(make_filter_range(*Block, involvesVector)));

  E.SetInsertPointPastAllocas(&To);
  for (auto [Old, New] : zip_equal(From.args(), To.args()))
    defineFromInterface(Old, &New);
  for (Instruction *I : Originals) {
    E.SetInsertPoint(I);
    if (isLegal(*I)) {
      updateOperands(*I);
    } else {
      visit(*I);
      Replaced.push_back(I);
    }
  }

  for (const auto &[Phi, Parts] : Phis) {
    // Several edges from one block must bring the very same values.
    SmallDenseMap<BasicBlock *, IRValues> ByBlock;
    for (auto [Block, Incoming] :
         zip_equal(Phi->blocks(), Phi->incoming_values())) {
      E.SetInsertPoint(Block->getTerminator());
      IRValues &Carried = ByBlock[Block];
      if (Carried.empty())
        Carried = getCarried(Incoming, *Phi);
      for (auto [Part, Value] : zip_equal(Parts, Carried))
        cast<PHINode>(Part.value())->addIncoming(Value, Block);
    }
  }

  for (Instruction *I : Replaced)
    I->dropAllReferences();
  for (Instruction *I : Replaced)
    I->eraseFromParent();
}

Function &splitVectors(Emitter &E, Function &F) {
  Splitter Split(E, F);
  FunctionType *Old = F.getFunctionType();
  auto *New = cast<FunctionType>(getInterfaceType(Old, E.getDataLayout()));
  if (New == Old) {
    Split.run(F, F);
    return F;
  }

  Function &Retyped = moveBody(F, New);
  Retyped.setAttributes(adaptAttributes(F.getAttributes(), Old, New));
  Split.run(F, Retyped);
  F.eraseFromParent();
  return Retyped;
}

} // namespace tile::legalize
