//===- Client.cpp - The device and its memories ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plugin.h"
#include <algorithm>
#include <array>

using namespace tile::pjrt;
using namespace std::string_view_literals;

Device &Device::get() {
  static auto *Only = new Device;
  return *Only;
}

Error *Device::reserve(int64_t Bytes, int64_t Passing) {
  std::scoped_lock Guard(Lock);
  if (Bytes + Passing > Python.HbmBytes - UsedBytes)
    return fail(Status::ResourceExhausted,
                "out of HBM: " + std::to_string(Bytes + Passing) +
                    " more bytes are needed, and arrays hold " +
                    std::to_string(UsedBytes) + " of " +
                    std::to_string(Python.HbmBytes));
  UsedBytes += Bytes;
  PeakBytes = std::max(PeakBytes, UsedBytes + Passing);
  return nullptr;
}

// JAX keeps the pointers that it is given.
static List<Device *const> listDevices() {
  static const std::array All = {&Device::get()};
  return All;
}

static List<Memory *const> listMemories(Device &Chip) {
  static const std::array All = {&Chip.Memories[0], &Chip.Memories[1],
                                 &Chip.Memories[2]};
  return All;
}

static Error *lookUpDevice(Header *Start) {
  struct Lookup : Header {
    Device *Client;
    int32_t Number;
    Device *Found;
  } *Call = static_cast<Lookup *>(Start);
  if (Call->Number != 0)
    return fail(Status::InvalidArgument, "Tile has only device 0");
  Call->Found = Call->Client;
  return nullptr;
}

static Error *assignDevices(Header *Start) {
  struct Assignment : Header {
    Device *Client;
    int32_t Replicas, Partitions;
    size_t Count;
    int32_t *Numbers;
  } *Call = static_cast<Assignment *>(Start);
  if (Call->Replicas * Call->Partitions != 1)
    return fail(Status::InvalidArgument, "Tile has only one device");
  *Call->Numbers = 0;
  return nullptr;
}

namespace {
struct Figure {
  int64_t Number;
  bool IsKnown;
};
struct MemoryUse {
  int64_t Now;
  Figure Peak, Allocations, Largest, Limit, Others[6];
};
/// Unlike the other lists, this one starts with its length.
struct Attributes {
  size_t Count;
  const NamedValue *Items;
};
} // namespace

static MemoryUse measureMemory(Device &Chip) {
  std::scoped_lock Guard(Chip.Lock);
  return {Chip.UsedBytes,
          {Chip.PeakBytes, true},
          {},
          {},
          {Chip.Python.HbmBytes, true},
          {}};
}

static Attributes describeDevice(Device &) {
  static constexpr std::array<int64_t, 3> Origin = {};
  static const std::array All = {NamedValue::ofIntegers("coords", Origin),
                                 NamedValue::ofInteger("core_on_chip", 0),
                                 NamedValue::ofInteger("num_cores", 1)};
  return {All.size(), All.data()};
}

static void addDevice(Interface &Table) {
  for (Slot At :
       {Slot::ClientProcessIndex, Slot::DeviceDescriptionId,
        Slot::DeviceDescriptionProcessIndex, Slot::DeviceLocalHardwareId})
    Table.answer<Device, [](Device &) { return 0; }>(At);
  Table.answer<Device, describeDevice>(Slot::DeviceDescriptionAttributes);
  Table.answer<Device, [](Device &Chip) {
    return Text(std::string_view(Chip.Python.DeviceKind));
  }>(Slot::DeviceDescriptionKind);
  Table.answer<Device, [](Device &) {
    return Text("TPU_0(process=0,(0,0,0,0))"sv);
  }>(Slot::DeviceDescriptionDebugString);
  Table.answer<Device, [](Device &) {
    return Text(
        "TpuDevice(id=0, process_index=0, coords=(0,0,0), core_on_chip=0)"sv);
  }>(Slot::DeviceDescriptionToString);
  Table.answer<Device, [](Device &Chip) { return &Chip; }>(
      Slot::DeviceGetDescription);
  Table.answer<Device, [](Device &) { return true; }>(
      Slot::DeviceIsAddressable);
  Table.answer<Device, listMemories>(Slot::DeviceAddressableMemories);
  Table.answer<Device, [](Device &Chip) { return &Chip.Memories[0]; }>(
      Slot::DeviceDefaultMemory);
  Table.answer<Device, measureMemory>(Slot::DeviceMemoryStats);
}

void tile::pjrt::addClient(Interface &Table) {
  struct Creation {
    List<const NamedValue> Options;
    void *KeyValueStore[4];
  };
  Table.set(Slot::ClientCreate,
            [](Arguments<Creation, Device *> *Call) -> Error * {
              Call->Answer = &Device::get();
              return nullptr;
            });
  Table.ignore(Slot::ClientDestroy);
  Table.answer<Device, [](Device &) { return Text("tpu"sv); }>(
      Slot::ClientPlatformName);
  Table
      .answer<Device, [](Device &) { return Text("Tile, a simulated TPU"sv); }>(
          Slot::ClientPlatformVersion);
  for (Slot At : {Slot::ClientDevices, Slot::ClientAddressableDevices,
                  Slot::MemoryAddressableByDevices,
                  Slot::LoadedExecutableAddressableDevices})
    Table.set(At, [](Arguments<void *, List<Device *const>> *Call) -> Error * {
      Call->Answer = listDevices();
      return nullptr;
    });
  Table.set(Slot::ClientLookupDevice, lookUpDevice);
  Table.set(Slot::ClientLookupAddressableDevice, lookUpDevice);
  Table.answer<Device, listMemories>(Slot::ClientAddressableMemories);
  Table.set(Slot::ClientDefaultDeviceAssignment, assignDevices);
  addDevice(Table);

  for (Slot At : {Slot::MemoryId, Slot::MemoryKindId})
    Table.answer<Memory, [](Memory &Place) { return Place.Number; }>(At);
  for (Slot At :
       {Slot::MemoryKind, Slot::MemoryDebugString, Slot::MemoryToString})
    Table.answer<Memory, [](Memory &Place) { return Text(Place.Kind); }>(At);
}
