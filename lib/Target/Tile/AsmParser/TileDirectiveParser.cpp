//===- TileDirectiveParser.cpp - Directives of Tile assembly --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "AsmParser/TileDirectiveParser.h"
#include "tile/Support/Limits.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCExpr.h"
#include "llvm/MC/MCSymbol.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace tile;

TileTargetStreamer &TileDirectiveParser::getStreamer() {
  TileTargetStreamer &Streamer = TileTargetStreamer::get(Parser.getStreamer());
  if (!Streamer.getMachine())
    Streamer.emitMachine(Default);
  return Streamer;
}

bool TileDirectiveParser::beginCode(SMLoc Loc) {
  if (InContents)
    return Parser.Error(Loc, "expected .function or .entry after .contents");
  return getStreamer().getInfo().Functions.empty() &&
         defineFunction(Loc, "main", std::vector<std::string>());
}

ParseStatus TileDirectiveParser::parse(const AsmToken &Directive) {
  StringRef Name = Directive.getString();
  SMLoc Loc = Directive.getLoc();
  if (Name == ".format")
    return parseFormat(Loc);
  if (Name == ".cpu")
    return parseCPU(Loc);
  if (Name == ".slice")
    return parseSlice(Loc);
  if (Name == ".buffer")
    return parseBuffer(Loc);
  if (Name == ".contents")
    return parseContents();
  if (Name == ".function" || Name == ".entry")
    return parseFunction(Loc, Name == ".entry");
  if (Name == ".location")
    return parseLocation(Loc);
  if (Name == ".rept")
    return checkRepeat(Loc) ? ParseStatus::Failure : ParseStatus::NoMatch;
  if (Name == ".set")
    return parseSet(Loc);
  if (Name == ".endr")
    return ParseStatus::NoMatch;

  if (!is_contained({".byte", ".short", ".long", ".quad", ".float", ".ascii",
                     ".asciz", ".base64", ".zero"},
                    Name))
    return Parser.Error(Loc, "unknown directive '" + Name + "'");
  if (!InContents)
    return Parser.Error(Loc, "data must follow .contents");
  return Name == ".zero" ? parseZero(Loc) : ParseStatus(ParseStatus::NoMatch);
}

bool TileDirectiveParser::parseZero(SMLoc Loc) {
  uint64_t Count, Value = 0;
  if (parseValue(Count) ||
      (Parser.parseOptionalToken(AsmToken::Comma) && parseValue(Value)) ||
      Parser.parseEOL())
    return true;
  Zeros = SaturatingAdd(Zeros, Count);
  if (Zeros > limits::ZeroBytes)
    return Parser.Error(Loc, "a program may have at most " +
                                 Twine(limits::ZeroBytes) + " bytes of .zero");
  Parser.getStreamer().emitFill(Count, Value);
  return false;
}

/// Only a number will do: symbols that stand for expressions could nest, and
/// grow, without bound.
bool TileDirectiveParser::parseSet(SMLoc Loc) {
  std::string Name;
  int64_t Value;
  if (parseWord(Name) || Parser.parseComma() ||
      Parser.parseAbsoluteExpression(Value) || Parser.parseEOL())
    return true;
  if (Name.empty())
    return Parser.Error(Loc, "expected a name");
  MCContext &Context = Parser.getContext();
  MCSymbol *Symbol = Context.getOrCreateSymbol(Name);
  if (!Symbol->isVariable() && Symbol->isDefined())
    return Parser.Error(Loc, "'" + Name + "' is already defined");
  Parser.getStreamer().emitAssignment(Symbol,
                                      MCConstantExpr::create(Value, Context));
  return false;
}

