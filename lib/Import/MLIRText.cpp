//===- MLIRText.cpp - Reads MLIR as JAX prints it -------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Expansion.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "tile/Import/Readers.h"
#include "tile/Support/Nesting.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;

/// The number of elements, if \p Text starts like `"> : tensor<4x8xi1>`.
static std::optional<uint64_t> countBooleans(StringRef Text) {
  for (StringRef Token : {"\"", ">", ":", "tensor<"}) {
    Text = Text.ltrim();
    if (!Text.consume_front(Token))
      return std::nullopt;
  }
  uint64_t Count = 1, Size;
  while (!Text.consumeInteger(10, Size) && Text.consume_front("x"))
    Count = llvm::SaturatingMultiply(Count, Size);
  return Text.starts_with("i1>") ? std::optional(Count) : std::nullopt;
}

static void packBooleans(std::string &Text) {
  constexpr StringLiteral Opening = "dense<\"0x";
  for (size_t At = 0; (At = Text.find(Opening, At)) != std::string::npos;) {
    At += Opening.size();
    StringRef Digits = StringRef(Text).substr(At).take_while(llvm::isHexDigit);
    std::optional<uint64_t> Count =
        countBooleans(StringRef(Text).substr(At + Digits.size()));
    if (!Count || *Count < 2 || *Count != Digits.size() / 2)
      continue;
    SmallVector<uint8_t> Bits(llvm::divideCeil(*Count, 8));
    for (auto [Index, Byte] : llvm::enumerate(llvm::fromHex(Digits)))
      Bits[Index / 8] |= (Byte != 0) << Index % 8;
    std::string Packed = llvm::toHex(Bits) + '"';
    Packed.resize(Digits.size() + 1, ' ');
    Text.replace(At, Packed.size(), Packed);
  }
}

std::unique_ptr<llvm::MemoryBuffer>
tile::normalizeMLIR(std::unique_ptr<llvm::MemoryBuffer> Input) {
  if (isBytecode(*Input))
    return Input;
  StringRef Original = Input->getBuffer();
  Original.consume_front("\xEF\xBB\xBF");
  std::string Text = Original.str();
  packBooleans(Text);
  return llvm::MemoryBuffer::getMemBufferCopy(Text,
                                              Input->getBufferIdentifier());
}

OwningOpRef<ModuleOp> tile::readMLIR(llvm::SourceMgr &Sources,
                                     MLIRContext *Context) {
  llvm::MemoryBufferRef Text =
      *Sources.getMemoryBuffer(Sources.getMainFileID());
  if (auto Excess = findExcessNesting(Text.getBuffer())) {
    emitError(FileLineColLoc::get(Context, Text.getBufferIdentifier(),
                                  Excess->Line, Excess->Column),
              describeExcessNesting());
    return nullptr;
  }
  llvm::SourceMgr Normalized;
  Normalized.AddNewSourceBuffer(
      normalizeMLIR(llvm::MemoryBuffer::getMemBuffer(Text)), SMLoc());
  // A verifier's error would follow its location.
  auto Module = parseSourceFile<ModuleOp>(
      Normalized, ParserConfig(Context, /*verifyAfterParse=*/false));
  if (!Module ||
      failed(checkExpansion(
          *Module,
          FileLineColLoc::get(Context, Text.getBufferIdentifier(), 1, 1))) ||
      failed(verify(*Module)))
    return nullptr;
  return Module;
}
