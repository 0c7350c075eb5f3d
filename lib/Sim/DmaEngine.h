//===- DmaEngine.h - What a core sends --------------------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_LIB_SIM_DMAENGINE_H
#define TILE_LIB_SIM_DMAENGINE_H

#include "Link.h"
#include "SemaphoreFile.h"

namespace tile::sim {

/// Checks and starts a core's copies and signals. A copy moves its data at
/// once, and any conflicting access while it is in flight is a fault.
class DmaEngine {
public:
  using Endpoint = Transfer::Endpoint;

  DmaEngine(Core &C, Calendar &Events)
      : C(C), LocalLink(Events, RegisterBytes, /*IsShared=*/false) {}

  void addLevel(const Op &O, uint32_t Count, int32_t ToStride,
                int32_t FromStride);
  /// Sends the next copy to another core.
  void addPeer(const Op &O, uint32_t SentAddress, int32_t Device,
               int32_t CoreNumber);
  void start(const Op &O, Endpoint To, Endpoint From, uint32_t Length,
             uint32_t SemaphoreAddress);
  void signal(const Op &O, uint32_t Address, int32_t Count, int32_t Device,
              int32_t CoreNumber);

  /// Faults if the bytes belong to a copy in flight that conflicts. \p Noun is
  /// what the message calls the access.
  bool checkRace(const Op &O, const char *Noun, AddressSpace Space,
                 uint32_t Buffer, Range Bytes, bool IsWrite) {
    return checkRace(C, O, Noun, Space, Buffer, Bytes, IsWrite);
  }

private:
  using Level = Transfer::Level;
  using Side = Transfer::Side;
  using Semaphore = SemaphoreFile::Semaphore;
  using enum Transfer::Side;

  /// Returns null after a fault.
  Core *findPeer(const Op &O, const char *Noun, int32_t Device,
                 int32_t CoreNumber);
  bool checkGranules(const Transfer &T);
  bool checkBounds(Transfer &T, Side S);
  /// These look at the memory of \p Owner.
  bool checkRace(Core &Owner, const Op &O, const char *Noun, AddressSpace Space,
                 uint32_t Buffer, Range Bytes, bool IsWrite);
  bool checkPast(Core &Owner, const Transfer &T, Side S, Range Bytes);
  void observe(const Transfer &T, uint64_t Issued, double Begin, double End);
  void schedule(Semaphore &S, Transfer Started);
  void send(Core &Peer, Semaphore &Sent, Semaphore &Received, Transfer Started);

  Core &C;
  llvm::SmallVector<Level, 3> PendingLevels;
  Core *PendingPeer = nullptr;
  Semaphore *PendingSent = nullptr;
  /// Between VMEM and SMEM.
  Link LocalLink;
};

} // namespace tile::sim

#endif // TILE_LIB_SIM_DMAENGINE_H
