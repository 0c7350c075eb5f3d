//===- Protocols.cpp - Who sends what to whom -----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Protocols.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tile/Dialect/TPU/Utils/Buffer.h"
#include "tile/Dialect/TPU/Utils/Indices.h"
#include "tile/Dialect/TPU/Utils/Slice.h"

using namespace mlir;

namespace tile::stablehlo {
namespace {

class Protocol {
public:
  /// It emits before \p Mark.
  Protocol(Operation *Mark, ExchangeOp Op, const Pattern &Shared, Flight &Now)
      : B(Mark), Op(Op), Shared(Shared), Now(Now),
        Count(Op.getGroups().getType().getDimSize(1)),
        Devices(getSliceSize(Op).Devices), Piece(Op.getPiece()),
        Slab(getShape(Now.Target)) {
    if (Op.getKind() != ExchangeKind::RingReduce)
      Slab[Op.getDim()] /= Count;
  }

  void emitDirect();
  void emitPermute();
  void emitRagged(ValueRange Lists);
  void emitRingGather();
  void emitRingReduce();

private:
  AffineExpr lookUp(Value Table, AffineExpr Index, int64_t Least,
                    int64_t Limit);
  void findSelf();
  /// These go round the group.
  Value getMember(AffineExpr At) {
    return B.emit(lookUp(Shared.Members, First + At % Count, 0, Devices));
  }
  AffineExpr getRank(AffineExpr At) {
    return lookUp(Shared.Ranks, First + At % Count, 0, Count);
  }

  /// Slab \p Rank of a buffer that has several, or else all of it.
  Value getSlab(Value Buffer, AffineExpr Rank);
  Value getPiece(Value Buffer, AffineExpr Rank, AffineExpr Number);
  AffineExpr getUnits(Value Target);
  /// Runs \p Body once the buffers exist here, and on the first core only.
  void begin(ValueRange Buffers, function_ref<void()> Body);
  void signalReady(Value Device);
  void wait(Value Semaphore, AffineExpr Amount) {
    tpu::SemaphoreWaitOp::create(B, Semaphore, B.emit(Amount));
  }
  void meetAll();
  void meetNeighbours();
  void send(Value From, Value To, Value Device, Value Received);
  Value combine(Value Left, Value Right);

