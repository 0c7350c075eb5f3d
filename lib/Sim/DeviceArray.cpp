//===- DeviceArray.cpp - An argument or result in tiled memory ------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "DeviceArray.h"
#include "tile/Sim/Profile.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include <cstring>

using namespace llvm;
using namespace tile;
using namespace tile::sim;

static constexpr unsigned WordBytes = sizeof(uint32_t);

std::optional<ElementType> ElementType::parse(StringRef Name) {
  if (Name == "i1" || Name == "ui1")
    return ElementType{HostType::Bool, 1, 8};
  if (Name == "c64" || Name == "c128") {
    unsigned Bits = Name == "c64" ? 64 : 128;
    return ElementType{HostType::Complex, Bits / 8, Bits};
  }
  HostType::ElementKind Kind = HostType::Float;
  if (Name.consume_front("ui"))
    Kind = HostType::Unsigned;
  else if (Name.consume_front("si") || Name.consume_front("i"))
    Kind = HostType::Signed;
  else if (Name.consume_front("bf"))
    Kind = HostType::Opaque;
  else if (!Name.consume_front("f"))
    return std::nullopt;

  unsigned Bits;
  if (Name.consumeInteger(10, Bits) ||
      !is_contained({2u, 4u, 6u, 8u, 16u, 32u, 64u}, Bits))
    return std::nullopt;
  // The names of small floats go on with their format.
  bool IsSmallFloat = Kind == HostType::Float && Bits <= 8;
  if (IsSmallFloat == Name.empty())
    return std::nullopt;
  return ElementType{IsSmallFloat || Bits < 8 ? HostType::Opaque : Kind,
                     divideCeil(Bits, 8u), bit_ceil(Bits)};
}

std::optional<uint64_t> tile::getElementBytes(const BufferInfo &Buffer) {
  SmallVector<StringRef> Parts;
  StringRef(Buffer.Type).split(Parts, 'x');
  std::optional<ElementType> Element = ElementType::parse(Parts.pop_back_val());
  if (!Element)
    return std::nullopt;
  uint64_t Bits = Element->Bits;
  for (StringRef Text : Parts) {
    uint64_t Size;
    if (Text.getAsInteger(10, Size))
      return std::nullopt;
    Bits = SaturatingMultiply(Bits, Size);
  }
  return divideCeil(Bits, 8);
}

Error DeviceArray::parseType() {
  SmallVector<StringRef> Parts, Bounds;
  StringRef(Buffer->Type).split(Parts, 'x');
  StringRef(Buffer->Bounds).split(Bounds, 'x', -1, /*KeepEmpty=*/false);
  std::optional<ElementType> Parsed = ElementType::parse(Parts.pop_back_val());
  bool IsValid = Parsed.has_value();
  for (auto [Axis, Size] : enumerate(Parts)) {
    IsDynamic.push_back(Size == "?");
    StringRef Text = Size == "?" && Axis < Bounds.size() ? Bounds[Axis] : Size;
    int64_t &Dimension = Largest.Shape.emplace_back();
    IsValid &= !Text.getAsInteger(10, Dimension) && Dimension >= 0;
  }
  if (!IsValid)
    return createStringError(formatv("buffer '{0}' has the invalid type '{1}'",
                                     Buffer->Name, Buffer->Type));
  Element = *Parsed;
  Largest.Kind = Element.Kind;
  Largest.ElementBytes = Element.HostBytes;
  return Error::success();
}

Expected<DeviceArray> DeviceArray::create(const BufferInfo &Buffer,
                                          const BufferInfo *ShapeBuffer,
                                          const Generation &Gen) {
  DeviceArray Self;
  Self.Buffer = &Buffer;
  Self.ShapeBuffer = ShapeBuffer;
  if (Error Failure = Self.parseType())
    return Failure;
  auto Fail = [&](const Twine &Problem) {
    return createStringError("buffer '" + Buffer.Name + "' of type " +
                             Buffer.Type + " " + Problem);
  };
  SmallVector<int64_t> Shape = Self.Largest.Shape;
  if (ShapeBuffer ? ShapeBuffer->Size < Shape.size() * WordBytes
                  : Self.IsDynamic.any())
    return Fail("has no buffer that holds its shape");
  if (is_contained(Shape, 0))
    return Self;

  if (Self.Element.getWords() > 1)
    Shape.insert(Shape.begin(), Self.Element.getWords());
  if (TiledLayout::isRepresentable(Shape))
    Self.Layout =
        TiledLayout::forArgument(Shape, std::min(Self.Element.Bits, 32u),
                                 {Gen.MinTileWordRows, Gen.TallArgumentTiles});
  if (!Self.Layout || uint64_t(Self.Layout->getSizeInBytes()) > Buffer.Size)
    return Fail("is too small for its tiles");
  if (Buffer.Address % WordBytes != 0)
    return Fail("is misaligned");
  return Self;
}

