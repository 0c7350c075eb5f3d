//===- Binding.h - How arrays reach a program -------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_BINDING_H
#define TILE_LIB_SIM_BINDING_H

#include "Executable.h"
#include "Memory.h"
#include "tile/Sim/HostArray.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <vector>

namespace tile::sim {

/// What a binding leaves for the start of the run, beside contents of memory.
struct EntryState {
  /// The program's buffers, and then any that the binding adds.
  std::vector<BufferInfo> Buffers;
  /// The VMEM that stays unused above the last of them.
  uint64_t GuardBytes = 0;
  /// The scalar arguments.
  std::vector<uint32_t> Words = {};
};

/// Passes arguments to the entry and takes results from it. Errors are ready to
/// print.
class Binding {
public:
  virtual ~Binding() = default;

  virtual size_t getNumArguments() const = 0;
  /// At least the HBM that bind() adds after the program's buffers.
  virtual uint64_t getExtraHbmBytes(llvm::ArrayRef<HostArray>) const {
    return 0;
  }
  /// There are getNumArguments() arguments. Some may be absent.
  virtual llvm::Error bind(llvm::ArrayRef<HostArray> Arguments,
                           EntryState &Entry) = 0;
  virtual llvm::Error checkResultCount(size_t Count) const = 0;
  virtual llvm::Expected<HostType> getResultType(size_t Index) = 0;
  virtual void readResult(size_t Index,
                          llvm::MutableArrayRef<uint8_t> Data) = 0;
};

/// For a program whose buffers are marked as arguments and results. Only the
/// \p Relevant ones are filled.
llvm::Expected<std::unique_ptr<Binding>>
bindBuffers(const Executable &Code, MemorySet Memories,
            const llvm::BitVector &Relevant);

/// For a function that takes scalars and pointers.
std::unique_ptr<Binding> bindParameters(const Executable &Code,
                                        const FunctionInfo &Entry,
                                        MemorySet Memories);

/// Such as "2 results".
inline std::string countOf(size_t Count, const llvm::Twine &Noun) {
  return (llvm::Twine(Count) + " " + Noun + (Count == 1 ? "" : "s")).str();
}

} // namespace tile::sim

#endif // TILE_LIB_SIM_BINDING_H
