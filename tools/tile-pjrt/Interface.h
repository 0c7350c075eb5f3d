//===- Interface.h - The binary interface of PJRT ---------------*- C++ -*-===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Version 0.90 of the C interface through which JAX uses a device. Its
// specification is xla/pjrt/c/pjrt_c_api.h in the OpenXLA project.
//
//===----------------------------------------------------------------------===//

#ifndef TILE_TOOLS_TILE_PJRT_INTERFACE_H
#define TILE_TOOLS_TILE_PJRT_INTERFACE_H

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tile::pjrt {

enum class Status : int32_t { // NOLINT(performance-enum-size)
  Ok = 0,
  InvalidArgument = 3,
  ResourceExhausted = 8,
  Unimplemented = 12,
};

/// The caller frees it. Null is success.
struct Error {
  Status Code;
  std::string Message;
};

inline Error *fail(Status Code, std::string Message) {
  return new Error{Code, std::move(Message)};
}

/// All work is over when its call returns, so an event holds nothing.
struct Event {};

template <typename T> struct List {
  List() = default;
  List(T *Items, size_t Count) : Items(Items), Count(Count) {}
  /*implicit*/ List(const auto &All) : Items(All.data()), Count(All.size()) {}
  T *begin() const { return Items; }
  T *end() const { return Items + Count; }

  T *Items = nullptr;
  size_t Count = 0;
};
using Text = List<const char>;

struct Extension {
  size_t Size;
  int32_t Kind;
  const Extension *Next;
};

/// Every structure that crosses the interface starts so.
struct Header {
  size_t Size;
  const Extension *Extensions;
};

struct NamedValue : Header {
  enum Kind : int32_t { Integer = 1, Integers, Float }; // NOLINT(*-enum-size)

  NamedValue(std::string_view Name, Kind Holds, size_t Count)
      : Header{sizeof(NamedValue), nullptr}, Name(Name), Holds(Holds),
        Number(0), Count(Count) {}
  static NamedValue ofInteger(std::string_view Name, int64_t Number) {
    NamedValue Named(Name, Integer, 1);
    Named.Number = Number;
    return Named;
  }
  static NamedValue ofIntegers(std::string_view Name, List<const int64_t> All) {
    NamedValue Named(Name, Integers, All.Count);
    Named.Numbers = All.Items;
    return Named;
  }
  static NamedValue ofFloat(std::string_view Name, double Real) {
    NamedValue Named(Name, Float, 1);
    Named.Real = float(Real);
    return Named;
  }

  Text Name;
  Kind Holds;
  union {
    int64_t Number;
    const int64_t *Numbers;
    float Real;
  };
  size_t Count;
};

/// Bytes that the caller gives back through the deleter.
struct Serialized {
  void set(std::string Contents) {
    Owner = new std::string(std::move(Contents));
    Bytes = *Owner;
    Deleter = [](std::string *Held) { delete Held; };
  }

  Text Bytes;
  std::string *Owner;
  void (*Deleter)(std::string *);
};

/// The arguments of a call, in order. Results are among them.
template <typename... Ts> struct Arguments;
template <typename A> struct Arguments<A> : Header {
  A Subject;
};
template <typename A, typename B> struct Arguments<A, B> : Header {
  A Subject;
  B Answer;
};

/// The position of each function that Tile has in the table of them all.
enum class Slot : uint8_t {
  ErrorDestroy,
  ErrorMessage,
  ErrorGetCode,
  PluginInitialize,
  PluginAttributes,
  EventDestroy,
  EventIsReady,
  EventError,
  EventAwait,
  EventOnReady,
  ClientCreate,
  ClientDestroy,
  ClientPlatformName,
  ClientProcessIndex,
  ClientPlatformVersion,
  ClientDevices,
  ClientAddressableDevices,
  ClientLookupDevice,
  ClientLookupAddressableDevice,
  ClientAddressableMemories,
  ClientCompile,
  ClientDefaultDeviceAssignment,
  ClientBufferFromHostBuffer,
  DeviceDescriptionId,
  DeviceDescriptionProcessIndex,
  DeviceDescriptionAttributes,
  DeviceDescriptionKind,
  DeviceDescriptionDebugString,
  DeviceDescriptionToString,
  DeviceGetDescription,
  DeviceIsAddressable,
  DeviceLocalHardwareId,
  DeviceAddressableMemories,
  DeviceDefaultMemory,
  DeviceMemoryStats,
  MemoryId,
  MemoryKind,
  MemoryDebugString,
  MemoryToString,
  MemoryAddressableByDevices,
  ExecutableDestroy,
  ExecutableName,
  ExecutableNumReplicas,
  ExecutableNumPartitions,
  ExecutableNumOutputs,
  ExecutableSizeOfGeneratedCodeInBytes,
  ExecutableGetCostAnalysis,
  ExecutableOutputMemoryKinds,
  ExecutableOptimizedProgram,
  LoadedExecutableDestroy = 50,
  LoadedExecutableGetExecutable,
  LoadedExecutableAddressableDevices,
  LoadedExecutableDelete,
  LoadedExecutableIsDeleted,
  LoadedExecutableExecute,
  BufferDestroy = 58,
  BufferElementType,
  BufferDimensions,
  BufferUnpaddedDimensions,
  BufferDynamicDimensionIndices,
  BufferOnDeviceSizeInBytes = 64,
  BufferDevice,
  BufferMemory,
  BufferDelete,
  BufferIsDeleted,
  BufferCopyToDevice,
  BufferToHostBuffer,
  BufferIsOnCpu,
  BufferReadyEvent,
  BufferUnsafePointer,
  CopyToDeviceStreamDestroy = 77,
  CopyToDeviceStreamAddChunk,
  CopyToDeviceStreamTotalBytes,
  CopyToDeviceStreamGranuleSize,
  CopyToDeviceStreamCurrentBytes,
  ExecutableOutputElementTypes = 90,
  ExecutableOutputDimensions,
  BufferCopyToMemory,
  ExecutableFingerprint = 94,
  ExecutableGetCompiledMemoryStats = 96,
  MemoryKindId,
  LoadedExecutableGetDeviceAssignment = 117,
};
constexpr size_t NumSlots = 128;

/// The functions of the extension for layouts.
struct Layouts : Extension {
  void *Destroy, *Serialize, *OfShape, *OfArray, *OfTopology, *OfResults;
};

struct Interface : Header {
  /// \p Function takes a pointer to its arguments, and may give an Error.
  void set(Slot At, auto Function) {
    Functions[size_t(At)] = reinterpret_cast<void *>(+Function);
  }

  /// For a function that cannot fail, and gives an answer about one subject.
  template <typename Subject, auto Get> void answer(Slot At) {
    using Answer = decltype(Get(std::declval<Subject &>()));
    set(At, [](Arguments<Subject *, Answer> *Call) -> Error * {
      Call->Answer = Get(*Call->Subject);
      return nullptr;
    });
  }

  template <typename Subject> void destroy(Slot At) {
    set(At, [](Arguments<Subject *> *Call) -> Error * {
      delete Call->Subject;
      return nullptr;
    });
  }

  void ignore(Slot At) {
    set(At, [](Header *) -> Error * { return nullptr; });
  }

  Header VersionHeader;
  int32_t Major, Minor;
  void *Functions[NumSlots];
};

} // namespace tile::pjrt

#endif // TILE_TOOLS_TILE_PJRT_INTERFACE_H