bool DeviceArray::accepts(const HostType &Type) const {
  if (!Element.matches(Type) || Type.Shape.size() != Largest.Shape.size())
    return false;
  for (auto [Axis, Size, Bound] : enumerate(Type.Shape, Largest.Shape))
    if (IsDynamic[Axis] ? Size > Bound : Size != Bound)
      return false;
  return true;
}

std::string DeviceArray::describeType() const {
  if (IsDynamic.none())
    return Buffer->Type;
  std::string Text = Buffer->Type;
  ListSeparator And(" and");
  for (unsigned Axis : IsDynamic.set_bits())
    Text += formatv("{0} with dimension {1} at most {2}", StringRef(And), Axis,
                    Largest.Shape[Axis]);
  return Text;
}

MutableArrayRef<uint8_t> DeviceArray::getTiles(MemorySet Memories) const {
  size_t Size = Layout->getSizeInBytes();
  return {Memories[Buffer->Space].getBytes(Buffer->Address, Size), Size};
}

uint8_t *DeviceArray::getShapeBytes(MemorySet Memories) const {
  return Memories[ShapeBuffer->Space].getBytes(ShapeBuffer->Address,
                                               ShapeBuffer->Size);
}

/// Copies the elements that two row-major arrays of the same rank both have.
static void copyOverlap(const uint8_t *From, ArrayRef<int64_t> FromShape,
                        uint8_t *To, ArrayRef<int64_t> ToShape,
                        int64_t ElementBytes) {
  int64_t Count = std::min(FromShape[0], ToShape[0]);
  FromShape = FromShape.drop_front();
  ToShape = ToShape.drop_front();
  int64_t FromStride = product_of(FromShape, ElementBytes);
  int64_t ToStride = product_of(ToShape, ElementBytes);
  if (FromShape == ToShape) {
    std::copy_n(From, Count * FromStride, To);
    return;
  }
  for (int64_t I = 0; I != Count; ++I)
    copyOverlap(From + I * FromStride, FromShape, To + I * ToStride, ToShape,
                ElementBytes);
}

/// Transposes a matrix of words, which parts or joins the words of elements.
static std::vector<uint8_t> transposeWords(ArrayRef<uint8_t> From, size_t Rows,
                                           size_t Columns) {
  std::vector<uint8_t> To(From.size());
  for (size_t Row = 0; Row != Rows; ++Row)
    for (size_t Column = 0; Column != Columns; ++Column)
      std::memcpy(&To[(Column * Rows + Row) * WordBytes],
                  &From[(Row * Columns + Column) * WordBytes], WordBytes);
  return To;
}

void DeviceArray::write(const HostArray &Array, MemorySet Memories) const {
  if (ShapeBuffer)
    for (auto [Axis, Size] : enumerate(Array.Type.Shape))
      support::endian::write32le(getShapeBytes(Memories) + Axis * WordBytes,
                                 Size);
  if (!Layout)
    return;
  ArrayRef<uint8_t> Data = Array.Data;
  std::vector<uint8_t> Staged;
  if (Array.Type.Shape != Largest.Shape) {
    // As with poison, the padding is NaN in every float type that has one.
    Staged.assign(*Largest.getSizeInBytes(), 0xff);
    copyOverlap(Data.data(), Array.Type.Shape, Staged.data(), Largest.Shape,
                Element.HostBytes);
    Data = Staged;
  }
  if (Element.getWords() > 1)
    Data = Staged = transposeWords(Data, Data.size() / Element.HostBytes,
                                   Element.getWords());
  Layout->tile(Data, getTiles(Memories));
}

Expected<HostType> DeviceArray::readType(MemorySet Memories) const {
  HostType Type = Largest;
  for (unsigned Axis : IsDynamic.set_bits())
    Type.Shape[Axis] =
        support::endian::read32le(getShapeBytes(Memories) + Axis * WordBytes);
  if (!accepts(Type))
    return createStringError("the program gave a result of type " +
                             describeType() + " the shape of " + Type.str());
  return Type;
}

void DeviceArray::read(const HostType &Type, MemorySet Memories,
                       MutableArrayRef<uint8_t> Data) const {
  if (!Layout)
    return;
  bool IsCropped = Type.Shape != Largest.Shape;
  if (!IsCropped && Element.getWords() == 1) {
    Layout->untile(getTiles(Memories), Data);
    return;
  }
  std::vector<uint8_t> Staged(*Largest.getSizeInBytes());
  Layout->untile(getTiles(Memories), Staged);
  if (Element.getWords() > 1)
    Staged = transposeWords(Staged, Element.getWords(),
                            Staged.size() / Element.HostBytes);
  if (IsCropped)
    copyOverlap(Staged.data(), Largest.Shape, Data.data(), Type.Shape,
                Element.HostBytes);
  else
    copy(Staged, Data.begin());
}
