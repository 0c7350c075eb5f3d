//===- Target.cpp - The target, as MLIR passes see it ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Dialect/TPU/Utils/Target.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"
#include "tile/Dialect/TPU/TPU.h"
#include "tile/Support/Check.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MD5.h"

using namespace mlir;
using namespace tile;

LogicalResult tile::selectMachine(ModuleOp Module, const Machine &Default,
                                  bool MustMatch) {
  auto *Dialect = Module.getContext()->getOrLoadDialect<tpu::TPUDialect>();
  auto Given =
      tpu::MachineAttr::get(Module.getContext(), Default.getGeneration().Name,
                            Default.getFeatureString(), Default.isNativeOnly(),
                            Default.getKernelVmemBytes());
  auto Named = Module->getAttrOfType<tpu::MachineAttr>(MachineAttrName);
  if (!Named)
    Module->setAttr(MachineAttrName, Named = Given);
  if (MustMatch && Named != Given)
    return Module.emitError("the module is for ")
           << Named << ", but the options ask for " << Given;
  llvm::Expected<Machine> Target =
      Machine::get(Named.getCpu(), Named.getFeatures());
  if (!Target)
    return Module.emitError(llvm::toString(Target.takeError()));
  Target->setNativeOnly(Named.getNativeOnly());
  Target->setKernelVmemBytes(Named.getKernelVmemBytes());
  Dialect->SelectedMachine = std::make_shared<Machine>(std::move(*Target));
  return success();
}

const Machine &tile::getMachine(MLIRContext *Context) {
  auto *Dialect = Context->getLoadedDialect<tpu::TPUDialect>();
  TILE_CHECK(Dialect && Dialect->SelectedMachine, "no machine was selected");
  return *Dialect->SelectedMachine;
}

TilingRules tile::getTilingRules(MLIRContext *Context) {
  const Generation &Chip = getMachine(Context).getGeneration();
  return {Chip.MinTileWordRows, Chip.TallArgumentTiles};
}

static ModuleOp getModule(OpBuilder &Builder) {
  return Builder.getBlock()->getParent()->getParentOfType<ModuleOp>();
}

Value tile::createTileCall(OpBuilder &Builder, Location Loc, StringRef Name,
                           Type Result, ValueRange Arguments) {
  ModuleOp Module = getModule(Builder);
  StringAttr Symbol = Builder.getStringAttr("llvm.tile." + Name);
  auto Callee = Module.lookupSymbol<LLVM::LLVMFuncOp>(Symbol);
  if (!Callee) {
    auto Type = LLVM::LLVMFunctionType::get(
        Result ? Result : LLVM::LLVMVoidType::get(Builder.getContext()),
        llvm::to_vector(Arguments.getTypes()));
    auto Declarer = OpBuilder::atBlockBegin(Module.getBody());
    Callee = LLVM::LLVMFuncOp::create(Declarer, Builder.getUnknownLoc(), Symbol,
                                      Type);
  }
  return LLVM::CallOp::create(Builder, Loc, Callee, Arguments).getResult();
}

Value tile::createMessage(OpBuilder &Builder, Location Loc, StringRef Text) {
  ModuleOp Module = getModule(Builder);
  std::string Name = "message." + llvm::utohexstr(llvm::MD5Hash(Text));
  auto Global = Module.lookupSymbol<LLVM::GlobalOp>(Name);
  if (!Global) {
    auto Declarer = OpBuilder::atBlockEnd(Module.getBody());
    StringAttr Bytes = Builder.getStringAttr(Text.str() + '\0');
    Global = LLVM::GlobalOp::create(
        Declarer, Builder.getUnknownLoc(),
        LLVM::LLVMArrayType::get(Builder.getI8Type(), Bytes.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, Name, Bytes);
    Global.setSection("llvm.metadata");
  }
  return LLVM::AddressOfOp::create(Builder, Loc, Global);
}
