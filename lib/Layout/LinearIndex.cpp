//===- LinearIndex.cpp - Indices known only at run time -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/LinearIndex.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include <numeric>
#include <tuple>

using namespace llvm;
using namespace tile::nest;

LinearIndex LinearIndex::getUnknown(unsigned Number) {
  LinearIndex Result;
  Result.Terms.push_back({Number, 1});
  return Result;
}

int64_t LinearIndex::getKnownMultiple() const {
  int64_t Multiple = std::abs(Constant);
  for (int64_t Coefficient : make_second_range(Terms))
    Multiple = std::gcd(Multiple, Coefficient);
  return Multiple;
}

std::optional<int64_t>
LinearIndex::getDistanceFrom(const LinearIndex &Other) const {
  if (Terms != Other.Terms)
    return std::nullopt;
  return Constant - Other.Constant;
}

LinearIndex LinearIndex::operator+(const LinearIndex &Other) const {
  LinearIndex Sum = *this;
  Sum.Constant += Other.Constant;
  for (const Term &Added : Other.Terms) {
    Term *Place = lower_bound(Sum.Terms, Added, less_first());
    if (Place == Sum.Terms.end() || Place->first != Added.first)
      Sum.Terms.insert(Place, Added);
    else if ((Place->second += Added.second) == 0)
      Sum.Terms.erase(Place);
  }
  return Sum;
}

LinearIndex LinearIndex::operator-(const LinearIndex &Other) const {
  return *this + Other * -1;
}

LinearIndex LinearIndex::operator*(int64_t Factor) const {
  if (Factor == 0)
    return 0;
  LinearIndex Product = *this;
  Product.Constant *= Factor;
  for (Term &Scaled : Product.Terms)
    Scaled.second *= Factor;
  return Product;
}

bool LinearIndex::operator<(const LinearIndex &Other) const {
  return std::tie(Constant, Terms) < std::tie(Other.Constant, Other.Terms);
}

LinearIndex IndexTable::addVariable() {
  Unknowns.emplace_back();
  return LinearIndex::getUnknown(Unknowns.size() - 1);
}

LinearIndex IndexTable::floorDiv(const LinearIndex &Dividend, int64_t Divisor) {
  LinearIndex Exact = divideFloorSigned(Dividend.getConstant(), Divisor);
  int64_t Remainder = llvm::mod(Dividend.getConstant(), Divisor);
  int64_t Common = Divisor;
  for (auto [Unknown, Coefficient] : Dividend.getTerms())
    Common = std::gcd(Common, Coefficient);

  // Cancelling the common factor gives (8i + 0) / 32 up to (8i + 7) / 32 the
  // same unknown, i / 4.
  LinearIndex Rest = Remainder / Common;
  for (auto [Unknown, Coefficient] : Dividend.getTerms()) {
    LinearIndex Term = LinearIndex::getUnknown(Unknown);
    if (Coefficient % Divisor == 0)
      Exact = Exact + Term * (Coefficient / Divisor);
    else
      Rest = Rest + Term * (Coefficient / Common);
  }
  if (Rest.isConstant())
    return Exact;

  auto [Entry, IsNew] =
      QuotientNumbers.try_emplace({Rest, Divisor / Common}, Unknowns.size());
  if (IsNew)
    Unknowns.push_back(Entry->first);
  return Exact + LinearIndex::getUnknown(Entry->second);
}

LinearIndex IndexTable::mod(const LinearIndex &Dividend, int64_t Divisor) {
  return Dividend - floorDiv(Dividend, Divisor) * Divisor;
}
