//===- MosaicBytecode.cpp - Reads the bytecode that JAX writes ------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A serialised Mosaic module names each operation stable_mosaic.<name>, so that
// it reads as unregistered operations whatever has changed in their dialects.
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Import/Mosaic.h"
#include "tile/Support/Limits.h"
#include "tile/Support/Trial.h"
#include "llvm/ADT/ScopeExit.h"

using namespace mlir;
using namespace tile;

static constexpr StringLiteral VersionAttr = "stable_mosaic.version";
static constexpr int64_t OldestVersion = 8;
static constexpr int64_t NewestVersion = 23;

/// Newer MLIR gives each small float type a code of its own.
static LogicalResult readSmallFloatType(DialectBytecodeReader &Reader,
                                        StringRef Dialect, Type &Result) {
  constexpr uint64_t FirstCode = 21;
  uint64_t Code;
  if (Dialect != "builtin" || failed(Reader.readVarInt(Code)) ||
      Code < FirstCode)
    return success();
  Builder B(Reader.getContext());
  Type Types[] = {
      B.getType<FloatTF32Type>(),         B.getType<Float8E5M2Type>(),
      B.getType<Float8E4M3Type>(),        B.getType<Float8E4M3FNType>(),
      B.getType<Float8E5M2FNUZType>(),    B.getType<Float8E4M3FNUZType>(),
      B.getType<Float8E4M3B11FNUZType>(), B.getType<Float8E3M4Type>(),
      B.getType<Float4E2M1FNType>(),      B.getType<Float6E2M3FNType>(),
      B.getType<Float6E3M2FNType>(),      B.getType<Float8E8M0FNUType>()};
  if (Code - FirstCode < std::size(Types))
    Result = Types[Code - FirstCode];
  return success();
}

/// Newer MLIR stores a byte for each boolean, where this one stores a bit. The
/// stock reader also trusts the length of the data.
static LogicalResult readDenseElements(DialectBytecodeReader &Reader,
                                       Attribute &Result) {
  ShapedType Type;
  ArrayRef<char> Data;
  if (failed(Reader.readType(Type)) || failed(Reader.readBlob(Data)))
    return failure();
  if (!Type.hasStaticShape() || !Type.getElementType().isIntOrIndexOrFloat())
    return Reader.emitError("unsupported constant of type ") << Type;

  // A single byte may also be up to eight packed bits.
  bool IsSplat = Data.size() == 1 && (Data[0] == 0 || Data[0] == 1);
  if (Type.getElementType().isInteger(1) &&
      (IsSplat || int64_t(Data.size()) == Type.getNumElements())) {
    Result = DenseElementsAttr::get(Type, SmallVector<bool>(Data));
    return success();
  }
  if (!DenseElementsAttr::isValidRawBuffer(Type, Data, IsSplat))
    return Reader.emitError("wrong amount of data for ") << Type;
  Result = DenseElementsAttr::getFromRawBuffer(Type, Data);
  return success();
}

/// Newer MLIR encodes affine maps, which this one writes as text. A kernel has
/// only the identity maps of its memref types, and constant index maps.
static LogicalResult readAffineMap(DialectBytecodeReader &Reader,
                                   Attribute &Result) {
  constexpr uint64_t KindBits = 2, Identity = 0, General = 3, Constant = 2;
  auto Refuse = [&] { return Reader.emitError("unsupported affine map"); };
  MLIRContext *Context = Reader.getContext();
  uint64_t Header, NumSymbols, NumResults;
  if (failed(Reader.readVarInt(Header)))
    return failure();
  uint64_t Rank = Header >> KindBits, Kind = Header % (1 << KindBits);
  if (Rank > limits::TensorRank)
    return Refuse();
  if (Kind == Identity) {
    Result =
        AffineMapAttr::get(AffineMap::getMultiDimIdentityMap(Rank, Context));
    return success();
  }
  if (Kind != General || failed(Reader.readVarInt(NumSymbols)) ||
      NumSymbols != 0 || failed(Reader.readVarInt(NumResults)))
    return Refuse();
  SmallVector<AffineExpr> Results;
  while (Results.size() != NumResults) {
    int64_t Number;
    if (failed(Reader.readVarInt(Kind)) || Kind != Constant ||
        failed(Reader.readSignedVarInt(Number)))
      return Refuse();
    Results.push_back(getAffineConstantExpr(Number, Context));
  }
  Result = AffineMapAttr::get(AffineMap::get(Rank, 0, Results, Context));
  return success();
}

