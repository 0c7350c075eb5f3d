//===- Rule.cpp - What a watch tells the simulator ------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Rule.h"
#include "tile/Support/Limits.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

namespace {
struct Signature {
  Term::Kind What;
  StringRef Name;
  StringRef Arguments;

  bool accepts(ArrayRef<Term> Given) const;
};
} // namespace

static constexpr Signature Functions[] = {
#define FUNCTION(Enumerator, Name, Arguments)                                  \
  {Term::Enumerator, Name, Arguments},
#include "RuleFunctions.def"
};

static char getLetter(const Term &T) {
  return T.What == Term::List ? 'l' : T.What == Term::Box ? 'b' : 'n';
}

bool Signature::accepts(ArrayRef<Term> Given) const {
  StringRef Rest = Arguments;
  auto Repeats = [&] { return Rest.size() == 2 && Rest.back() == '*'; };
  for (const Term &T : Given) {
    if (!Rest.starts_with(getLetter(T)))
      return false;
    if (!Repeats())
      Rest = Rest.drop_front();
  }
  return Rest.empty() || Repeats();
}

static Expected<Term> parseTerm(StringRef &Text, unsigned Depth) {
  Term Result;
  Text = Text.ltrim();
  if (!Text.consume_front("(")) {
    Result.What = Text.consume_front("$") ? Term::Cell : Term::Number;
    if (Text.consumeInteger(10, Result.Value))
      return createStringError("expected a number, a cell or '('");
    return Result;
  }
  if (Depth == limits::Nesting)
    return createStringError("it is nested more than " + Twine(Depth) +
                             " deep");
  StringRef Name = Text.take_front(Text.find_first_of(" )"));
  const Signature *Function =
      find_if(Functions, [&](const Signature &S) { return S.Name == Name; });
  if (Function == std::end(Functions))
    return createStringError("there is no function '" + Name + "'");
  Result.What = Function->What;
  for (Text = Text.drop_front(Name.size()).ltrim(); !Text.consume_front(")");
       Text = Text.ltrim())
    if (Error Failure = parseTerm(Text, Depth + 1)
                            .moveInto(Result.Arguments.emplace_back()))
      return Failure;
  if (!Function->accepts(Result.Arguments))
    return createStringError("'" + Name + "' has the wrong arguments");
  return Result;
}

Expected<Rule> Rule::parse(StringRef Text) {
  auto [Expression, Message] = Text.split(';');
  Expected<Term> Root = parseTerm(Expression, 0);
  if (!Root)
    return Root.takeError();
  if (!Expression.ltrim().empty() || getLetter(*Root) != 'n')
    return createStringError("it must be one term that gives a number");
  return Rule{std::move(*Root), Message.ltrim().str()};
}
