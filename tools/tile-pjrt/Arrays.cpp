//===- Arrays.cpp - Arrays on the device ----------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plugin.h"
#include <algorithm>
#include <cstring>
#include <numeric>

using namespace tile::pjrt;

/// The bytes of each of PJRT's element types. The others take one.
constexpr int8_t ElementBytes[] = {0, 1, 1, 2, 4, 8, 1, 2,
                                   4, 8, 2, 4, 8, 2, 8, 16};

int64_t ArrayType::getElementBytes() const {
  return Element < std::ssize(ElementBytes) ? ElementBytes[Element] : 1;
}

int64_t ArrayType::getBytes() const {
  return std::reduce(Shape.begin(), Shape.end(), getElementBytes(),
                     std::multiplies());
}

Storage::~Storage() {
  std::free(Bytes);
  Owner->UsedBytes -= HbmBytes;
}

Error *Array::create(const ArrayType &Type, std::unique_ptr<Array> &Made) {
  int64_t HbmBytes = Type.Place->KindNumber == 0 ? Type.getBytes() : 0;
  if (Error *Failure = Type.Place->Owner->reserve(HbmBytes))
    return Failure;
  auto Held = std::make_shared<Storage>(nullptr, Type.Place->Owner, HbmBytes);
  Held->Bytes = std::malloc(std::max<size_t>(Type.getBytes(), 1));
  if (!Held->Bytes)
    return fail(Status::ResourceExhausted, "the host cannot hold this array");
  Made.reset(new Array{Type, std::move(Held)});
  return nullptr;
}

Error *tile::pjrt::refuseDeleted() {
  return fail(Status::InvalidArgument, "the array has been deleted or donated");
}

/// The strides in bytes of an order that starts with its fastest dimension.
static std::vector<int64_t> getStrides(const ArrayType &Type,
                                       List<const int64_t> Order = {}) {
  std::vector<int64_t> Strides(Type.Shape.size());
  int64_t Stride = Type.getElementBytes();
  for (size_t Step = 0; Step != Strides.size(); ++Step) {
    size_t Dim = Order.Count ? Order.Items[Step] : Strides.size() - 1 - Step;
    Strides[Dim] = Stride;
    Stride *= Type.Shape[Dim];
  }
  return Strides;
}

static void copyStrided(const ArrayType &Type, size_t Dim, const char *From,
                        const int64_t *FromStrides, char *To,
                        const int64_t *ToStrides) {
  int64_t Run = Type.getElementBytes();
  size_t Dense = Type.Shape.size();
  for (; Dense > Dim && FromStrides[Dense - 1] == Run &&
         ToStrides[Dense - 1] == Run;)
    Run *= Type.Shape[--Dense];
  if (Dense == Dim) {
    std::copy_n(From, Run, To);
    return;
  }
  for (int64_t Index = 0; Index != Type.Shape[Dim]; ++Index)
    copyStrided(Type, Dim + 1, From + Index * FromStrides[Dim], FromStrides,
                To + Index * ToStrides[Dim], ToStrides);
}

static Error *copyFromHost(Header *Start) {
  struct Upload : Header {
    Client *Slice;
    const char *Bytes;
    int32_t Element;
    List<const int64_t> Shape, Strides;
    int32_t Lifetime;
    Device *Chip;
    Memory *Place;
    void *Order;
    Event *Done;
    Array *Made;
  } *Call = static_cast<Upload *>(Start);
  ArrayType Type{Call->Element,
                 {Call->Shape.begin(), Call->Shape.end()},
                 Call->Place ? Call->Place : Call->Chip->Memories};
  std::unique_ptr<Array> Made;
  if (Error *Failure = Array::create(Type, Made))
    return Failure;
  std::vector<int64_t> Dense = getStrides(Type);
  copyStrided(Type, 0, Call->Bytes,
              Call->Strides.Count ? Call->Strides.Items : Dense.data(),
              static_cast<char *>(Made->Contents.load()->Bytes), Dense.data());
  Call->Done = new Event;
  Call->Made = Made.release();
  return nullptr;
}

static Error *copyToHost(Header *Start) {
  struct HostLayout : Header {
    Header Tiled;
    List<const int64_t> Order;
  };
  struct Download : Header {
    Array *Source;
    HostLayout *Wanted;
    char *Bytes;
    size_t Count;
    Event *Done;
  } *Call = static_cast<Download *>(Start);
  const ArrayType &Type = Call->Source->Type;
  std::shared_ptr<Storage> Held = Call->Source->Contents;
  if (!Held)
    return refuseDeleted();
  if (!Call->Bytes) {
    Call->Count = Type.getBytes();
    Call->Done = nullptr;
    return nullptr;
  }
  if (int64_t(Call->Count) < Type.getBytes())
    return fail(Status::InvalidArgument, "the host's buffer is too small");
  copyStrided(Type, 0, static_cast<char *>(Held->Bytes),
              getStrides(Type).data(), Call->Bytes,
              getStrides(Type, Call->Wanted ? Call->Wanted->Order
                                            : List<const int64_t>())
                  .data());
  Call->Done = new Event;
  return nullptr;
}

