//===- Executable.h - A program decoded for execution -----------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_EXECUTABLE_H
#define TILE_LIB_SIM_EXECUTABLE_H

#include "Disassembler/TileObjectReader.h"
#include "MCTargetDesc/TileEncoding.h"
#include "Rule.h"
#include "Semantics.h"
#include "tile/Sim/Simulator.h"
#include "tile/Target/Assembler.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <string>
#include <vector>

namespace tile::sim {

/// The code of a register that reads as 0 and is always ready.
constexpr uint8_t NoRegister = llvm::Tile::LiteralCode;

/// An operation, with all that executing and timing it needs.
struct Op {
  Handler Execute;
  /// Those of its TimingRule.
  Handler Await, Advance;
  /// Each source but the unit is the code of a register plus a number, of which
  /// one is NoRegister or 0.
  uint32_t Numbers[llvm::Tile::MaxOperands];
  uint8_t Sources[llvm::Tile::MaxOperands];
  uint16_t Opcode;
  uint8_t Result;
  uint8_t UnitKind, Unit;
  uint8_t Guard;
  bool Negate;
  /// Port 0 stands for none, with an interval of 0.
  uint8_t Port;
  uint8_t Interval;
  bool IsFreeWatch;
  /// Whether nothing depends on the values that it computes or moves.
  bool IsIrrelevant;
  StallCause PortStall;
  uint16_t Latency;
  std::array<uint32_t, 2> Buffers;
  /// The position in TileProgram::Operations.
  uint32_t Index;
};

constexpr unsigned MaxPorts = 256;

class Executable {
public:
  /// Assembles \p File unless it is an object, and checks each bundle.
  static llvm::Expected<std::unique_ptr<Executable>>
  load(llvm::MemoryBufferRef File, HostISA ISA);

  const llvm::TileProgram &getProgram() const { return *Program; }
  const ProgramInfo &getInfo() const { return Program->Info; }
  const Generation &getGeneration() const {
    return Program->Machine.getGeneration();
  }
  llvm::StringRef getFileName() const { return FileName; }

  size_t getNumBundles() const { return BundleStarts.size() - 1; }
  /// The operations but the nops, in the order in which they execute.
  llvm::ArrayRef<Op> getBundle(uint32_t Index) const {
    return {Ops.data() + BundleStarts[Index],
            Ops.data() + BundleStarts[Index + 1]};
  }

  llvm::ArrayRef<Op> getOperations() const { return Ops; }
  /// Lets the operations that are not in \p Relevant only take their time.
  void skipAllBut(const llvm::BitVector &Relevant);

  /// The rule of a watch or a watch.get.
  const Rule &getRule(const Op &O) const { return Rules[O.Numbers[0]]; }

  /// Where an operation came from: in the source, if that is known.
  std::string getPlace(uint32_t Operation) const;
  /// An operation as assembly.
  std::string print(uint32_t Operation) const;
  /// A note that shows the operation and its place in the program.
  std::string describe(uint32_t Operation) const;

private:
  llvm::Error decode(HostISA ISA);
  std::string getPlaceInProgram(uint32_t Operation) const;

  std::string FileName;
  /// For assembly: what it became, and where its operations stand.
  llvm::SmallString<0> Object;
  std::vector<TextPosition> Positions;
  std::optional<llvm::TileProgram> Program;
  std::vector<Op> Ops;
  std::vector<uint32_t> BundleStarts;
  /// By the number of the text; empty for a text that is no rule.
  std::vector<Rule> Rules;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_EXECUTABLE_H