/// The length of the text from \p Start to the .endr that closes a .rept.
static size_t measureBody(MCAsmParser &Parser, SMLoc Start) {
  const SourceMgr &Sources = Parser.getSourceManager();
  AsmLexer Lexer(*Parser.getContext().getAsmInfo());
  Lexer.setBuffer(
      Sources.getMemoryBuffer(Sources.FindBufferContainingLoc(Start))
          ->getBuffer(),
      Start.getPointer());
  bool StartsStatement = false;
  for (int Depth = 1; Depth != 0 && Lexer.Lex().isNot(AsmToken::Eof);) {
    StringRef Word = Lexer.getTok().getString();
    if (StartsStatement)
      Depth += is_contained({".rep", ".rept", ".irp", ".irpc"}, Word) -
               (Word == ".endr");
    if (Lexer.isNot(AsmToken::Comment))
      StartsStatement = Lexer.is(AsmToken::EndOfStatement);
  }
  return Lexer.getTok().getLoc().getPointer() - Start.getPointer();
}

bool TileDirectiveParser::checkRepeat(SMLoc Loc) {
  const AsmToken &Count = Parser.getTok();
  if (Count.isNot(AsmToken::Integer) ||
      Parser.getLexer().peekTok().isNot(AsmToken::EndOfStatement))
    return Parser.TokError("expected a plain number");
  RepeatedBytes = SaturatingMultiplyAdd<uint64_t>(
      std::max<uint64_t>(Count.getIntVal(), 1),
      measureBody(Parser, Count.getLoc()), RepeatedBytes);
  return Parser.check(RepeatedBytes > limits::RepeatedBytes, Loc,
                      "the repetitions of a program may come to at most " +
                          Twine(limits::RepeatedBytes) + " bytes of text");
}

bool TileDirectiveParser::parseValue(std::string &Value) {
  return Parser.parseEscapedString(Value);
}

bool TileDirectiveParser::parseValue(uint64_t &Value) {
  SMLoc Loc = Parser.getTok().getLoc();
  int64_t Signed;
  if (Parser.parseAbsoluteExpression(Signed))
    return true;
  Value = Signed;
  return Parser.check(Signed < 0, Loc, "the number must not be negative");
}

bool TileDirectiveParser::parseValue(std::optional<uint64_t> &Value) {
  return parseValue(Value.emplace());
}

bool TileDirectiveParser::parseWord(std::string &Word) {
  if (Parser.getTok().is(AsmToken::String))
    return parseValue(Word);
  Word = Parser.getTok().getString();
  return Parser.parseToken(AsmToken::Identifier, "expected a name");
}

/// Parses the rest of the line, which is ", KEY=VALUE" any number of times.
template <typename T> bool TileDirectiveParser::parseFields(T &Record) {
  while (Parser.parseOptionalToken(AsmToken::Comma)) {
    SMLoc Loc = Parser.getTok().getLoc();
    std::string Key;
    if (parseWord(Key) || Parser.parseToken(AsmToken::Equal, "expected '='"))
      return true;
    std::optional<bool> Failed;
    T::forEachField(Record, [&](StringRef Name, auto &Field) {
      if (Name == Key)
        Failed = parseValue(Field);
    });
    if (!Failed)
      return Parser.Error(Loc, "unknown field '" + Key + "'");
    if (*Failed)
      return true;
  }
  return Parser.parseEOL();
}

bool TileDirectiveParser::parseFormat(SMLoc Loc) {
  uint64_t Version;
  return parseValue(Version) || Parser.parseEOL() ||
         Parser.check(Version != ProgramFormatVersion, Loc,
                      "the program has format version " + Twine(Version) +
                          ", but this tool reads version " +
                          Twine(ProgramFormatVersion));
}

bool TileDirectiveParser::parseCPU(SMLoc Loc) {
  std::string CPU, Features;
  if (parseValue(CPU) ||
      (Parser.parseOptionalToken(AsmToken::Comma) && parseValue(Features)) ||
      Parser.parseEOL())
    return true;
  TileTargetStreamer &Streamer = TileTargetStreamer::get(Parser.getStreamer());
  if (Streamer.getMachine())
    return Parser.Error(Loc, ".cpu must come once, before buffers and code");
  Expected<Machine> Chosen = Machine::get(CPU, Features);
  if (!Chosen)
    return Parser.Error(Loc, toString(Chosen.takeError()));
  Streamer.emitMachine(*Chosen);
  return false;
}