static Error *copyTo(Memory *Place, Array &Source, Array *&Copy) {
  std::shared_ptr<Storage> Held = Source.Contents;
  if (!Held)
    return refuseDeleted();
  std::unique_ptr<Array> Made;
  if (Error *Failure =
          Array::create({Source.Type.Element, Source.Type.Shape, Place}, Made))
    return Failure;
  std::memcpy(Made->Contents.load()->Bytes, Held->Bytes,
              Source.Type.getBytes());
  Copy = Made.release();
  return nullptr;
}

static void addLayouts(Layouts &Orders) {
  auto Erase = [](auto Function) {
    return reinterpret_cast<void *>(+Function);
  };
  Orders.Destroy = Erase([](Arguments<Layout *> *Call) -> Error * {
    delete Call->Subject;
    return nullptr;
  });
  Orders.Serialize =
      Erase([](Arguments<Layout *, Serialized> *Call) -> Error * {
        std::string Order = "{";
        for (size_t Dim = Call->Subject->Rank; Dim-- != 0;)
          Order += std::to_string(Dim) + (Dim ? "," : "");
        Call->Answer.set(Order + "}");
        return nullptr;
      });
  struct Shape {
    Client *Slice;
    int32_t Element;
    List<const int64_t> Sizes;
  };
  Orders.OfShape = Erase([](Arguments<Shape, Layout *> *Call) -> Error * {
    Call->Answer = new Layout{Call->Subject.Sizes.Count};
    return nullptr;
  });
  Orders.OfArray = Erase([](Arguments<Array *, Layout *> *Call) -> Error * {
    Call->Answer = new Layout{Call->Subject->Type.Shape.size()};
    return nullptr;
  });
}

void tile::pjrt::addArrays(Interface &Table, Layouts &Orders) {
  Table.set(Slot::ClientBufferFromHostBuffer, copyFromHost);
  Table.set(Slot::BufferToHostBuffer, copyToHost);
  struct Move {
    Array *Source;
    Memory *Place;
  };
  Table.set(Slot::BufferCopyToMemory, [](Arguments<Move, Array *> *Call) {
    return copyTo(Call->Subject.Place, *Call->Subject.Source, Call->Answer);
  });
  struct Visit {
    Array *Source;
    Device *Chip;
  };
  Table.set(Slot::BufferCopyToDevice, [](Arguments<Visit, Array *> *Call) {
    return copyTo(Call->Subject.Chip->Memories, *Call->Subject.Source,
                  Call->Answer);
  });
  Table.destroy<Array>(Slot::BufferDestroy);
  Table.set(Slot::BufferDelete, [](Arguments<Array *> *Call) -> Error * {
    Call->Subject->Contents.store(nullptr);
    return nullptr;
  });

  Table.answer<Array, [](Array &X) { return X.Type.Element; }>(
      Slot::BufferElementType);
  for (Slot At : {Slot::BufferDimensions, Slot::BufferUnpaddedDimensions})
    Table.answer<Array, [](Array &X) {
      return List<const int64_t>(X.Type.Shape);
    }>(At);
  Table.answer<Array, [](Array &) { return List<const size_t>(); }>(
      Slot::BufferDynamicDimensionIndices);
  Table.answer<Array, [](Array &X) { return X.Type.getBytes(); }>(
      Slot::BufferOnDeviceSizeInBytes);
  Table.answer<Array, [](Array &X) { return X.Type.Place->Owner; }>(
      Slot::BufferDevice);
  Table.answer<Array, [](Array &X) { return X.Type.Place; }>(
      Slot::BufferMemory);
  Table.answer<Array, [](Array &X) { return !X.Contents.load(); }>(
      Slot::BufferIsDeleted);
  Table.answer<Array, [](Array &) { return false; }>(Slot::BufferIsOnCpu);
  Table.answer<Array, [](Array &) { return new Event; }>(
      Slot::BufferReadyEvent);
  Table.answer<Array, [](Array &X) {
    std::shared_ptr<Storage> Held = X.Contents;
    return Held ? Held->Bytes : nullptr;
  }>(Slot::BufferUnsafePointer);
  addLayouts(Orders);
}
