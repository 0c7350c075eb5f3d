//===- HostArrayTest.cpp - Tests of .npy files ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Sim/HostArray.h"
#include "llvm/ADT/StringExtras.h"
#include "gtest/gtest.h"

using namespace llvm;
using namespace tile;

static std::string makeFile(StringRef Dictionary, StringRef Data,
                            char Version = 1) {
  std::string File = std::string("\x93NUMPY") + Version + '\0' +
                     static_cast<char>(Dictionary.size());
  File.append(Version == 1 ? 1 : 3, '\0');
  return File + Dictionary.str() + Data.str();
}

/// The type and the data of the array, or else the error.
static std::string parse(StringRef File) {
  Expected<HostArray> Array = parseNpy(MemoryBuffer::getMemBufferCopy(File));
  if (!Array)
    return toString(Array.takeError());
  return Array->Type.str() + " " + toStringRef(Array->Data).str();
}

static std::string parse(StringRef Descriptor, StringRef Order, StringRef Shape,
                         StringRef Data) {
  return parse(makeFile(("{'descr': " + Descriptor + ", 'fortran_order': " +
                         Order + ", 'shape': " + Shape + ", }\n")
                            .str(),
                        Data));
}

TEST(HostArrayTest, ReadsEachKindOfElement) {
  EXPECT_EQ(parse("'<f4'", "False", "()", "abcd"), "f32 abcd");
  EXPECT_EQ(parse("'|b1'", "False", "(2,)", "ab"), "2xi1 ab");
  EXPECT_EQ(parse("'<u2'", "False", "(1, 2)", "abcd"), "1x2xui16 abcd");
  EXPECT_EQ(parse("'|V2'", "False", "(0, 7)", ""), "0x7xvoid16 ");
  EXPECT_EQ(parse("'<f1'", "False", "(1,)", "a"), "1xvoid8 a");
}

TEST(HostArrayTest, NormalizesOrders) {
  EXPECT_EQ(parse("'>i2'", "False", "(2,)", "abcd"), "2xi16 badc");
  EXPECT_EQ(parse("'|i1'", "True", "(2, 3)", "adbecf"), "2x3xi8 abcdef");
  EXPECT_EQ(parse("'>i2'", "True", "(2, 2)", "AaCcBbDd"), "2x2xi16 aAbBcCdD");
}

TEST(HostArrayTest, ReadsOtherWritersAndVersions) {
  StringRef Dictionary =
      R"({ "shape":( 1L,2L ),"fortran_order":False,"descr":"i1"})";
  for (char Version : {1, 2, 3})
    EXPECT_EQ(parse(makeFile(Dictionary, "ab", Version)), "1x2xi8 ab");
  EXPECT_EQ(parse(makeFile(Dictionary, "ab", 4)),
            "unsupported .npy format version");
}

TEST(HostArrayTest, NamesWhatIsWrong) {
  EXPECT_EQ(parse("PK\3\4"), "not a .npy file");
  EXPECT_EQ(parse(makeFile("{}", "")), "malformed .npy header");
  EXPECT_EQ(parse("'<f4'", "False", "(-1,)", ""), "malformed .npy header");
  EXPECT_EQ(parse("'|O'", "False", "()", ""), "unsupported element type '|O'");
  EXPECT_EQ(parse("[('a', '<f4')]", "False", "()", ""),
            "structured arrays are not supported");
  EXPECT_EQ(parse("'<f4'", "False", "(2,)", "abcd"),
            "the array 2xf32 takes 8 bytes, but the file holds 4");
  EXPECT_EQ(parse("'<f4'", "False", "(4611686018427387904, 4)", ""),
            "the array 4611686018427387904x4xf32 is too large");
}

TEST(HostArrayTest, RefusesEveryTruncationOfWhatItWrites) {
  std::string Header = getNpyHeader({HostType::Signed, 2, {1, 2}});
  EXPECT_EQ(Header.size() % 64, 0U);
  std::string File = Header + "abcd";
  EXPECT_EQ(parse(File), "1x2xi16 abcd");
  for (size_t Size = 0; Size != File.size(); ++Size)
    EXPECT_TRUE(errorToBool(
        parseNpy(MemoryBuffer::getMemBufferCopy(File.substr(0, Size)))
            .takeError()));
}
