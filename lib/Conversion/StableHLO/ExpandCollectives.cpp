//===- ExpandCollectives.cpp - Collectives to exchanges -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "mlir/IR/TypeUtilities.h"
#include "tile/Conversion/StableHLO/Passes.h"
#include "tile/Dialect/StableHLO/ChloOps.h"
#include "tile/Dialect/StableHLO/Program.h"
#include "tile/Dialect/TPU/Utils/Slice.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tile {
#define GEN_PASS_DEF_EXPANDCOLLECTIVESPASS
#include "tile/Conversion/StableHLO/Passes.h.inc"
} // namespace tile

using namespace mlir;
using namespace tile;
using namespace tile::stablehlo;

namespace {
/// A device's number counts its replica, and then its partition.
struct Numbering {
  explicit Numbering(ModuleOp Module);

  /// The devices that the rows of \p Table mean for \p Op. Empty if they are
  /// not valid.
  DeviceGroups readGroups(Operation *Op, Attribute Table) const;
  Tensor emitDevice(TensorBuilder &B) const;

  int64_t Devices, Replicas = 1;
};
} // namespace

Numbering::Numbering(ModuleOp Module) : Devices(getSliceSize(Module).Devices) {
  if (auto Count = Module->getAttrOfType<IntegerAttr>("mhlo.num_replicas"))
    Replicas =
        std::clamp<int64_t>(Count.getValue().getLimitedValue(), 1, Devices);
}

/// From here on, partition_id stands for the device.
Tensor Numbering::emitDevice(TensorBuilder &B) const {
  Type Word = B.getInteger(32, /*Signed=*/false);
  return Devices == 1 ? B.splat({}, Word, 0)
                      : B.make(PartitionIdOp::getOperationName(), {}, {}, Word);
}

DeviceGroups Numbering::readGroups(Operation *Op, Attribute Table) const {
  auto Rows = dyn_cast_if_present<DenseIntElementsAttr>(Table);
  if (!Rows || !Rows.getElementType().isInteger(64) ||
      Rows.getType().getRank() != 2)
    return {};
  auto Channel = Op->getAttrOfType<ChannelAttr>("channel_handle");
  int64_t Partitions = Devices / Replicas;
  bool IsFlat = Op->hasAttr("use_global_device_ids") || isa<CustomCallOp>(Op);
  bool IsAcross = Channel && Channel.getHandle() > 0;
  bool HasAllPartitions =
      !IsFlat && IsAcross && isa<AllGatherOp, AllReduceOp, ReduceScatterOp>(Op);
  bool ListsReplicas = !IsFlat && (!IsAcross || HasAllPartitions);
  int64_t Limit = IsFlat ? Devices : ListsReplicas ? Replicas : Partitions;
  auto Listed = Rows.empty() ? getRange(0, Limit)
                             : llvm::to_vector(Rows.getValues<int64_t>());
  int64_t Width = Rows.empty() ? Limit : Rows.getType().getDimSize(1);
  if (llvm::any_of(Listed, [&](int64_t Id) { return Id < 0 || Id >= Limit; }))
    return {};

  DeviceGroups Groups;
  for (Dims Rest = Listed; !Rest.empty(); Rest = Rest.drop_front(Width))
    for (int64_t Other : llvm::seq(Devices / Limit)) {
      if (Other == 0 || !HasAllPartitions)
        Groups.emplace_back();
      for (int64_t Id : Rest.take_front(Width))
        Groups.back().push_back(ListsReplicas ? Id * Partitions + Other
                                              : Other * Limit + Id);
    }
  return Groups;
}

/// How often each device is in the given columns of \p Groups.
static DimVector countDevices(const DeviceGroups &Groups, int64_t Devices,
                              std::optional<size_t> Column = std::nullopt) {
  DimVector Counts(Devices);
  for (Dims Members : Groups)
    for (int64_t Member : Column ? Members.slice(*Column, 1) : Members)
      ++Counts[Member];
  return Counts;
}

