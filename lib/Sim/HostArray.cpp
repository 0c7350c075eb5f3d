//===- HostArray.cpp - Row-major arrays and .npy files --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/HostArray.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>

using namespace llvm;
using namespace tile;

static constexpr StringLiteral NpyMagic = "\x93NUMPY";

std::optional<uint64_t> HostType::getSizeInBytes() const {
  std::optional<int64_t> Size = ElementBytes;
  for (int64_t Dimension : Shape)
    if (!(Size = checkedMul(*Size, Dimension)))
      return std::nullopt;
  return *Size;
}

std::string HostType::str() const {
  std::string Text;
  for (int64_t Dimension : Shape)
    Text += itostr(Dimension) + "x";
  std::string Bits = utostr(ElementBytes * 8);
  switch (Kind) {
  case Bool:
    return Text + "i1";
  case Signed:
    return Text + "i" + Bits;
  case Unsigned:
    return Text + "ui" + Bits;
  case Float:
    return Text + "f" + Bits;
  case Complex:
    return Text + "c" + Bits;
  case Opaque:
    return Text + "void" + Bits;
  }
  llvm_unreachable("unknown element kind");
}

namespace {

/// Reads the Python dictionary that describes the array.
class HeaderParser {
public:
  explicit HeaderParser(StringRef Text) : Text(Text) {}

  Error parse();

  HostType Type;
  bool IsBigEndian = false;
  bool IsColumnMajor = false;

private:
  bool consume(StringRef Token) {
    Text = Text.ltrim();
    return Text.consume_front(Token);
  }
  static Error malformed() {
    return createStringError("malformed .npy header");
  }
  StringRef parseString();
  Error parseElementType();
  Error parseOrder();
  Error parseShape();

  StringRef Text;
};

} // namespace

StringRef HeaderParser::parseString() {
  StringRef String;
  for (StringRef Quote : {"'", "\""})
    if (String.empty() && consume(Quote))
      std::tie(String, Text) = Text.split(Quote);
  return String;
}

Error HeaderParser::parseElementType() {
  StringRef Descriptor = parseString();
  if (Descriptor.empty())
    return createStringError("structured arrays are not supported");
  IsBigEndian = Descriptor.starts_with(">");
  StringRef Code = Descriptor.ltrim("<>|=");
  if (Code.empty() || !StringRef("biufcV").contains(Code.front()) ||
      Code.drop_front().getAsInteger(10, Type.ElementBytes) ||
      !(Code.front() == HostType::Complex
            ? is_contained({8u, 16u}, Type.ElementBytes)
            : is_contained({1u, 2u, 4u, 8u}, Type.ElementBytes)))
    return createStringError("unsupported element type '" + Descriptor + "'");
  Type.Kind = static_cast<HostType::ElementKind>(Code.front());
  // NumPy has no 8-bit float, but writes "<f1" for float8_e5m2.
  if (Code == "f1")
    Type.Kind = HostType::Opaque;
  return Error::success();
}

Error HeaderParser::parseOrder() {
  IsColumnMajor = consume("True");
  return IsColumnMajor || consume("False") ? Error::success() : malformed();
}

Error HeaderParser::parseShape() {
  if (!consume("("))
    return malformed();
  while (!consume(")")) {
    int64_t Dimension;
    if (Text.consumeInteger(10, Dimension) || Dimension < 0)
      return malformed();
    if (Type.Shape.size() == limits::ArrayRank)
      return createStringError("the array has more than " +
                               Twine(limits::ArrayRank) + " dimensions");
    Type.Shape.push_back(Dimension);
    // Python 2 marked long integers.
    consume("L");
    consume(",");
  }
  return Error::success();
}

Error HeaderParser::parse() {
  using Field = std::pair<StringRef, Error (HeaderParser::*)()>;
  SmallVector<Field> Missing = {{"descr", &HeaderParser::parseElementType},
                                {"fortran_order", &HeaderParser::parseOrder},
                                {"shape", &HeaderParser::parseShape}};
  if (!consume("{"))
    return malformed();
  while (!consume("}")) {
    StringRef Key = parseString();
    auto *Found = find_if(Missing, [&](Field F) { return F.first == Key; });
    if (Found == Missing.end() || !consume(":"))
      return malformed();
    if (Error Failure = (this->*Found->second)())
      return Failure;
    Missing.erase(Found);
    consume(",");
  }
  return Missing.empty() ? Error::success() : malformed();
}