  IndexBuilder B;
  ExchangeOp Op;
  const Pattern &Shared;
  Flight &Now;
  int64_t Count, Devices;
  ArrayRef<int64_t> Piece;
  SmallVector<int64_t> Slab;
  /// Where the group starts in the tables, and this device within it.
  AffineExpr First, Self;
};

} // namespace

/// The two ways round a ring.
constexpr int64_t Ways[] = {1, -1};

AffineExpr Protocol::lookUp(Value Table, AffineExpr Index, int64_t Least,
                            int64_t Limit) {
  return B.getExpr(tpu::AssumeRangeOp::create(
      B, memref::LoadOp::create(B, Table, B.emitIndices(Index)), Least,
      Limit - 1));
}

void Protocol::findSelf() {
  AffineExpr Entry =
      lookUp(Shared.Entries, B.getExpr(emitDeviceId(B)), 0, Devices);
  First = Entry.floorDiv(Count) * Count;
  Self = Entry % Count;
}

Value Protocol::getSlab(Value Buffer, AffineExpr Rank) {
  SmallVector<Value> Offsets(Slab.size(), B.emit(0));
  Offsets[Op.getDim()] = B.emit(Rank * Slab[Op.getDim()]);
  return emitSubview(B, Buffer, Offsets, Slab);
}

Value Protocol::getPiece(Value Buffer, AffineExpr Rank, AffineExpr Number) {
  SmallVector<Value> Offsets(Slab.size());
  for (size_t Dim : llvm::reverse(llvm::seq(Slab.size()))) {
    int64_t Parts = Slab[Dim] / Piece[Dim];
    Offsets[Dim] = B.emit(Number % Parts * Piece[Dim]);
    Number = Number.floorDiv(Parts);
  }
  return emitSubview(B, getSlab(Buffer, Rank), Offsets, Piece);
}

AffineExpr Protocol::getUnits(Value Target) {
  return B.getExpr(tpu::DMASizeOp::create(B, Target, /*padded=*/true));
}

void Protocol::begin(ValueRange Buffers, function_ref<void()> Body) {
  emitOnFirstCore(B, [&] {
    for (Value Buffer :
         llvm::concat<Value>(ValueRange{Now.Target, Now.Received}, Buffers))
      keepAlive(B, Buffer);
    Body();
    for (Value Buffer : Buffers)
      keepAlive(B, Buffer);
  });
}

void Protocol::signalReady(Value Device) {
  tpu::SemaphoreSignalOp::create(B, Shared.Ready, B.emit(1), Device, Value(),
                                 Value());
}

void Protocol::meetAll() {
  B.emitLoop(B.getExpr(Count - 1),
             [&](AffineExpr Step) { signalReady(getMember(Self + Step + 1)); });
  wait(Shared.Ready, B.getExpr(Count - 1));
}

void Protocol::meetNeighbours() {
  for (int64_t Way : Ways)
    signalReady(getMember(Self + Count + Way));
  wait(Shared.Ready, B.getExpr(2));
}

void Protocol::send(Value From, Value To, Value Device, Value Received) {
  tpu::EnqueueDMAOp::create(B, From, Now.Sent, To, Received, Device, Value(),
                            Value(), /*priority=*/0, /*strict_ordering=*/false,
                            /*padded=*/true);
}

void Protocol::emitDirect() {
  findSelf();
  Value Target = getSlab(Now.Target, Self);
  Now.SentUnits = B.emit(getUnits(Target) * (Count - 1));
  Now.ReceivedUnits = B.emit(getUnits(Target) * Count);
  begin({}, [&] {
    tpu::EnqueueDMAOp::create(B, getSlab(Now.Source, Self), Target,
                              Now.Received, /*padded=*/true);
    meetAll();
    B.emitLoop(B.getExpr(Count - 1), [&](AffineExpr Step) {
      // In a box of chips, this takes the near ones first and in pairs.
      AffineExpr Other = llvm::isPowerOf2_64(Count)
                             ? B.getExpr(arith::XOrIOp::create(
                                   B, B.emit(Self), B.emit(Step + 1)))
                             : Self + Step + 1;
      send(getSlab(Now.Source, Other % Count), Target, getMember(Other),
           Now.Received);
    });
  });
}

void Protocol::emitPermute() {
  AffineExpr Device = B.getExpr(emitDeviceId(B));
  AffineExpr Receiver = lookUp(Shared.Entries, Device, -1, Devices),
             Sender = lookUp(Shared.Members, Device, -1, Devices);
  auto CountFor = [&](AffineExpr Other) {
    return B.emit(
        B.multiply(getUnits(Now.Target), B.min(Other + 1, B.getExpr(1))));
  };
  Now.SentUnits = CountFor(Receiver);
  Now.ReceivedUnits = CountFor(Sender);
  begin({}, [&] {
    B.emitIf(B.emitIsNonNegative(Sender), [&] { signalReady(B.emit(Sender)); });
    B.emitIf(B.emitIsNonNegative(Receiver), [&] {
      wait(Shared.Ready, B.getExpr(1));
      send(Now.Source, Now.Target, B.emit(Receiver), Now.Received);
    });
  });
}

void Protocol::emitRagged(ValueRange Lists) {
  enum : uint8_t { SourceOffsets, SendSizes, TargetOffsets, ReceiveSizes };
  findSelf();
  int64_t Length = getShape(Lists.front()).front();
  auto Load = [&](unsigned List, AffineExpr Index) -> Value {
    return memref::LoadOp::create(B, Lists[List], B.emitIndices(Index));
  };
  auto GetRows = [&](Value Buffer, Value Offset, Value Rows) -> Value {
    SmallVector<int64_t> Shape(getShape(Buffer));
    Shape.front() = ShapedType::kDynamic;
    SmallVector<Value> Offsets(Shape.size(), B.emit(0));
    Offsets.front() = Offset;
    return tpu::MemRefSliceOp::create(
        B, cast<MemRefType>(Buffer.getType()).clone(Shape), Buffer, Offsets,
        Rows);
  };
  auto CountFor = [&](unsigned List) {
    Value Zero = B.emit(0), One = B.emit(1);
    auto Sum = scf::ForOp::create(
        B, Zero, B.emit(Length), One, Zero,
        [&](OpBuilder &, Location, Value Index, ValueRange Total) {
          scf::YieldOp::create(
              B, Value(arith::AddIOp::create(B, Total.front(),
                                             Load(List, B.getExpr(Index)))));
        });
    return B.emit(B.multiply(getUnits(GetRows(Now.Target, Zero, One)),
                             B.getExpr(Sum.getResult(0))));
  };
  Now.SentUnits = CountFor(SendSizes);
  Now.ReceivedUnits = CountFor(ReceiveSizes);
  begin({}, [&] {
    meetAll();
    B.emitLoop(B.getExpr(Length), [&](AffineExpr Index) {
      Value Rows = Load(SendSizes, Index);
      send(GetRows(Now.Source, Load(SourceOffsets, Index), Rows),
           GetRows(Now.Target, Load(TargetOffsets, Index), Rows),
           getMember(Index.floorDiv(Length / Count)), Now.Received);
    });
  });
}

/// Each piece is passed on as it arrives, while the next is on its way.
void Protocol::emitRingGather() {
  findSelf();
  int64_t Pairs = llvm::product_of(Slab) / llvm::product_of(Piece) / 2;
  AffineExpr Units = getUnits(getPiece(Now.Target, B.getExpr(0), B.getExpr(0)));
  Now.SentUnits = B.emit(Units * 2 * Pairs * (Count - 1));
  Now.ReceivedUnits = B.emit(Units * 2 * Pairs);
  Value Arrived[] = {createSemaphore(B), createSemaphore(B)};
  auto PassOn = [&](Value From, AffineExpr Step) {
    B.emitLoop(B.getExpr(Pairs), [&](AffineExpr Pair) {
      for (auto [Half, Way] : llvm::enumerate(Ways)) {
        AffineExpr Rank = getRank(Self + Count - Step * Way),
                   Number = Pair * 2 + int64_t(Half);
        if (From == Now.Target)
          wait(Arrived[Half], Units);
        send(getPiece(From, Rank, Number), getPiece(Now.Target, Rank, Number),
             getMember(Self + Count + Way), Arrived[Half]);
      }
    });
  };
  begin(Arrived, [&] {
    tpu::EnqueueDMAOp::create(B, Now.Source, getSlab(Now.Target, getRank(Self)),
                              Now.Received, /*padded=*/true);
    meetNeighbours();
    PassOn(Now.Source, B.getExpr(0));
    if (Count > 2)
      B.emitLoop(B.getExpr(Count - 2),
                 [&](AffineExpr Step) { PassOn(Now.Target, Step + 1); });
    for (Value Semaphore : Arrived)
      wait(Semaphore, Units * Pairs);
  });
}

Value Protocol::combine(Value Left, Value Right) {
  Value Like = Op.getOperand(0);
  OperationState State(B.getLoc(), *Op.getCombiner(), {Like, Like},
                       Like.getType());
  OwningOpRef<Operation *> Combiner = Operation::create(State);
  return emitElementwise(B, *Combiner, {Left, Right});
}

/// Every step needs a piece from both neighbours, so none is more than a step
/// ahead, and three slots need no credits.
void Protocol::emitRingReduce() {
  constexpr int64_t NumSlots = 3;
  findSelf();
  Now.SentUnits = Now.ReceivedUnits = B.emit(0);
  Type Element = getMemoryType(Op);
  SmallVector<int64_t> Slots = {NumSlots};
  llvm::append_range(Slots, Piece);
  auto Create = [&](ArrayRef<int64_t> Shape) {
    return createBuffer(B, B.getLoc(), Shape, Element);
  };
  Value Inboxes[] = {Create(Slots), Create(Slots)},
        Own[] = {Create(Piece), Create(Piece)};
  Value Arrived[] = {createSemaphore(B), createSemaphore(B)};
  AffineExpr Units = getUnits(Own[0]);
  Slots.front() = 1;
  auto GetSlot = [&](size_t Half, AffineExpr Turn) -> Value {
    SmallVector<Value> Offsets(Slots.size(), B.emit(0));
    Offsets.front() = B.emit(Turn % NumSlots);
    return tpu::MemRefSqueezeOp::create(
        B, Own[Half].getType(), emitSubview(B, Inboxes[Half], Offsets, Slots));
  };
  auto EmitStep = [&](AffineExpr Pair, AffineExpr Step, bool IsFirst) {
    AffineExpr Turn = Pair * (Count - 1) + Step;
    for (auto [Half, Way] : llvm::enumerate(Ways)) {
      auto GetInput = [&](int64_t Behind) {
        return getPiece(Now.Source,
                        getRank(Self + Count - (Step + Behind) * Way),
                        Pair * 2 + int64_t(Half));
      };
      send(IsFirst ? GetInput(1) : GetSlot(Half, Turn - 1), GetSlot(Half, Turn),
           getMember(Self + Count + Way), Arrived[Half]);
      tpu::EnqueueDMAOp::create(B, GetInput(2), Own[Half], Now.Received,
                                /*padded=*/true);
    }
    wait(Now.Received, Units * 2);
    for (size_t Half : {0, 1}) {
      wait(Arrived[Half], Units);
      Value Slot = GetSlot(Half, Turn), Passed = emitLoad(B, Slot, Piece);
      emitStore(B, combine(Passed, emitLoad(B, Own[Half], Piece)), Slot);
    }
    wait(Now.Sent, Units * 2);
  };
  begin({Inboxes[0], Inboxes[1], Arrived[0], Arrived[1]}, [&] {
    meetNeighbours();
    B.emitLoop(B.getExpr(llvm::product_of(Slab) / llvm::product_of(Piece) / 2),
               [&](AffineExpr Pair) {
                 EmitStep(Pair, B.getExpr(0), /*IsFirst=*/true);
                 if (Count > 2)
                   B.emitLoop(B.getExpr(Count - 2), [&](AffineExpr Step) {
                     EmitStep(Pair, Step + 1, /*IsFirst=*/false);
                   });
                 for (int64_t Half : {0, 1})
                   tpu::EnqueueDMAOp::create(
                       B, GetSlot(Half, (Pair + 1) * (Count - 1) - 1),
                       getPiece(Now.Target, Self, Pair * 2 + Half),
                       Now.Received, /*padded=*/true);
                 wait(Now.Received, Units * 2);
               });
  });
}

void emitProtocol(KernelBuilder &B, ExchangeOp Op, const Pattern &Shared,
                  ValueRange Lists, Flight &Started) {
  OwningOpRef<Operation *> Mark =
      arith::ConstantIntOp::create(B, 0, 32).getOperation();
  Protocol Steps(*Mark, Op, Shared, Started);
  switch (Op.getKind()) {
  case ExchangeKind::Gather:
  case ExchangeKind::Transpose:
    return Steps.emitDirect();
  case ExchangeKind::Permute:
    return Steps.emitPermute();
  case ExchangeKind::Ragged:
    return Steps.emitRagged(Lists);
  case ExchangeKind::RingGather:
    return Steps.emitRingGather();
  case ExchangeKind::RingReduce:
    return Steps.emitRingReduce();
  }
}

} // namespace tile::stablehlo
