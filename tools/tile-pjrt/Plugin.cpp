//===- Plugin.cpp - Tile as a device of JAX -------------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// This library owns the device, its arrays, events and errors. It calls the
// tile_tpu package to compile and to run.
//
//===----------------------------------------------------------------------===//

#include "Plugin.h"
#include <algorithm>
#include <array>

using namespace tile::pjrt;

static void addErrorsAndEvents(Interface &Table) {
  Table.destroy<Error>(Slot::ErrorDestroy);
  Table.answer<Error, [](Error &Fault) { return Text(Fault.Message); }>(
      Slot::ErrorMessage);
  Table.answer<Error, [](Error &Fault) { return Fault.Code; }>(
      Slot::ErrorGetCode);

  Table.destroy<Event>(Slot::EventDestroy);
  Table.answer<Event, [](Event &) { return true; }>(Slot::EventIsReady);
  Table.ignore(Slot::EventError);
  Table.ignore(Slot::EventAwait);
  struct Waiter {
    void (*Notify)(Error *, void *);
    void *Context;
  };
  Table.set(Slot::EventOnReady,
            [](Arguments<Event *, Waiter> *Call) -> Error * {
              Call->Answer.Notify(nullptr, Call->Answer.Context);
              return nullptr;
            });
}

static Error *refuse(Header *) {
  return fail(Status::Unimplemented, "Tile's device does not support this");
}

static const Interface *createInterface() {
  constexpr int32_t LayoutsKind = 4, MinorVersion = 90;
  static Layouts Orders;
  static Interface Table;
  static_cast<Extension &>(Orders) = {sizeof(Orders), LayoutsKind, nullptr};
  Orders.OfTopology = reinterpret_cast<void *>(refuse);
  static_cast<Header &>(Table) = {sizeof(Table), &Orders};
  Table.VersionHeader = {sizeof(Header) + 2 * sizeof(int32_t), nullptr};
  Table.Minor = MinorVersion;
  std::ranges::fill(Table.Functions, reinterpret_cast<void *>(refuse));

  Table.ignore(Slot::PluginInitialize);
  Table.set(Slot::PluginAttributes,
            [](Arguments<List<const NamedValue>> *Call) -> Error * {
              static const std::array Attributes = {NamedValue::ofIntegers(
                  "stablehlo_current_version",
                  {Client::get().Python.StableHLOVersion, 3})};
              Call->Subject = Attributes;
              return nullptr;
            });
  addErrorsAndEvents(Table);
  addClient(Table);
  addArrays(Table, Orders);
  addExecutables(Table, Orders);
  return &Table;
}

// NOLINTNEXTLINE(readability-identifier-naming): PJRT's name.
TILE_PJRT_EXPORT const Interface *GetPjrtApi() {
  static const Interface *Table = createInterface();
  return Table;
}

/// Python calls this before JAX loads the plugin.
TILE_PJRT_EXPORT void tileConnect(const Host *Python) {
  Client::get().connect(*Python);
}

/// The number of a program that Python may forget, or -1.
TILE_PJRT_EXPORT int64_t tileTakeDropped() {
  Client &Slice = Client::get();
  std::scoped_lock Guard(Slice.Lock);
  if (Slice.Dropped.empty())
    return -1;
  int64_t Program = Slice.Dropped.back();
  Slice.Dropped.pop_back();
  return Program;
}