static Tensors expandPermute(TensorBuilder &B, CollectivePermuteOp Op,
                             const Numbering &Ids) {
  Tensors Inputs = B(Op.getInputs());
  if (Op.getSourceTargetPairs().empty())
    return mapEach(Inputs, [](Tensor X) { return X.like(0); });
  DeviceGroups Pairs = Ids.readGroups(Op, Op.getSourceTargetPairs());
  if (Pairs.empty() || Pairs.front().size() != 2 ||
      *llvm::max_element(countDevices(Pairs, Ids.Devices, 0)) > 1)
    return {};
  DimVector Receives = countDevices(Pairs, Ids.Devices, 1);
  if (*llvm::max_element(Receives) > 1)
    return {};
  return mapEach(Inputs, [&](Tensor X) {
    Tensor Moved = isEmpty(X) ? X : Collectives(B, Pairs).permute(X);
    if (areAllOnes(Receives))
      return Moved;
    Tensor Table = B.constant(
        B.Builder.getI32TensorAttr(llvm::to_vector_of<int32_t>(Receives)));
    return select(ne(Table.elementAt(Ids.emitDevice(B).asSigned()), 0), Moved,
                  X.like(0));
  });
}

static Tensors expandRagged(TensorBuilder &B, Operation *Op, Collectives Among,
                            int64_t Count) {
  Tensors X = B(Op->getOperands());
  if (X.size() != 6 || X[0].rank() == 0 || X[0].rank() != X[1].rank() ||
      X[0].element() != X[1].element() ||
      X[0].shape().drop_front() != X[1].shape().drop_front() ||
      llvm::any_of(llvm::drop_begin(X, 2), [&](Tensor List) {
        return List.rank() != 1 || List.shape() != X[2].shape() ||
               List.shape()[0] % Count != 0 || !List.element().isInteger();
      }))
    return {};
  return {llvm::any_of(X, isEmpty) ? X[1] : Among.sendRows(X)};
}

static bool combinesPairs(Region &Body, Type Element) {
  Type Scalar = RankedTensorType::get({}, Element);
  Operation &Last = Body.front().back();
  return llvm::equal(Body.getArgumentTypes(), ArrayRef{Scalar, Scalar}) &&
         isa<ReturnOp>(Last) &&
         llvm::equal(Last.getOperandTypes(), ArrayRef(Scalar));
}

/// Gives null if the attributes do not suit \p X.
static Tensor expandInput(Operation *Op, Collectives &Among, int64_t Count,
                          Tensor X, Type Element) {
  auto Has = [&](int64_t Dim) { return Dim >= 0 && Dim < X.rank(); };
  auto Divides = [&](int64_t Dim) {
    return Has(Dim) && X.shape()[Dim] % Count == 0;
  };
  return TypeSwitch<Operation *, Tensor>(Op)
      .Case([&](AllGatherOp Gather) {
        return Has(Gather.getAllGatherDim())
                   ? Among.gather(X, Gather.getAllGatherDim())
                   : Tensor();
      })
      .Case([&](AllReduceOp Reduce) {
        return combinesPairs(Reduce.getBody(), Element)
                   ? Among.reduce(X.convert(Element), Reduce.getBody())
                   : Tensor();
      })
      .Case([&](ReduceScatterOp Reduce) {
        int64_t Dim = Reduce.getScatterDimension();
        return Divides(Dim) && combinesPairs(Reduce.getBody(), Element)
                   ? Among.reduceScatter(X.convert(Element), Dim,
                                         Reduce.getBody())
                   : Tensor();
      })
      .Case([&](AllToAllOp Swap) {
        int64_t Split = Swap.getSplitDimension(),
                Joined = Swap.getConcatDimension();
        return Divides(Split) && Has(Joined) && Swap.getSplitCount() == Count
                   ? Among.allToAll(X, Split, Joined)
                   : Tensor();
      })
      .Case([&](CollectiveBroadcastOp) {
        return Among.gather(X.reshape(chain(1, X.shape())), 0)
            .sliceDim(0, 0, 1)
            .reshape(X.shape());
      });
}

