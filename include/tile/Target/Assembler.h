//===- Assembler.h - Between assembly and objects ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
///
/// \file
/// The message of each error is ready to print: "FILE:LINE:COLUMN: error: ...",
/// or "FILE: error: ..." for an object.
///
//===----------------------------------------------------------------------===//

#ifndef TILE_TARGET_ASSEMBLER_H
#define TILE_TARGET_ASSEMBLER_H

#include "tile/Support/Nesting.h"
#include "tile/Target/Machine.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"
#include "llvm/Support/raw_ostream.h"
#include <cstdint>
#include <vector>

namespace tile {

enum class ProgramForm : uint8_t { Assembly, AssemblyWithEncodings, Object };

/// Writes the program of the assembly \p Source in \p Form, and returns where
/// each of its operations stands. \p Default applies unless it has a .cpu.
llvm::Expected<std::vector<TextPosition>> assemble(llvm::MemoryBufferRef Source,
                                                   const Machine &Default,
                                                   ProgramForm Form,
                                                   llvm::raw_pwrite_stream &OS);

/// Writes the same program as \p Object in \p Form, a form of assembly.
llvm::Error disassemble(llvm::MemoryBufferRef Object, ProgramForm Form,
                        llvm::raw_pwrite_stream &OS);

} // namespace tile

#endif // TILE_TARGET_ASSEMBLER_H