/// Copies the elements of \p Source to \p Target in row-major order and
/// little-endian byte order.
static void normalize(const HeaderParser &Header, const char *Source,
                      MutableArrayRef<char> Target) {
  ArrayRef<int64_t> Shape = Header.Type.Shape;
  int64_t Bytes = Header.Type.ElementBytes;
  int64_t PartBytes = Header.Type.Kind == HostType::Complex ? Bytes / 2 : Bytes;
  SmallVector<int64_t> Strides(Shape.size()), Index(Shape.size());
  int64_t Stride = Bytes;
  for (size_t I = 0; I != Shape.size(); ++I) {
    size_t Axis = Header.IsColumnMajor ? I : Shape.size() - 1 - I;
    Strides[Axis] = Stride;
    Stride *= Shape[Axis];
  }
  for (char *To = Target.begin(); To != Target.end(); To += Bytes) {
    std::copy_n(Source, Bytes, To);
    for (char *Part = To; Header.IsBigEndian && Part != To + Bytes;
         Part += PartBytes)
      std::reverse(Part, Part + PartBytes);
    for (size_t Axis = Shape.size(); Axis-- != 0;) {
      Source += Strides[Axis];
      if (++Index[Axis] != Shape[Axis])
        break;
      Source -= Strides[Axis] * Shape[Axis];
      Index[Axis] = 0;
    }
  }
}

Expected<HostArray> tile::parseNpy(std::unique_ptr<MemoryBuffer> File) {
  StringRef Contents = File->getBuffer();
  if (!Contents.consume_front(NpyMagic))
    return createStringError("not a .npy file");
  DataExtractor Reader(Contents, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  DataExtractor::Cursor Cursor(0);
  unsigned Version = Reader.getU16(Cursor);
  uint64_t HeaderSize = Reader.getUnsigned(Cursor, Version == 1 ? 2 : 4);
  HeaderParser Header(Reader.getBytes(Cursor, HeaderSize));
  if (errorToBool(Cursor.takeError()))
    return createStringError("the .npy header is cut short");
  if (Version < 1 || Version > 3)
    return createStringError("unsupported .npy format version");
  if (Error Failure = Header.parse())
    return Failure;

  StringRef Data = Contents.drop_front(Cursor.tell());
  std::optional<uint64_t> Size = Header.Type.getSizeInBytes();
  if (!Size)
    return createStringError("the array " + Header.Type.str() +
                             " is too large");
  if (*Size != Data.size())
    return createStringError(
        formatv("the array {0} takes {1} bytes, but the file holds {2}",
                Header.Type.str(), *Size, Data.size()));

  std::string Name = File->getBufferIdentifier().str();
  if ((Header.IsBigEndian || Header.IsColumnMajor) && *Size != 0) {
    auto Copy = WritableMemoryBuffer::getNewUninitMemBuffer(*Size);
    if (!Copy)
      return createStringError("out of memory");
    normalize(Header, Data.data(), Copy->getBuffer());
    File = std::move(Copy);
    Data = File->getBuffer();
  }
  return HostArray{Name, Header.Type, arrayRefFromStringRef(Data),
                   std::move(File)};
}

std::string tile::getNpyHeader(const HostType &Type) {
  std::string Dictionary =
      formatv("{{'descr': '<{0}{1}', 'fortran_order': False, 'shape': (",
              static_cast<char>(Type.Kind), Type.ElementBytes);
  for (int64_t Dimension : Type.Shape)
    Dictionary += itostr(Dimension) + ", ";
  Dictionary += ")}";
  // Padding aligns the elements, for readers that map the file.
  size_t PrefixSize = NpyMagic.size() + 4;
  size_t Size = alignTo(PrefixSize + Dictionary.size() + 1, 64) - PrefixSize;
  Dictionary.resize(Size - 1, ' ');
  std::string VersionAndSize = {1, 0, static_cast<char>(Size),
                                static_cast<char>(Size >> 8)};
  return NpyMagic.str() + VersionAndSize + Dictionary + "\n";
}
