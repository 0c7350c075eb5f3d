//===- Client.cpp - The device and its memories ---------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plugin.h"
#include <algorithm>
#include <array>
#include <numeric>

using namespace tile::pjrt;
using namespace std::string_view_literals;

Client &Client::get() {
  static auto *Only = new Client;
  return *Only;
}

void Client::connect(const Host &Given) {
  Python = Given;
  for (const auto &Place : Python.Places) {
    Devices.push_back(
        new Device(int32_t(Devices.size()), Place, Python.NumCores));
    std::ranges::copy(Devices.back()->MemoryList, std::back_inserter(Memories));
  }
}

Device::Device(int32_t Number, const int64_t (&Place)[4], int64_t NumCores)
    : Number(Number),
      Attributes{NamedValue::ofIntegers("coords", {Place, 3}),
                 NamedValue::ofInteger("core_on_chip", Place[3]),
                 NamedValue::ofInteger("num_cores", NumCores)} {
  using std::to_string;
  std::string Chip = to_string(Place[0]) + "," + to_string(Place[1]) + "," +
                     to_string(Place[2]);
  Name = "TpuDevice(id=" + to_string(Number) + ", process_index=0, coords=(" +
         Chip + "), core_on_chip=" + to_string(Place[3]) + ")";
  DebugName = "TPU_" + to_string(Number) + "(process=0,(" + Chip + "," +
              to_string(Place[3]) + "))";
}

Error *Device::reserve(int64_t Bytes, int64_t Passing) {
  std::scoped_lock Guard(Client::get().Lock);
  int64_t Limit = Client::get().Python.HbmBytes;
  if (Bytes + Passing > Limit - UsedBytes)
    return fail(Status::ResourceExhausted,
                "out of HBM: " + std::to_string(Bytes + Passing) +
                    " more bytes are needed, and arrays hold " +
                    std::to_string(UsedBytes) + " of " + std::to_string(Limit));
  PeakBytes = std::max(PeakBytes, (UsedBytes += Bytes) + Passing);
  return nullptr;
}

static Error *refuseDevice(const Client &Slice) {
  return fail(Status::InvalidArgument,
              "the slice's last device is " +
                  std::to_string(Slice.Devices.size() - 1) +
                  "; TILE_TPU=CHIP:TOPOLOGY gives more");
}

static Error *lookUpDevice(Header *Start) {
  struct Lookup : Header {
    Client *Slice;
    int32_t Number;
    Device *Found;
  } *Call = static_cast<Lookup *>(Start);
  if (size_t(Call->Number) >= Call->Slice->Devices.size())
    return refuseDevice(*Call->Slice);
  Call->Found = Call->Slice->Devices[Call->Number];
  return nullptr;
}

static Error *assignDevices(Header *Start) {
  struct Assignment : Header {
    Client *Slice;
    int32_t Replicas, Partitions;
    size_t Count;
    int32_t *Numbers;
  } *Call = static_cast<Assignment *>(Start);
  size_t Count = size_t(Call->Replicas) * Call->Partitions;
  if (Count > Call->Slice->Devices.size() || Count > Call->Count)
    return refuseDevice(*Call->Slice);
  std::iota(Call->Numbers, Call->Numbers + Count, 0);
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
  std::scoped_lock Guard(Client::get().Lock);
  return {Chip.UsedBytes,
          {Chip.PeakBytes, true},
          {},
          {},
          {Client::get().Python.HbmBytes, true},
          {}};
}

static void addDevice(Interface &Table) {
  for (Slot At :
       {Slot::ClientProcessIndex, Slot::DeviceDescriptionProcessIndex})
    Table.answer<Header, [](Header &) { return 0; }>(At);
  for (Slot At : {Slot::DeviceDescriptionId, Slot::DeviceLocalHardwareId})
    Table.answer<Device, [](Device &Chip) { return Chip.Number; }>(At);
  Table.answer<Device, [](Device &Chip) {
    return Attributes{Chip.Attributes.size(), Chip.Attributes.data()};
  }>(Slot::DeviceDescriptionAttributes);
  Table.answer<Device, [](Device &) {
    return Text(std::string_view(Client::get().Python.DeviceKind));
  }>(Slot::DeviceDescriptionKind);
  Table.answer<Device, [](Device &Chip) { return Text(Chip.DebugName); }>(
      Slot::DeviceDescriptionDebugString);
  Table.answer<Device, [](Device &Chip) { return Text(Chip.Name); }>(
      Slot::DeviceDescriptionToString);
  Table.answer<Device, [](Device &Chip) { return &Chip; }>(
      Slot::DeviceGetDescription);
  Table.answer<Device, [](Device &) { return true; }>(
      Slot::DeviceIsAddressable);
  Table.answer<Device, [](Device &Chip) {
    return List<Memory *const>(Chip.MemoryList);
  }>(Slot::DeviceAddressableMemories);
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
            [](Arguments<Creation, Client *> *Call) -> Error * {
              Call->Answer = &Client::get();
              return nullptr;
            });
  Table.ignore(Slot::ClientDestroy);
  Table.answer<Client, [](Client &) { return Text("tpu"sv); }>(
      Slot::ClientPlatformName);
  Table
      .answer<Client, [](Client &) { return Text("Tile, a simulated TPU"sv); }>(
          Slot::ClientPlatformVersion);
  for (Slot At : {Slot::ClientDevices, Slot::ClientAddressableDevices})
    Table.answer<Client, [](Client &Slice) {
      return List<Device *const>(Slice.Devices);
    }>(At);
  Table.set(Slot::ClientLookupDevice, lookUpDevice);
  Table.set(Slot::ClientLookupAddressableDevice, lookUpDevice);
  Table.answer<Client, [](Client &Slice) {
    return List<Memory *const>(Slice.Memories);
  }>(Slot::ClientAddressableMemories);
  Table.set(Slot::ClientDefaultDeviceAssignment, assignDevices);
  addDevice(Table);

  Table.answer<Memory, [](Memory &Place) {
    return List<Device *const>(&Place.Owner, 1);
  }>(Slot::MemoryAddressableByDevices);
  Table.answer<Memory, [](Memory &Place) { return Place.KindNumber; }>(
      Slot::MemoryKindId);
  Table.answer<Memory, [](Memory &Place) {
    return int32_t(Place.Owner->Number * std::size(Place.Owner->Memories) +
                   Place.KindNumber);
  }>(Slot::MemoryId);
  for (Slot At :
       {Slot::MemoryKind, Slot::MemoryDebugString, Slot::MemoryToString})
    Table.answer<Memory, [](Memory &Place) { return Text(Place.Kind); }>(At);
}