static LogicalResult readNewerAttribute(DialectBytecodeReader &Reader,
                                        StringRef Dialect, Attribute &Result) {
  constexpr uint64_t DenseElementsCode = 18, AffineMapCode = 23;
  uint64_t Code;
  if (Dialect != "builtin" || failed(Reader.readVarInt(Code)))
    return success();
  if (Code == DenseElementsCode)
    return readDenseElements(Reader, Result);
  return Code == AffineMapCode ? readAffineMap(Reader, Result) : success();
}

/// Brings an operation of \p Version to the newest form. Attributes that later
/// versions added have defaults, so only operand groups need work.
static void upgrade(OperationState &State, int64_t Version) {
  constexpr StringLiteral GroupsAttr = "operandSegmentSizes";
  constexpr int64_t FirstWithSubcores = 14;
  auto Groups =
      dyn_cast_or_null<DenseI32ArrayAttr>(State.attributes.get(GroupsAttr));
  if (!Groups || Version >= FirstWithSubcores ||
      !llvm::is_contained({tpu::EnqueueDMAOp::getOperationName(),
                           tpu::WaitDMAOp::getOperationName(),
                           tpu::SemaphoreSignalOp::getOperationName()},
                          State.name.getStringRef()))
    return;
  SmallVector<int32_t> Sizes(Groups.asArrayRef());
  Sizes.push_back(0);
  State.attributes.set(GroupsAttr,
                       DenseI32ArrayAttr::get(State.getContext(), Sizes));
}

static bool isForSparseCore(Operation *Op) {
  auto Core = Op->getAttrOfType<tpu::CoreTypeAttr>(tpu::attr::CoreType);
  return Core ? Core.getValue() != tpu::CoreType::TensorCore
              : Op->getParentOp() && isForSparseCore(Op->getParentOp());
}

/// Replaces a serialised operation with the registered one.
static LogicalResult revive(Operation *Op, int64_t Version, Location Origin) {
  StringRef Name = Op->getName().getStringRef();
  Name.consume_front("stable_mosaic.");
  MLIRContext *Context = Op->getContext();
  Context->getOrLoadDialect(Name.split('.').first);
  auto Registered = RegisteredOperationName::lookup(Name, Context);
  if (!Registered && isForSparseCore(Op))
    return emitError(CallSiteLoc::get(Op->getLoc(), Origin),
                     "SparseCore kernels are outside the model");
  if (!Registered)
    return emitError(CallSiteLoc::get(Op->getLoc(), Origin))
           << "the Mosaic kernel uses the unknown operation '" << Name << "'";

  OperationState State(Op->getLoc(), *Registered, Op->getOperands(),
                       Op->getResultTypes(), Op->getAttrs(),
                       Op->getSuccessors());
  upgrade(State, Version);
  if (failed(Registered->verifyInherentAttrs(State.attributes, [&] {
        return emitError(Origin) << "in the Mosaic kernel's '" << Name << "': ";
      })))
    return failure();
  for (Region &Body : Op->getRegions())
    State.addRegion()->takeBody(Body);
  Operation *Revived = OpBuilder(Op).create(State);
  Name = Registered->getStringRef();
  Op->replaceAllUsesWith(Revived);
  Op->erase();
  // A later version may have given the operation another meaning.
  if (Name.starts_with("tpu.") && !isa<tpu::AnnotateOp>(Revived))
    for (NamedAttribute Given : Revived->getDiscardableAttrs())
      if (!Given.getName().strref().contains('.'))
        return emitError(CallSiteLoc::get(Revived->getLoc(), Origin))
               << "the Mosaic kernel's '" << Name
               << "' has the unknown attribute " << Given.getName();
  return success();
}

