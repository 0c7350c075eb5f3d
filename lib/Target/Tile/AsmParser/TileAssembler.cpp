//===- TileAssembler.cpp - Assembly of a whole program --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AsmParser/TileAsmParser.h"
#include "MCTargetDesc/TileMCEnvironment.h"
#include "tile/Support/Limits.h"
#include "tile/Support/LocatedError.h"
#include "tile/Support/Nesting.h"
#include "tile/Target/Assembler.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace tile;

namespace {
/// Collects the first few diagnostics.
struct DiagnosticLog {
  static constexpr unsigned MaxCount = 20;

  void add(const SMDiagnostic &Diagnostic) {
    if (++Count > MaxCount)
      return;
    raw_string_ostream OS(Text);
    if (Diagnostic.getLineNo() > 0)
      Diagnostic.print(nullptr, OS, /*ShowColors=*/false);
    else
      OS << toString(makeLocatedError(File, Diagnostic.getMessage())) << '\n';
  }

  StringRef File;
  std::string Text;
  unsigned Count = 0;
};
} // namespace

/// An operation that .rept made gets the position of the one before the .rept.
static std::vector<TextPosition> getPositions(const SourceMgr &Sources,
                                              ArrayRef<SMLoc> Locs) {
  unsigned MainID = Sources.getMainFileID();
  StringRef Main = Sources.getMemoryBuffer(MainID)->getBuffer();
  std::vector<TextPosition> Positions;
  TextPosition Last = {1, 1};
  for (SMLoc Loc : Locs) {
    if (Main.begin() <= Loc.getPointer() && Loc.getPointer() < Main.end())
      std::tie(Last.Line, Last.Column) = Sources.getLineAndColumn(Loc, MainID);
    Positions.push_back(Last);
  }
  return Positions;
}

/// LLVM parses and evaluates an expression recursively, operator by operator.
static Error checkExpressions(const MemoryBuffer &Source,
                              const MCAsmInfo &Syntax) {
  AsmLexer Lexer(Syntax);
  Lexer.setBuffer(Source.getBuffer());
  for (unsigned Length = 0; Lexer.Lex().isNot(AsmToken::Eof);) {
    bool IsEnd =
        Lexer.is(AsmToken::Comma) || Lexer.is(AsmToken::EndOfStatement);
    Length = IsEnd ? 0 : Length + 1;
    if (Length <= limits::Nesting)
      continue;
    auto [Line, Column] = getTextPosition(Source.getBuffer(),
                                          Lexer.getTok().getLoc().getPointer() -
                                              Source.getBufferStart());
    return makeLocatedError(
        formatv("{0}:{1}:{2}", Source.getBufferIdentifier(), Line, Column),
        formatv("an operand may have at most {0} tokens", limits::Nesting));
  }
  return Error::success();
}

Expected<std::vector<TextPosition>> tile::assemble(MemoryBufferRef Source,
                                                   const Machine &Default,
                                                   ProgramForm Form,
                                                   raw_pwrite_stream &OS) {
  StringRef Text = Source.getBuffer();
  StringRef File = Source.getBufferIdentifier();
  if (Text.contains('\0'))
    return makeLocatedError(File, "expected Tile assembly, not binary data");
  Text.consume_front("\xef\xbb\xbf");
  SourceMgr Sources;
  // The lexer needs a terminating null.
  Sources.AddNewSourceBuffer(MemoryBuffer::getMemBufferCopy(Text, File),
                             SMLoc());
  DiagnosticLog Log{File, {}};
  Sources.setDiagHandler(
      [](const SMDiagnostic &Diagnostic, void *Context) {
        static_cast<DiagnosticLog *>(Context)->add(Diagnostic);
      },
      &Log);

  TileMCEnvironment Environment(Default, &Sources);
  MCContext &Context = Environment.getContext();
  if (Error Failure =
          checkExpressions(*Sources.getMemoryBuffer(Sources.getMainFileID()),
                           *Context.getAsmInfo()))
    return Failure;
  Context.setDiagnosticHandler(
      [&](const SMDiagnostic &Diagnostic, auto &&...) { Log.add(Diagnostic); });
  std::unique_ptr<MCStreamer> Streamer = Environment.createStreamer(Form, OS);
  std::unique_ptr<MCAsmParser> Parser(
      createMCAsmParser(Sources, Context, *Streamer, *Context.getAsmInfo()));
  TileAsmParser TargetParser(Default, *Parser, Environment.getOptions());
  Parser->setTargetParser(TargetParser);
  if (Parser->Run(/*NoInitialTextSection=*/false) || Log.Count != 0)
    return createStringError(StringRef(Log.Text).rtrim('\n'));
  return getPositions(Sources, TargetParser.getOperationLocs());
}