bool TileDirectiveParser::parseSlice(SMLoc Loc) {
  SliceSize Size;
  if (parseValue(Size.Devices) || Parser.parseComma() ||
      parseValue(Size.Cores) || Parser.parseEOL())
    return true;
  TileTargetStreamer &Streamer = TileTargetStreamer::get(Parser.getStreamer());
  if (!Streamer.getMachine())
    return Parser.Error(Loc, ".slice must follow .cpu");
  if (Error Failure = Streamer.getMachine()->getGeneration().checkSlice(Size))
    return Parser.Error(Loc, toString(std::move(Failure)));
  Streamer.emitSlice(Size);
  return false;
}

bool TileDirectiveParser::parseBuffer(SMLoc Loc) {
  std::string Label, Keyword;
  if (parseWord(Label) || Parser.parseComma())
    return true;
  SMLoc SpaceLoc = Parser.getTok().getLoc();
  if (parseWord(Keyword))
    return true;
  std::optional<AddressSpace> Space = parseSpaceKeyword(Keyword);
  if (!Space)
    return Parser.Error(SpaceLoc, "expected vmem, hbm, smem or semaphores");

  const Generation &Gen = getStreamer().getMachine()->getGeneration();
  uint64_t &End = BufferEnds[*Space];
  BufferInfo Buffer;
  Buffer.Name = Label;
  Buffer.Space = *Space;
  Buffer.Address =
      alignTo(std::max<uint64_t>(End, 1),
              *Space == Semaphores ? sizeof(uint32_t)
                                   : std::max(Gen.DmaGranule, RowBytes));
  if (parseFields(Buffer))
    return true;
  if (Error Failure = checkBufferFits(Buffer, Gen))
    return Parser.Error(Loc, toString(std::move(Failure)));
  if (BufferIndices.contains(Label))
    return Parser.Error(Loc, "buffer '" + Label + "' is already defined");
  End = std::max(End, Buffer.Address + Buffer.Size);
  BufferIndices[Label] = getStreamer().emitBuffer(Buffer);
  return false;
}

bool TileDirectiveParser::parseBufferName(uint32_t &Index) {
  SMLoc Loc = Parser.getTok().getLoc();
  std::string Label;
  if (parseWord(Label))
    return true;
  auto Found = BufferIndices.find(Label);
  if (Found == BufferIndices.end())
    return Parser.Error(Loc, "unknown buffer '" + Label + "'");
  Index = Found->second;
  return false;
}

bool TileDirectiveParser::parseContents() {
  uint32_t Index;
  if (parseBufferName(Index) || Parser.parseEOL())
    return true;
  getStreamer().emitContents(Index);
  InContents = true;
  return false;
}

bool TileDirectiveParser::parseFunction(SMLoc Loc, bool IsEntry) {
  std::string Name;
  if (parseWord(Name))
    return true;
  std::optional<std::vector<std::string>> Parameters;
  if (IsEntry)
    Parameters.emplace();
  if (IsEntry && Parser.parseOptionalToken(AsmToken::LParen))
    while (!Parser.parseOptionalToken(AsmToken::RParen))
      if ((!Parameters->empty() && Parser.parseComma()) ||
          parseWord(Parameters->emplace_back()))
        return true;
  return Parser.parseEOL() || defineFunction(Loc, Name, std::move(Parameters));
}

bool TileDirectiveParser::defineFunction(
    SMLoc Loc, StringRef Name,
    std::optional<std::vector<std::string>> Parameters) {
  if (Name.empty())
    return Parser.Error(Loc, "a function needs a name");
  MCSymbol *Symbol = Parser.getContext().getOrCreateSymbol(Name);
  if (Symbol->isVariable() || Symbol->isDefined())
    return Parser.Error(Loc, "'" + Name + "' is already defined");
  getStreamer().emitFunction(Symbol, std::move(Parameters));
  InContents = false;
  return false;
}

bool TileDirectiveParser::parseLocation(SMLoc Loc) {
  uint64_t Index;
  SourceLocation Location;
  if (parseValue(Index) || parseFields(Location))
    return true;
  size_t Next = getStreamer().getInfo().Locations.size();
  if (Index != Next)
    return Parser.Error(Loc, "expected location " + Twine(Next) + " next");
  getStreamer().appendLocation(Location);
  return false;
}
