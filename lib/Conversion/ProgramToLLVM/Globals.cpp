//===- Globals.cpp - Buffers as LLVM globals ------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Globals.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Dialect/TPU/Utils/Access.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/SourcePosition.h"
#include "tile/Target/Buffers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using namespace mlir;
using namespace tile;

/// The bytes of a constant array in its tiled layout.
static StringAttr tileConstant(DenseElementsAttr Data, MemRefType Type) {
  TiledLayout Layout = getLayout(Type);
  // MLIR stores each element in whole bytes, but for booleans.
  ArrayRef<char> Raw = Data.getRawData();
  std::string RowMajor;
  if (Data.getElementType().isInteger(1))
    llvm::append_range(RowMajor, Data.getValues<bool>());
  else
    for (int64_t I = Data.isSplat() ? Type.getNumElements() : 1; I != 0; --I)
      llvm::append_range(RowMajor, Raw);
  std::vector<uint8_t> Tiled(Layout.getSizeInBytes());
  Layout.tile(llvm::arrayRefFromStringRef(RowMajor), Tiled);
  return StringAttr::get(Type.getContext(), llvm::toStringRef(Tiled));
}

namespace {
class GlobalBuilder {
public:
  explicit GlobalBuilder(func::FuncOp Main) : Main(Main), Builder(Main) {
    for (unsigned Position : llvm::seq(Main.getNumArguments()))
      if (IntegerAttr Result = getDonation(Position))
        DonatedResults.insert(Result.getInt());
  }

  FailureOr<LLVM::GlobalOp> create(const Allocation &Buffer);

private:
  IntegerAttr getDonation(unsigned Position) {
    return Main.getArgAttrOfType<IntegerAttr>(Position, tpu::attr::DonatedTo);
  }
  std::string describeArgument(const Allocation &Buffer);
  void describe(StringRef Key, const Twine &Text) {
    Description.push_back(Builder.getStrArrayAttr({Key, Text.str()}));
  }

  func::FuncOp Main;
  OpBuilder Builder;
  SmallVector<Attribute> Description;
  /// The results that have no buffer of their own.
  std::set<int64_t> DonatedResults;
  unsigned NumArguments = 0, NumResults = 0, NumTemporaries = 0;
};
} // namespace

/// Returns the name of the global.
std::string GlobalBuilder::describeArgument(const Allocation &Buffer) {
  unsigned Position = cast<BlockArgument>(Buffer.Buffer).getArgNumber();
  bool IsResult = bool(Main.getArgAttr(Position, tpu::attr::Result));
  unsigned &Count = IsResult ? NumResults : NumArguments;
  if (Main.getArgAttr(Position, tpu::attr::Shape)) {
    describe(IsResult ? buffer_attr::ResultShape : buffer_attr::ArgumentShape,
             Twine(Count - 1));
    return Buffer.getName() + std::to_string(Count - 1) + ".shape";
  }

  if (auto Channel =
          Main.getArgAttrOfType<IntegerAttr>(Position, tpu::attr::Channel)) {
    Type Given = Main.getArgAttrOfType<TypeAttr>(Position, tpu::attr::UserType)
                     .getValue();
    describe(buffer_attr::Type, formatShape(cast<ShapedType>(Given)));
    describe(buffer_attr::Channel, Twine(Channel.getInt()));
    describe(buffer_attr::Name, "channel " + Twine(Channel.getInt()));
    return "channel" + std::to_string(Channel.getInt());
  }
  while (IsResult && DonatedResults.contains(Count))
    ++Count;
  if (IntegerAttr Result = getDonation(Position))
    describe(buffer_attr::Result, Twine(Result.getInt()));
  ShapedType Type = Buffer.getType();
  if (auto Given =
          Main.getArgAttrOfType<TypeAttr>(Position, tpu::attr::UserType);
      Given && isa<RankedTensorType>(Given.getValue()))
    Type = cast<ShapedType>(Given.getValue());
  describe(buffer_attr::Type, formatShape(Type));
  if (!Type.hasStaticShape())
    describe(buffer_attr::Bounds,
             llvm::formatv(
                 "{0:$[x]}",
                 llvm::iterator_range(
                     Buffer.getType().getShape().take_back(Type.getRank()))));
  describe(IsResult ? buffer_attr::Result : buffer_attr::Argument,
           Twine(Count));
  describe(buffer_attr::Name, Buffer.getName() + " " + Twine(Count));
  return Buffer.getName() + std::to_string(Count++);
}

