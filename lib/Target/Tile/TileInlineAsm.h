//===- TileInlineAsm.h - Print inline assembly ------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_TARGET_TILE_TILEINLINEASM_H
#define TILE_LIB_TARGET_TILE_TILEINLINEASM_H

namespace llvm {

class AsmPrinter;
class MachineInstr;
class MCContext;
class Module;

namespace Tile {
/// Fills in the operands of \p MI and assembles it into the printer's streamer.
void emitInlineAssembly(const MachineInstr &MI, AsmPrinter &Printer);
/// Reports the labels that inline assembly uses and nothing has defined.
void checkInlineLabels(const Module &M, MCContext &Context);
} // namespace Tile

} // namespace llvm

#endif // TILE_LIB_TARGET_TILE_TILEINLINEASM_H