static Tensors expand(TensorBuilder &B, Operation *Op, const Numbering &Ids) {
  double Partitions = double(Ids.Devices) / double(Ids.Replicas);
  if (isa<PartitionIdOp, ReplicaIdOp>(Op))
    return {isa<ReplicaIdOp>(Op) ? Ids.emitDevice(B) / Partitions
                                 : Ids.emitDevice(B) % Partitions};
  if (llvm::any_of(
          llvm::concat<Type>(Op->getOperandTypes(), Op->getResultTypes()),
          [](Type Given) {
            auto Array = dyn_cast<RankedTensorType>(Given);
            return !Array || !Array.hasStaticShape();
          }))
    return {};
  if (auto Permute = dyn_cast<CollectivePermuteOp>(Op))
    return expandPermute(B, Permute, Ids);

  Attribute Table = Op->getAttr("replica_groups");
  for (StringRef Name : {"backend_config", "mhlo.backend_config"})
    if (auto Config = Op->getAttrOfType<DictionaryAttr>(Name))
      Table = Config.get("replica_groups");
  DeviceGroups Groups = Ids.readGroups(Op, Table);
  if (!areAllOnes(countDevices(Groups, Ids.Devices)))
    return {};
  int64_t Count = std::ssize(Groups.front());
  Collectives Among(B, Groups);
  if (isa<CustomCallOp>(Op))
    return expandRagged(B, Op, Among, Count);
  Tensors Results;
  for (auto [X, Wanted] : llvm::zip(B(Op->getOperands()), B(Op->getResults())))
    Results.push_back(isEmpty(X)
                          ? Wanted.like(0)
                          : expandInput(Op, Among, Count, X, Wanted.element()));
  return Results;
}

/// Starts an exchange as soon as it can, and lets the work that follows and
/// does not need it go first.
static void overlap(AwaitOp Done) {
  // What moves up holds its memory for longer.
  constexpr unsigned Reach = 64;
  Operation *Start = Done.getStarted().getDefiningOp();
  for (unsigned Step = 0; Step != Reach; ++Step) {
    Operation *Before = Start->getPrevNode();
    if (!Before || isa<ExchangeOp>(Before) ||
        (!isMemoryEffectFree(Before) && !isa<AwaitOp>(Before)) ||
        llvm::is_contained(Before->getUsers(), Start))
      break;
    Start->moveBefore(Before);
  }
  Operation *Next = Done->getNextNode();
  for (unsigned Step = 0;
       Step != Reach && !Next->hasTrait<OpTrait::IsTerminator>() &&
       isMemoryEffectFree(Next);
       ++Step) {
    Operation *Op = std::exchange(Next, Next->getNextNode());
    bool MustWait = false;
    Op->walk([&](Operation *Part) {
      for (Value Operand : Part->getOperands())
        if (Operation *Maker = Operand.getDefiningOp())
          MustWait |= Maker != Op && Maker->getBlock() == Done->getBlock() &&
                      !Maker->isBeforeInBlock(Done);
    });
    if (!MustWait)
      Op->moveBefore(Done);
  }
}

static LogicalResult expandCollectives(func::FuncOp Entry) {
  Numbering Ids(Entry->getParentOfType<ModuleOp>());
  WalkResult Walk = Entry.walk([&](Operation *Op) -> WalkResult {
    if (!Op->hasTrait<Collective>() && !isCallOf(Op, RaggedExchangeCall) &&
        !isa<PartitionIdOp, ReplicaIdOp>(Op))
      return success();
    OpBuilder Builder(Op);
    TensorBuilder B(Builder, Op->getLoc());
    Tensors Results = expand(B, Op, Ids);
    if (!llvm::equal(Results, Op->getResultTypes(), [](Tensor X, Type Wanted) {
          return X && X.type() == Wanted;
        }))
      return Op->emitOpError("needs static shapes, dimensions and groups that "
                             "fit each other and the program's ")
             << Ids.Devices << (Ids.Devices == 1 ? " device" : " devices");
    Op->replaceAllUsesWith(getValues(Results));
    Op->erase();
    return success();
  });
  SmallVector<AwaitOp> Pending;
  Entry.walk([&](AwaitOp Done) { Pending.push_back(Done); });
  llvm::for_each(Pending, overlap);
  return failure(Walk.wasInterrupted());
}

namespace {
struct ExpandCollectives
    : tile::impl::ExpandCollectivesPassBase<ExpandCollectives> {
  void runOnOperation() override {
    if (failed(transformEntry(getOperation(), expandCollectives)))
      signalPassFailure();
  }
};
} // namespace
