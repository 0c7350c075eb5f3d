//===- Mosaic.cpp - Reads the kernels that JAX serialises -----------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Import/Mosaic.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Diagnostics.h"
#include "tile/Dialect/TPU/Kernel.h"
#include "tile/Support/Nesting.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/JSON.h"
#include <optional>
#include <vector>

using namespace mlir;
using namespace tile;
namespace json = llvm::json;

namespace {
struct CallConfig {
  std::string Body;
  std::string Locations;
  bool NoBoundsChecks = false;
  bool NoSemaphoreChecks = false;
  bool NoDeviceBarrier = false;
  int64_t CollectiveId = 0;
};

struct MemoryConfig {
  int64_t Size = 0;
};

/// The parts of a backend_config that concern Tile.
struct KernelConfig {
  CallConfig Call;
  std::string DeviceType;
  std::vector<MemoryConfig> ScopedMemory;
};

/// XLA, unlike JAX, writes 64-bit numbers as strings.
bool mapNumber(const json::Value &Value, json::ObjectMapper &Object,
               llvm::StringLiteral Key, int64_t &Number) {
  std::optional<StringRef> Text = Value.getAsObject()->getString(Key);
  return (Text && llvm::to_integer(*Text, Number)) ||
         Object.mapOptional(Key, Number);
}

bool fromJSON(const json::Value &Value, CallConfig &Config, json::Path Path) {
  json::ObjectMapper Object(Value, Path);
  return Object && Object.map("body", Config.Body) &&
         Object.mapOptional("debug_locations", Config.Locations) &&
         Object.mapOptional("disable_bounds_checks", Config.NoBoundsChecks) &&
         Object.mapOptional("disable_semaphore_checks",
                            Config.NoSemaphoreChecks) &&
         Object.mapOptional("skip_device_barrier", Config.NoDeviceBarrier) &&
         mapNumber(Value, Object, "collective_id", Config.CollectiveId);
}

bool fromJSON(const json::Value &Value, MemoryConfig &Config, json::Path Path) {
  json::ObjectMapper Object(Value, Path);
  return Object && mapNumber(Value, Object, "size", Config.Size);
}

bool fromJSON(const json::Value &Value, KernelConfig &Config, json::Path Path) {
  json::ObjectMapper Object(Value, Path);
  return Object && Object.map("custom_call_config", Config.Call) &&
         Object.mapOptional("device_type", Config.DeviceType) &&
         Object.mapOptional("scoped_memory_configs", Config.ScopedMemory);
}

/// Finds the Python line of each operation.
///
/// JAX lowers a primitive once and inlines that at each use, which gives
/// callsite(traceback of the first use at traceback of this use). The first use
/// shows as a call site with two equal halves; all such callees are skipped.
class PythonLines {
public:
  explicit PythonLines(ModuleOp Module) {
    AttrTypeWalker Walker;
    Walker.addWalk([&](CallSiteLoc Site) {
      if (Site.getCallee() == Site.getCaller())
        FirstUses.insert(Site.getCallee());
    });
    Module.walk(
        [&](Operation *Op) { Walker.walk(LocationAttr(Op->getLoc())); });
  }

  FileLineColRange find(Location Loc) const {
    if (auto Named = dyn_cast<NameLoc>(Loc))
      return find(Named.getChildLoc());
    auto Site = dyn_cast<CallSiteLoc>(Loc);
    if (!Site)
      return Loc->findInstanceOf<FileLineColRange>();
    if (!FirstUses.contains(Site.getCallee()))
      if (FileLineColRange Inner = find(Site.getCallee()))
        return Inner;
    return find(Site.getCaller());
  }

private:
  llvm::DenseSet<Location> FirstUses;
};
} // namespace

/// Gives everything in \p Function the location callsite(Python line at Call).
/// What has no line of its own takes that of the call, if JAX located it,
/// or else the function's first.
static void relocate(func::FuncOp Function, const PythonLines &Lines,
                     Location Call) {
  auto Locate = [&](Operation *Op) -> std::optional<Location> {
    FileLineColRange Line = Lines.find(Op->getLoc());
    if (!Line)
      return std::nullopt;
    // Python counts columns from 0.
    return CallSiteLoc::get(FileLineColLoc::get(Line.getFilename(),
                                                Line.getStartLine(),
                                                Line.getStartColumn() + 1),
                            Call);
  };
  std::optional<Location> First;
  // One position is that of the call in the input; any other is in Python.
  unsigned NumPositions = 0;
  Call->walk([&](Location Part) {
    NumPositions += isa<FileLineColRange>(Part);
    return WalkResult::advance();
  });
  if (NumPositions < 2)
    Function.walk<WalkOrder::PreOrder>([&](Operation *Op) {
      First = Locate(Op);
      return First ? WalkResult::interrupt() : WalkResult::advance();
    });
  Function.walk([&](Operation *Op) {
    Op->setLoc(Locate(Op).value_or(First.value_or(Call)));
    for (Region &Body : Op->getRegions())
      for (BlockArgument Argument : Body.getArguments())
        Argument.setLoc(Op->getLoc());
  });
}

