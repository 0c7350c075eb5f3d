//===- Semantics.h - From instructions to their functions -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_SEMANTICS_H
#define TILE_LIB_SIM_SEMANTICS_H

#include "MCTargetDesc/TileBaseInfo.h"
#include "tile/Sim/Simulator.h"
#include <array>

#ifdef __x86_64__
#define TILE_AVX2 [[gnu::target("avx2,fma")]]
#define TILE_AVX512                                                            \
  [[gnu::target("avx512f,avx512bw,avx512cd,avx512dq,avx512vl,fma")]]
#else
#define TILE_AVX2
#define TILE_AVX512
#endif

namespace tile::sim {

class Core;
struct Op;

using Handler = void (*)(Core &, const Op &);

/// What an instruction does to values.
struct Semantics {
  constexpr Semantics() = default;
  constexpr Semantics(Handler Execute) : Execute{Execute, Execute, Execute} {}

  /// By HostISA.
  std::array<Handler, 3> Execute = {};
};

template <Handler F> TILE_AVX2 void withAVX2(Core &C, const Op &O) { F(C, O); }
template <Handler F> TILE_AVX512 void withAVX512(Core &C, const Op &O) {
  F(C, O);
}

/// Compiles the inline function \p F once for each kind of host.
template <Handler F> constexpr Semantics vectorize() {
  Semantics Result(F);
  Result.Execute = {F, withAVX2<F>, withAVX512<F>};
  return Result;
}

/// By opcode.
using SemanticsTable = std::array<Semantics, llvm::Tile::INSTRUCTION_LIST_END>;

/// The instructions are divided among these tables by encoding.
enum Family : uint8_t {
  ScalarFamily,
  VectorFamily,
  MemoryFamily,
  QueueFamily,
  MatrixFamily,
};
extern const SemanticsTable ScalarSemantics, VectorSemantics, MemorySemantics,
    QueueSemantics, MatrixSemantics;

constexpr Family getFamily(const llvm::Tile::InstrRecord &Record) {
  if (Record.Unit != llvm::Tile::NoUnit)
    return Record.Unit == llvm::Tile::Mxu ? MatrixFamily : QueueFamily;
  if (Record.Encoding < 128)
    return ScalarFamily;
  return Record.Encoding < 384 ? VectorFamily : MemoryFamily;
}

/// The target's own copy of the records is not visible at compile time.
namespace records {
using namespace llvm;
using namespace llvm::Tile;
#define GET_InstrList_IMPL
#include "TileGenTables.inc"
} // namespace records

/// Returns the opcode of an instruction of \p F that \p Table lacks, or 0. Each
/// table asserts on this, so an instruction without semantics fails the build.
consteval unsigned findMissing(const SemanticsTable &Table, Family F) {
  for (const llvm::Tile::InstrRecord &Record : records::InstrList)
    if (Record.Encoding != 0 && getFamily(Record) == F &&
        !Table[Record.Opcode].Execute[0])
      return Record.Opcode;
  return 0;
}

} // namespace tile::sim

#endif // TILE_LIB_SIM_SEMANTICS_H
