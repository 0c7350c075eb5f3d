//===- ScalarSemantics.cpp - Scalar and control instructions --------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Arithmetic.h"
#include "Core.h"
#include "HostTransfer.h"
#include "MCTargetDesc/TileInstPrinter.h"
#include "Semantics.h"

using namespace llvm::Tile;
using namespace tile::sim;
using namespace tile::sim::alu;

template <Unary F> static void unary(Core &C, const Op &O) {
  C.setScalar(O, F(C.getScalar(O, 0)));
}

template <Binary F> static void binary(Core &C, const Op &O) {
  C.setScalar(O, F(C.getScalar(O, 0), C.getScalar(O, 1)));
}

static void selectScalar(Core &C, const Op &O) {
  C.setScalar(O, C.getScalar(O, C.getScalar(O, 0) ? 1 : 2));
}

// In 64 bits, the quotient that overflows truncates to the dividend.
static Word divide(Word A, Word B) {
  return B == 0 ? ~0U : int64_t(asSigned(A)) / asSigned(B);
}
static Word divideUnsigned(Word A, Word B) { return B == 0 ? ~0U : A / B; }
template <Binary Divide> static Word remainderOf(Word A, Word B) {
  return A - Divide(A, B) * B;
}

static Word logicalNot(Word A) { return allOnesIf(A == 0); }
template <Binary F> static Word logical(Word A, Word B) {
  return F(allOnesIf(A != 0), allOnesIf(B != 0));
}

static void branch(Core &C, const Op &O) { C.branch(O, C.getScalar(O, 0)); }

static void branchIndirect(Core &C, const Op &O) {
  if (C.getScalar(O, 0) == 0)
    C.fail(O, "the target is a null pointer");
  C.branchToAddress(O, C.getScalar(O, 0));
}

static void returnToCaller(Core &C, const Op &O) {
  C.branchToAddress(O, C.getScalar(O, 0));
}

template <Handler Branch> static void call(Core &C, const Op &O) {
  Branch(C, O);
  C.setScalar(O, C.getAddressAfterDelaySlots());
}

static const std::string &getText(const Core &C, const Op &O) {
  return C.Code.getInfo().Texts[C.getScalar(O, 0)];
}

template <bool ToHost> static void transfer(Core &C, const Op &O) {
  if (llvm::Error Failure = moveChannel(C, C.getScalar(O, 0), ToHost))
    C.fail(O, toString(std::move(Failure)));
}

template <typename T> static void print(Core &C, const Op &O) {
  auto Value = std::bit_cast<T>(C.getScalar(O, 0));
  if constexpr (std::is_floating_point_v<T>)
    *C.Options.Output << (std::isnan(Value) ? "nan" : formatFloat(Value));
  else
    *C.Options.Output << Value;
}

constexpr SemanticsTable tile::sim::ScalarSemantics = [] {
  SemanticsTable T;
#define UNARY(Name, F) T[S##Name] = unary<alu::F>;
#define BINARY(Name, F) T[S##Name] = binary<alu::F>;
#define FLOAT_BINARY(Name, F) BINARY(Name##_F32, F)
#define FLOAT_COMPARE(Name, Set) BINARY(Name##_F32, compareF32<Set>)
#include "AluOperations.def"
  T[SSEL] = selectScalar;
  T[SDIV] = binary<divide>;
  T[SDIVU] = binary<divideUnsigned>;
  T[SREM] = binary<remainderOf<divide>>;
  T[SREMU] = binary<remainderOf<divideUnsigned>>;

  T[PAND] = binary<logical<bitAnd>>;
  T[POR] = binary<logical<bitOr>>;
  T[PXOR] = binary<logical<bitXor>>;
  T[PNOT] = unary<logicalNot>;

  T[NOP] = +[](Core &, const Op &) {};
  T[BR] = branch;
  T[BR_IND] = branchIndirect;
  T[RET] = returnToCaller;
  T[CALL] = call<branch>;
  T[CALL_IND] = call<branchIndirect>;
  T[TRAP] = +[](Core &C, const Op &O) { C.fail(O, getText(C, O)); };
  T[WATCH] = +[](Core &C, const Op &O) { C.Watch.apply(O); };
  T[WATCH_SET] = +[](Core &C, const Op &O) {
    C.Watch.set(C.getLatestScalar(O, 0), C.getLatestScalar(O, 1));
  };
  T[WATCH_GET] =
      +[](Core &C, const Op &O) { C.setScalar(O, C.Watch.apply(O)); };
  T[HOST_SEND] = transfer<true>;
  T[HOST_RECEIVE] = transfer<false>;
  T[PRINT] = +[](Core &C, const Op &O) { *C.Options.Output << getText(C, O); };
  T[PRINT_S32] = print<int32_t>;
  T[PRINT_U32] = print<uint32_t>;
  T[PRINT_F32] = print<float>;
  return T;
}();
static_assert(findMissing(ScalarSemantics, ScalarFamily) == 0);