static FailureOr<KernelConfig> parseConfig(StringRef Text, Location Call) {
  if (findExcessNesting(Text))
    return emitError(Call, "in the kernel's backend_config, ")
           << describeExcessNesting();
  auto Config = json::parse<KernelConfig>(Text, "backend_config");
  if (!Config)
    return emitError(Call, "malformed configuration of a Mosaic kernel: ")
           << llvm::toString(Config.takeError());
  if (StringRef(Config->DeviceType).contains_insensitive("sparsecore"))
    return emitError(Call, "SparseCore kernels are outside the model");
  return std::move(*Config);
}

static OwningOpRef<ModuleOp> decode(StringRef Text, StringRef Key,
                                    Location Call) {
  std::vector<char> Bytes;
  if (llvm::Error Error = llvm::decodeBase64(Text, Bytes)) {
    emitError(Call, "the ") << Key << " of the Mosaic kernel is not base64: "
                            << llvm::toString(std::move(Error));
    return nullptr;
  }
  return readBytecode({StringRef(Bytes.data(), Bytes.size()), "kernel"}, Call);
}

/// Newer JAX moves the locations to a list of their own. It has an entry for
/// each operation, in pre-order, and then for each of its blocks' arguments.
/// The list is stale if JAX has since rewritten the kernel for an older
/// version.
static void restoreLocations(ModuleOp Module, ModuleOp Table) {
  SmallVector<std::pair<Operation *, size_t>> Entries;
  size_t Count = 0;
  Module->walk<WalkOrder::PreOrder>([&](Operation *Op) {
    Entries.emplace_back(Op, Count++);
    for (Region &Body : Op->getRegions())
      for (Block &Part : Body)
        Count += Part.getNumArguments();
  });
  auto List = Table->getAttrOfType<ArrayAttr>("tpu.locs");
  if (!List || List.size() != Count)
    return;
  for (auto [Op, Index] : Entries)
    if (auto Loc = dyn_cast<LocationAttr>(List[Index]))
      Op->setLoc(Loc);
}

FailureOr<func::FuncOp> tile::importMosaicKernel(StringRef BackendConfig,
                                                 Location Call,
                                                 SymbolTable &Symbols) {
  FailureOr<KernelConfig> Config = parseConfig(BackendConfig, Call);
  if (failed(Config))
    return failure();
  OwningOpRef<ModuleOp> Module = decode(Config->Call.Body, "body", Call);
  if (!Module)
    return failure();
  if (!Config->Call.Locations.empty()) {
    OwningOpRef<ModuleOp> Table =
        decode(Config->Call.Locations, "debug_locations", Call);
    if (!Table)
      return failure();
    restoreLocations(*Module, *Table);
  }
  func::FuncOp Kernel = tpu::findKernel(*Module);
  if (!Kernel)
    return emitError(Call, "the Mosaic module holds no kernel");
  if (!Config->ScopedMemory.empty())
    Kernel->setAttr(tpu::attr::VMEMLimit,
                    Builder(Call.getContext())
                        .getI64IntegerAttr(Config->ScopedMemory[0].Size));
  for (auto [IsSet, Name] :
       {std::pair(Config->Call.NoBoundsChecks, tpu::attr::NoBoundsChecks),
        {Config->Call.NoSemaphoreChecks, tpu::attr::NoSemaphoreChecks},
        {Config->Call.NoDeviceBarrier, tpu::attr::NoDeviceBarrier}})
    if (IsSet)
      Kernel->setAttr(Name, UnitAttr::get(Call.getContext()));
  if (int64_t Id = Config->Call.CollectiveId)
    Kernel->setAttr(tpu::attr::CollectiveId,
                    Builder(Call.getContext()).getI64IntegerAttr(Id));
  tpu::markUserKernel(Kernel);

  PythonLines Lines(*Module);
  SymbolTable Own(*Module);
  auto Functions = llvm::to_vector(Module->getOps<func::FuncOp>());
  for (func::FuncOp Function : Functions) {
    relocate(Function, Lines, Call);
    Function.setPrivate();
    auto Core = Function->getAttrOfType<tpu::CoreTypeAttr>(tpu::attr::CoreType);
    if (Core && Core.getValue() != tpu::CoreType::TensorCore)
      return Function.emitError("SparseCore kernels are outside the model");
    if (Symbols.lookup(Function.getName()) &&
        failed(Own.renameToUnique(Function, {&Symbols})))
      return emitError(Call, "cannot rename the Mosaic kernel");
  }
  for (func::FuncOp Function : Functions) {
    Function->remove();
    Symbols.insert(Function);
  }
  return Kernel;
}