/// Older JAX spells out where a slice lies in its parent, which the slice's
/// operands say too.
static void dropStridedLayouts(ModuleOp Module) {
  AttrTypeReplacer Replacer;
  Replacer.addReplacement([](MemRefType Type) -> MemRefType {
    if (!isa<StridedLayoutAttr>(Type.getLayout()))
      return Type;
    return MemRefType::Builder(Type).setLayout({});
  });
  Replacer.recursivelyReplaceElementsIn(Module, /*replaceAttrs=*/false,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

static LogicalResult deserialize(ModuleOp Module, Location Origin) {
  auto Attr = dyn_cast<IntegerAttr>(Module->removeAttr(VersionAttr));
  int64_t Version = Attr ? Attr.getValue().getLimitedValue(INT32_MAX) : 0;
  if (Version < OldestVersion || Version > NewestVersion)
    return emitError(Origin) << "the Mosaic kernel has serialisation version "
                             << Version << "; only " << OldestVersion << " to "
                             << NewestVersion << " can be read";
  constexpr int64_t FirstWithPlainSlices = 11;
  if (Version < FirstWithPlainSlices)
    dropStridedLayouts(Module);
  return failure(Module.getBody()
                     ->walk([&](Operation *Op) -> WalkResult {
                       return revive(Op, Version, Origin);
                     })
                     .wasInterrupted());
}

/// Runs \p Step, and returns its first diagnostic if it fails.
static llvm::Error capture(MLIRContext *Context,
                           function_ref<LogicalResult()> Step) {
  std::string Cause;
  ScopedDiagnosticHandler Handler(Context, [&](Diagnostic &Diag) {
    if (Cause.empty())
      Cause = Diag.str();
  });
  if (succeeded(Step()))
    return llvm::Error::success();
  return llvm::createStringError(Cause.empty() ? "it cannot be read" : Cause);
}

OwningOpRef<ModuleOp> tile::readBytecode(llvm::MemoryBufferRef Bytecode,
                                         Location Origin) {
  MLIRContext *Context = Origin.getContext();
  llvm::scope_exit Restore([&, Was = Context->allowsUnregisteredDialects()] {
    Context->allowUnregisteredDialects(Was);
  });
  Context->allowUnregisteredDialects();
  ParserConfig Config(Context, /*verifyAfterParse=*/false);
  Config.getBytecodeReaderConfig().attachTypeCallback(&readSmallFloatType);
  Config.getBytecodeReaderConfig().attachAttributeCallback(&readNewerAttribute);

  Block Top;
  auto Read = [&] {
    return capture(Context,
                   [&] { return readBytecodeFile(Bytecode, &Top, Config); });
  };
  llvm::Error Failure = tryInChildProcess(Bytecode.getBufferSize(), Read);
  if (Failure || (Failure = Read())) {
    emitError(Origin,
              "malformed MLIR bytecode: " + toString(std::move(Failure)));
    return nullptr;
  }
  if (!llvm::hasSingleElement(Top) || !isa<ModuleOp>(Top.front()) ||
      Top.front().getNumRegions() != 1 ||
      !Top.front().getRegion(0).hasOneBlock()) {
    emitError(Origin, "the MLIR bytecode does not hold one module");
    return nullptr;
  }
  OwningOpRef<ModuleOp> Module = cast<ModuleOp>(Top.front());
  (*Module)->remove();
  if (failed(checkExpansion(*Module, Origin)))
    return nullptr;
  if ((*Module)->hasAttr(VersionAttr) && failed(deserialize(*Module, Origin)))
    return nullptr;
  Context->allowUnregisteredDialects(false);
  if ((Failure = capture(Context, [&] { return verify(*Module); }))) {
    emitError(Origin, "invalid MLIR bytecode: " + toString(std::move(Failure)));
    return nullptr;
  }
  return Module;
}
