//===- LinearIndex.cpp - Indices known only at run time -------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Layout/LinearIndex.h"
#include "llvm/ADT/STLExtras.h"
#include <numeric>
#include <tuple>

using namespace llvm;
using namespace tile;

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
