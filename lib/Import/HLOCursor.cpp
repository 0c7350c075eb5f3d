//===- HLOCursor.cpp - Scans HLO text -------------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HLOCursor.h"
#include "mlir/IR/Location.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace tile::hlo;

Location Source::locate(StringRef Text) const {
  unsigned Main = Manager.getMainFileID();
  auto [Line, Column] =
      Manager.getLineAndColumn(SMLoc::getFromPointer(Text.data()), Main);
  return FileLineColLoc::get(
      Context, Manager.getMemoryBuffer(Main)->getBufferIdentifier(), Line,
      Column);
}

void Source::fail(StringRef Text, const Twine &Message) {
  if (!std::exchange(Failed, true))
    emitError(locate(Text), Message);
}

StringRef Cursor::take(size_t Length) {
  StringRef Taken = Rest.take_front(Length);
  Rest = Rest.substr(Length);
  return Taken;
}

StringRef Cursor::peek() {
  while (!File.Failed) {
    Rest = Rest.ltrim();
    if (Rest.starts_with("//")) {
      take(Rest.find('\n'));
    } else if (Rest.starts_with("/*")) {
      size_t End = Rest.find("*/", 2);
      if (End == StringRef::npos)
        File.fail(Rest, "this comment does not end");
      take(End + 2);
    } else {
      return Rest;
    }
  }
  return Rest.take_front(0);
}

bool Cursor::consume(StringRef Token) {
  return peek().starts_with(Token) && Rest.consume_front(Token);
}

void Cursor::expect(StringRef Token) {
  if (!consume(Token))
    fail("expected '" + Token + "'");
}

static bool isNamePart(char C) {
  return llvm::isAlnum(C) || !llvm::isASCII(C) || StringRef("_.-").contains(C);
}

bool Cursor::consumeWord(StringRef Word) {
  return peek().take_while(isNamePart) == Word && consume(Word);
}

StringRef Cursor::readName() {
  consume("%");
  StringRef Name = take(peek().take_while(isNamePart).size());
  if (Name.empty())
    fail("expected a name");
  return Name;
}

int64_t Cursor::readInteger() {
  int64_t Number = 0;
  if (atEnd() || Rest.consumeInteger(10, Number))
    fail("expected an integer that fits in 64 bits");
  return Number;
}

/// The character that the escape at the start of \p Text stands for.
static char consumeEscape(StringRef &Text) {
  bool Hex = Text.consume_front("x");
  StringRef Digits = Text.take_front(Hex ? 2 : 3);
  size_t Length = Digits.size();
  unsigned Code;
  if (!Digits.consumeInteger(Hex ? 16 : 8, Code)) {
    Text = Text.drop_front(Length - Digits.size());
    return static_cast<char>(Code);
  }
  char Letter = Text.empty() ? '\\' : Text.front();
  Text = Text.substr(1);
  size_t Index = StringRef("ntr").find(Letter);
  return Index == StringRef::npos ? Letter : "\n\t\r"[Index];
}

std::string Cursor::readString() {
  StringRef Start = peek();
  expect("\"");
  std::string Text;
  while (!File.Failed && !Rest.consume_front("\"")) {
    if (Rest.empty())
      File.fail(Start, "this string does not end");
    else if (Rest.consume_front("\\"))
      Text += consumeEscape(Rest);
    else
      Text += take(1);
  }
  return Text;
}

StringRef Cursor::readValue() {
  StringRef Start = peek();
  size_t Depth = 0;
  while (!File.Failed && !Rest.empty()) {
    char C = Rest.front();
    bool Closes = StringRef(")]}").contains(C);
    bool Comments = Rest.starts_with("//") || Rest.starts_with("/*");
    if (!Depth && (Closes || Comments || C == ',' || llvm::isSpace(C)))
      break;
    Depth = Depth + StringRef("([{").contains(C) - Closes;
    if (C == '"')
      readString();
    else if (Comments)
      peek();
    else
      take(1);
  }
  if (Depth || Rest.data() == Start.data())
    File.fail(Start, Depth ? "this bracket is not closed" : "expected a value");
  return Start.take_front(Rest.data() - Start.data());
}

void Cursor::readList(StringRef Open, StringRef Close,
                      function_ref<void()> ReadItem) {
  expect(Open);
  if (consume(Close))
    return;
  do
    ReadItem();
  while (consume(","));
  expect(Close);
}

SmallVector<int64_t> Cursor::readIntegers() {
  SmallVector<int64_t> List;
  readList("{", "}", [&] { List.push_back(readInteger()); });
  return List;
}
