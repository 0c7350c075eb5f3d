//===- Plugin.h - The device, its arrays and its programs -------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_TILE_PJRT_PLUGIN_H
#define TILE_TOOLS_TILE_PJRT_PLUGIN_H

#include "Interface.h"
#include <array>
#include <atomic>
#include <cstdlib>
#include <memory>
#include <mutex>

namespace tile::pjrt {

// python/tile_tpu/_pjrt.py mirrors Reply and Host.

/// Python's answer to a request. It lasts until the thread's next request.
struct Reply {
  Status Code;
  /// An error's message, or a program's name.
  const char *Words;
  List<const int64_t> Numbers;
  List<const double> Reals;
  /// What a program became, and its DeviceAssignmentProto.
  Text Source, Assignment;
};

struct Transfers;

/// What tile_tpu does for the plugin. No getter and no destructor may call it,
/// since JAX calls those under locks of its own.
struct Host {
  const char *DeviceKind;
  int64_t HbmBytes, NumCores;
  /// The x, y, z and core of each device.
  List<const int64_t[4]> Places;
  int64_t StableHLOVersion[3];
  /// Executables.cpp reads the numbers of the reply.
  void (*Compile)(const char *Code, size_t Size, const char *Options,
                  size_t OptionsSize, Reply *Answer);
  /// The lists have the arrays of each device in turn.
  void (*Run)(int64_t Program, void *const *Arguments, void *const *Results,
              Transfers *Channels, Reply *Answer);
  void (*Analyze)(int64_t Program, Reply *Answer);
};

struct Device;

struct Memory {
  Device *Owner;
  int32_t KindNumber;
  std::string_view Kind;
};

/// It is also its own description.
struct Device {
  Device(int32_t Number, const int64_t (&Place)[4], int64_t NumCores);

  /// Counts \p Bytes of HBM as used, unless they and \p Passing do not fit.
  Error *reserve(int64_t Bytes, int64_t Passing = 0);

  int32_t Number;
  std::string Name, DebugName;
  std::vector<NamedValue> Attributes;
  /// HBM comes first.
  Memory Memories[3] = {{this, 0, "device"},
                        {this, 1, "pinned_host"},
                        {this, 2, "unpinned_host"}};
  std::array<Memory *, 3> MemoryList = {Memories, Memories + 1, Memories + 2};
  std::atomic<int64_t> UsedBytes = 0;
  int64_t PeakBytes = 0;
};

/// There is one. Neither it nor its devices are ever destroyed.
struct Client {
  static Client &get();
  void connect(const Host &Given);

  Host Python = {};
  std::vector<Device *> Devices;
  std::vector<Memory *> Memories;
  std::mutex Lock;
  /// The programs that JAX has dropped, and that Python still holds.
  std::vector<int64_t> Dropped;
};

struct Storage {
  ~Storage();

  void *Bytes;
  Device *Owner;
  int64_t HbmBytes;
};

struct ArrayType {
  /// An element of less than a byte takes a whole one.
  int64_t getElementBytes() const;
  int64_t getBytes() const;

  int32_t Element;
  std::vector<int64_t> Shape;
  Memory *Place;
};

struct Array {
  /// Its elements are not set.
  static Error *create(const ArrayType &Type, std::unique_ptr<Array> &Made);

  ArrayType Type;
  /// Null once it has been deleted or donated.
  std::atomic<std::shared_ptr<Storage>> Contents;
};

Error *refuseDeleted();

void addClient(Interface &Table);
void addArrays(Interface &Table, Layouts &Orders);
void addExecutables(Interface &Table, Layouts &Orders);

/// Every layout is row-major, so a rank says it all.
struct Layout {
  size_t Rank;
};

} // namespace tile::pjrt

#define TILE_PJRT_EXPORT extern "C" __attribute__((visibility("default")))

#endif // TILE_TOOLS_TILE_PJRT_PLUGIN_H