FailureOr<LLVM::GlobalOp> GlobalBuilder::create(const Allocation &Buffer) {
  Description.clear();
  describe(buffer_attr::Address, Twine(Buffer.Address));
  Location Loc = Buffer.Buffer.getLoc();
  if (FileLineColRange Line = SourcePosition(Loc).Innermost)
    describe(buffer_attr::Source, formatPosition(Line));
  bool HoldsSemaphores = Buffer.getSpace() == tpu::MemorySpace::Semaphore;
  std::string Name;
  if (isa<BlockArgument>(Buffer.Buffer)) {
    Name = describeArgument(Buffer);
  } else {
    Name = llvm::formatv("{0}.{1}", stringifyMemorySpace(Buffer.getSpace()),
                         NumTemporaries++);
    describe(buffer_attr::Name, Buffer.getName());
    if (auto Given = Buffer.Buffer.getDefiningOp()->getAttrOfType<TypeAttr>(
            tpu::attr::UserType))
      describe(buffer_attr::Type,
               formatShape(cast<ShapedType>(Given.getValue())));
    else if (!HoldsSemaphores)
      describe(buffer_attr::Type,
               formatShape(Buffer.getNumSlots() > 1 ? Buffer.getType()
                                                    : Buffer.getBlockType()));
  }

  Attribute Contents;
  if (auto Get = Buffer.Buffer.getDefiningOp<memref::GetGlobalOp>()) {
    auto Data = dyn_cast_or_null<DenseElementsAttr>(
        SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(
            Get, Get.getNameAttr())
            .getConstantInitValue());
    if (!Data)
      return Get.emitOpError("must name a dense constant");
    Contents = tileConstant(Data, Buffer.getType());
  }
  // External linkage keeps LLVM from splitting a buffer or moving it to the
  // stack, which would break the plan.
  auto Type = LLVM::LLVMArrayType::get(Builder.getI8Type(), Buffer.Bytes);
  auto Global = LLVM::GlobalOp::create(
      Builder, Loc, Type, bool(Contents), LLVM::Linkage::External, Name,
      Contents, HoldsSemaphores ? sizeof(int32_t) : TiledLayout::RowBytes,
      tpu::getAddressSpace(Buffer.getSpace()));
  Global.setTargetSpecificAttrsAttr(Builder.getArrayAttr(Description));
  if (Contents)
    return Global;
  Global.setExternallyInitialized(true);
  OpBuilder::InsertionGuard Guard(Builder);
  Builder.createBlock(&Global.getInitializerRegion());
  LLVM::ReturnOp::create(Builder, Loc,
                         LLVM::UndefOp::create(Builder, Loc, Type));
  return Global;
}

static Value createPointer(OpBuilder &Builder, Location Loc, Value Array,
                           const DenseMap<Value, LLVM::GlobalOp> &Globals) {
  auto View = Array.getDefiningOp<tpu::ViewOp>();
  if (!View) {
    if (isa<LLVM::LLVMPointerType>(Array.getType()))
      return Array;
    // A buffer that nothing touches has no global.
    if (LLVM::GlobalOp Global = Globals.lookup(Array))
      return LLVM::AddressOfOp::create(Builder, Loc, Global);
    return LLVM::PoisonOp::create(
        Builder, Loc,
        LLVM::LLVMPointerType::get(Builder.getContext(),
                                   tpu::getAddressSpace(tpu::getMemorySpace(
                                       cast<MemRefType>(Array.getType())))));
  }
  Value Base = createPointer(Builder, Loc, View->getOperand(0), Globals);
  return LLVM::GEPOp::create(
      Builder, Loc, Base.getType(),
      LLVM::LLVMArrayType::get(Builder.getI8Type(), TiledLayout::RowBytes),
      Base, View.getRow());
}

/// Kernels that are called take pointers. They write no buffer that they also
/// get by another name.
static void takePointers(func::FuncOp Kernel) {
  Builder B(Kernel.getContext());
  for (BlockArgument Argument : Kernel.getArguments()) {
    auto Type = dyn_cast<MemRefType>(Argument.getType());
    if (!Type)
      continue;
    Argument.setType(LLVM::LLVMPointerType::get(
        B.getContext(), tpu::getAddressSpace(tpu::getMemorySpace(Type))));
    Kernel.setArgAttr(Argument.getArgNumber(),
                      LLVM::LLVMDialect::getNoAliasAttrName(), B.getUnitAttr());
  }
  Kernel.setType(B.getFunctionType(Kernel.front().getArgumentTypes(), {}));
  Kernel->setAttr("llvm.linkage", LLVM::LinkageAttr::get(
                                      B.getContext(), LLVM::Linkage::Internal));
}

LogicalResult tile::replaceWithGlobals(func::FuncOp Main,
                                       ArrayRef<Allocation> Allocations) {
  GlobalBuilder Creator(Main);
  DenseMap<Value, LLVM::GlobalOp> Globals;
  for (const Allocation &Buffer : Allocations) {
    FailureOr<LLVM::GlobalOp> Global = Creator.create(Buffer);
    if (failed(Global))
      return failure();
    Globals[Buffer.Buffer] = *Global;
  }

  IRRewriter Rewriter(Main.getContext());
  SmallVector<Operation *> Definitions;
  for (auto Kernel : Main->getBlock()->getOps<func::FuncOp>())
    if (Kernel != Main)
      takePointers(Kernel);
  WalkResult Result = Main->getParentOp()->walk([&](Operation *Op)
                                                    -> WalkResult {
    if (isa<tpu::BufferPointerOp>(Op)) {
      Rewriter.setInsertionPoint(Op);
      Rewriter.replaceOp(Op, createPointer(Rewriter, Op->getLoc(),
                                           Op->getOperand(0), Globals));
    } else if (isa<tpu::KeepAliveOp>(Op)) {
      Op->erase();
    } else if (isa<func::CallOp>(Op)) {
      Rewriter.setInsertionPoint(Op);
      for (OpOperand &Use : Op->getOpOperands())
        if (isa<MemRefType>(Use.get().getType()))
          Use.set(createPointer(Rewriter, Op->getLoc(), Use.get(), Globals));
    } else if (llvm::any_of(Op->getResultTypes(), llvm::IsaPred<MemRefType>)) {
      Definitions.push_back(Op);
    } else if (llvm::any_of(Op->getOperandTypes(), llvm::IsaPred<MemRefType>)) {
      return Op->emitOpError("is not supported");
    }
    return success();
  });
  if (Result.wasInterrupted())
    return failure();
  for (Operation *Op : llvm::reverse(Definitions))
    Op->erase();
  for (auto Constant :
       llvm::make_early_inc_range(Main->getBlock()->getOps<memref::GlobalOp>()))
    Constant.erase();
  return Main.eraseArguments(BitVector(Main.getNumArguments(), true));
}
