//===- TileBundleChecker.h - Whether a bundle can issue ---------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The assembler and the simulator judge bundles with this class. The scheduler
/// has its own logic, so that a mistake in either shows.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEBUNDLECHECKER_H
#define TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEBUNDLECHECKER_H

#include "MCTargetDesc/TileTargetStreamer.h"
#include "tile/Target/Machine.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/MC/MCSchedule.h"
#include <optional>
#include <string>

namespace llvm {

class TileBundleChecker {
public:
  struct Problem {
    /// The position in the bundle of the operation at fault.
    size_t Index;
    std::string Message;
  };

  explicit TileBundleChecker(const tile::Machine &Machine);

  std::optional<Problem> check(ArrayRef<TileOperation> Bundle) const;

private:
  struct Usage;

  // Each returns a message, or an empty string if all is well.
  std::string checkFeatures(const MCInst &Inst) const;
  std::string checkOperands(const MCInst &Inst) const;
  std::string checkRegister(MCRegister Reg) const;
  std::string checkNumber(unsigned Opcode, uint8_t Type, int64_t Value) const;
  std::string takeResources(const MCInst &Inst, Usage &Used) const;
  std::string takeImmediates(const MCInst &Inst, Usage &Used) const;

  tile::Machine Machine;
  const tile::Generation &Gen;
  /// By opcode, the least and greatest value of its field.
  DenseMap<unsigned, std::pair<unsigned, unsigned>> FieldRanges;
};

namespace Tile {
const MCSchedClassDesc &getTimingClass(const MCSubtargetInfo &STI,
                                       unsigned Opcode);
/// The slots and ports that an instruction takes.
ArrayRef<MCWriteProcResEntry> getResourceUses(const MCSubtargetInfo &STI,
                                              unsigned Opcode);
inline bool isPort(const MCProcResourceDesc &Resource) {
  return Resource.BufferSize == 0;
}
/// Such as "mxu_weights" for V4_PortMxuWeights.
std::string getResourceName(const MCProcResourceDesc &Resource);
/// The matrix or cross-lane unit that \p Inst names, or 0.
unsigned getUnitNumber(const MCInst &Inst);
} // namespace Tile

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_MCTARGETDESC_TILEBUNDLECHECKER_H
