//===- Executables.cpp - Compiling and running ----------------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Plugin.h"
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

using namespace tile::pjrt;

namespace {
/// The sizes in bytes that memory_analysis() gives.
struct Footprint {
  int64_t Code, Arguments, Results, Aliased, Temporaries;
  int64_t OnHost[5];
  int64_t Peak, Total;
};

struct Program {
  explicit Program(const Reply &Compiled);
  ~Program();

  int64_t Number;
  std::string Name, Source, Assignment;
  int64_t NumReplicas;
  std::vector<Device *> Devices;
  Footprint Sizes = {};
  std::vector<int64_t> ArgumentBytes, Donated;
  /// As on the first device.
  std::vector<ArrayType> Results;
  // The same again, in the lists that JAX points into.
  std::vector<int32_t> Elements;
  std::vector<int64_t> Dimensions;
  std::vector<size_t> Ranks, KindLengths;
  std::vector<const char *> Kinds;
  std::vector<Layout> Orders;
  std::vector<Layout *> OrderList;
  std::once_flag IsAnalyzed;
  std::vector<NamedValue> Costs;
};

/// It serves as a loaded executable too.
struct Executable {
  std::shared_ptr<Program> Shared;
  bool IsDeleted = false;
};

struct Code : Header {
  List<char> Bytes;
  Text Format;
};

struct Chunk {
  void *Bytes;
  size_t Count;
  void (*Deleter)(void *Bytes, void *Context);
  void *Context;
};

/// Where the host puts what the program receives.
struct Stream {
  char *Bytes;
  int64_t Total, Filled = 0;
};

template <typename Function> struct Callback {
  int64_t Channel;
  void *Context;
  Function *Call;
};
using MakeError = Error *(*)(Status, const char *, size_t);
using Sender = Callback<Error *(Chunk *, MakeError *, size_t, bool, void *)>;
using Receiver = Callback<void(Stream *, void *)>;
} // namespace

/// The start of the options of a run.
struct tile::pjrt::Transfers : Header {
  Sender **Senders;
  Receiver **Receivers;
  size_t NumSenders, NumReceivers;
  int32_t Launch;
  List<const int64_t> NotDonated;
};

/// The numbers are the program's own and five sizes; the arguments' sizes and
/// the donated ones, each list after its length; and for each result its
/// element type, its memory and the list of its dimensions.
Program::Program(const Reply &Compiled)
    : Name(Compiled.Words),
      Source(Compiled.Source.begin(), Compiled.Source.end()),
      Assignment(Compiled.Assignment.begin(), Compiled.Assignment.end()) {
  const int64_t *Next = Compiled.Numbers.begin();
  auto TakeList = [&] {
    const int64_t *First = Next + 1;
    Next = First + *Next;
    return std::vector<int64_t>(First, Next);
  };
  for (int64_t *Field : {&Number, &NumReplicas, &Sizes.Code, &Sizes.Arguments,
                         &Sizes.Results, &Sizes.Aliased, &Sizes.Temporaries})
    *Field = *Next++;
  Sizes.Peak = Sizes.Total =
      Sizes.Arguments + Sizes.Results + Sizes.Temporaries - Sizes.Aliased;
  for (int64_t Position : TakeList())
    Devices.push_back(Client::get().Devices[Position]);
  ArgumentBytes = TakeList();
  Donated = TakeList();
  while (Next != Compiled.Numbers.end()) {
    ArrayType &Result = Results.emplace_back();
    Result.Element = int32_t(*Next++);
    Result.Place = &Devices.front()->Memories[*Next++];
    Result.Shape = TakeList();
    Elements.push_back(Result.Element);
    Dimensions.insert(Dimensions.end(), Result.Shape.begin(),
                      Result.Shape.end());
    Ranks.push_back(Result.Shape.size());
    Kinds.push_back(Result.Place->Kind.begin());
    KindLengths.push_back(Result.Place->Kind.size());
    Orders.push_back({Result.Shape.size()});
  }
  for (Layout &Order : Orders)
    OrderList.push_back(&Order);
}

Program::~Program() {
  Client &Slice = Client::get();
  std::scoped_lock Guard(Slice.Lock);
  Slice.Dropped.push_back(Number);
}

static Error *getError(const Reply &Answer) {
  return Answer.Code == Status::Ok ? nullptr : fail(Answer.Code, Answer.Words);
}

static Error *compile(Header *Start) {
  struct Compilation : Header {
    Client *Slice;
    Code *Source;
    Text Options;
    Executable *Made;
  } *Call = static_cast<Compilation *>(Start);
  List<char> Bytes = Call->Source->Bytes;
  Reply Answer = {};
  Call->Slice->Python.Compile(Bytes.Items, Bytes.Count, Call->Options.Items,
                              Call->Options.Count, &Answer);
  if (Error *Failure = getError(Answer))
    return Failure;
  Call->Made = new Executable{std::make_shared<Program>(Answer)};
  return nullptr;
}

namespace {
/// The arrays of one run, on all its devices.
struct Operands {
  Error *take(const Program &Compiled, Array *const *Arguments,
              const Transfers &Options);
  Error *allocate(const Program &Compiled, Device &Chip);

  std::vector<std::shared_ptr<Storage>> Held;
  std::vector<std::unique_ptr<Array>> Results;
  std::vector<void *> Inputs, Outputs;
};
} // namespace

Error *Operands::take(const Program &Compiled, Array *const *Arguments,
                      const Transfers &Options) {
  size_t First = Held.size();
  for (Array *Given : std::span(Arguments, Compiled.ArgumentBytes.size())) {
    if (Given->Type.getBytes() != Compiled.ArgumentBytes[Held.size() - First])
      return fail(Status::InvalidArgument, "an argument has the wrong size");
    if (!Held.emplace_back(Given->Contents))
      return refuseDeleted();
    Inputs.push_back(Held.back()->Bytes);
  }
  // A result can have the HBM of a donated array, which the run still reads.
  for (int64_t Position : Compiled.Donated) {
    if (std::ranges::count(Options.NotDonated, Position))
      continue;
    Arguments[Position]->Contents.store(nullptr);
    Storage &Freed = *Held[First + Position];
    Freed.Owner->UsedBytes -= std::exchange(Freed.HbmBytes, 0);
  }
  return nullptr;
}

Error *Operands::allocate(const Program &Compiled, Device &Chip) {
  for (ArrayType Type : Compiled.Results) {
    Type.Place = &Chip.Memories[Type.Place->KindNumber];
    if (Error *Failure = Array::create(Type, Results.emplace_back()))
      return Failure;
    Outputs.push_back(Results.back()->Contents.load()->Bytes);
  }
  return Chip.reserve(0, Compiled.Sizes.Temporaries);
}

static Error *execute(Header *Start) {
  struct Execution : Header {
    Executable *Loaded;
    Transfers *Options;
    Array *const *const *Arguments;
    size_t NumDevices, NumArguments;
    Array **const *Results;
    Event **Done;
  } *Call = static_cast<Execution *>(Start);
  const Program &Compiled = *Call->Loaded->Shared;
  if (Call->NumDevices != Compiled.Devices.size() ||
      Call->NumArguments != Compiled.ArgumentBytes.size())
    return fail(Status::InvalidArgument, "the program takes other arguments");
  Operands Arrays;
  for (size_t Number = 0; Number != Call->NumDevices; ++Number) {
    if (Error *Failure =
            Arrays.take(Compiled, Call->Arguments[Number], *Call->Options))
      return Failure;
    if (Error *Failure = Arrays.allocate(Compiled, *Compiled.Devices[Number]))
      return Failure;
  }

  Reply Answer = {};
  Client::get().Python.Run(Compiled.Number, Arrays.Inputs.data(),
                           Arrays.Outputs.data(), Call->Options, &Answer);
  if (Error *Failure = getError(Answer))
    return Failure;
  auto Next = Arrays.Results.begin();
  for (size_t Number = 0; Number != Call->NumDevices; ++Number) {
    for (Array *&Result :
         std::span(Call->Results[Number], Compiled.Results.size()))
      Result = Next++->release();
    if (Call->Done)
      Call->Done[Number] = new Event;
  }
  return nullptr;
}

template <typename T>
static const T *findCallback(T **Lists, size_t Count, int64_t Channel) {
  for (size_t Index = 0; Index != Count; ++Index)
    if ((*Lists)[Index].Channel == Channel)
      return &(*Lists)[Index];
  return nullptr;
}

/// Gives a copy of what the program sent to JAX. Returns null, or a message
/// that lasts until the thread's next call.
TILE_PJRT_EXPORT const char *tileSend(Transfers *Run, int64_t Number,
                                      int64_t Channel, const void *Bytes,
                                      size_t Count) {
  const Sender *To =
      findCallback(Run->Senders + Number, Run->NumSenders, Channel);
  if (!To)
    return "the host does not listen on this channel";
  Chunk Sent{std::memcpy(std::malloc(Count + 1), Bytes, Count), Count,
             [](void *Owned, void *) { std::free(Owned); }, nullptr};
  MakeError Make = [](Status Code, const char *Message, size_t Length) {
    return fail(Code, {Message, Length});
  };
  thread_local std::unique_ptr<Error> Failure;
  Failure.reset(To->Call(&Sent, &Make, Count, /*done=*/true, To->Context));
  return Failure ? Failure->Message.c_str() : nullptr;
}

/// JAX has its answer ready, since a send has already made the call.
TILE_PJRT_EXPORT const char *tileReceive(Transfers *Run, int64_t Number,
                                         int64_t Channel, char *Bytes,
                                         int64_t Count) {
  Stream Target{Bytes, Count};
  if (const Receiver *From =
          findCallback(Run->Receivers + Number, Run->NumReceivers, Channel))
    From->Call(&Target, From->Context);
  return Target.Filled == Count ? nullptr
                                : "the host gave no array on this channel";
}

static void addStreams(Interface &Table) {
  Table.ignore(Slot::CopyToDeviceStreamDestroy);
  Table.answer<Stream, [](Stream &To) { return To.Total; }>(
      Slot::CopyToDeviceStreamTotalBytes);
  Table.answer<Stream, [](Stream &To) { return To.Filled; }>(
      Slot::CopyToDeviceStreamCurrentBytes);
  Table.answer<Stream, [](Stream &) { return int64_t(1); }>(
      Slot::CopyToDeviceStreamGranuleSize);
  struct Addition {
    Stream *To;
    Chunk *Next;
  };
  Table.set(Slot::CopyToDeviceStreamAddChunk,
            [](Arguments<Addition, Event *> *Call) -> Error * {
              auto [To, Next] = Call->Subject;
              bool Fits = int64_t(Next->Count) <= To->Total - To->Filled;
              if (Fits) {
                std::copy_n(static_cast<char *>(Next->Bytes), Next->Count,
                            To->Bytes + To->Filled);
                To->Filled += int64_t(Next->Count);
                Call->Answer = new Event;
              }
              Next->Deleter(Next->Bytes, Next->Context);
              return Fits ? nullptr
                          : fail(Status::InvalidArgument,
                                 "the array is too large");
            });
}

namespace {
/// These lists start with their length.
template <typename A, typename B = void> struct Lists {
  size_t Count;
  const A *First;
  const B *Second;
};
template <typename A> struct Lists<A> {
  size_t Count;
  const A *First;
};
} // namespace

static Error *analyzeCosts(Arguments<Executable *, Lists<NamedValue>> *Call) {
  Program &Compiled = *Call->Subject->Shared;
  Reply Answer = {};
  Client::get().Python.Analyze(Compiled.Number, &Answer);
  if (Error *Failure = getError(Answer))
    return Failure;
  std::call_once(Compiled.IsAnalyzed, [&] {
    const double *Next = Answer.Reals.begin();
    for (const char *Name :
         {"flops", "bytes accessed", "optimal_seconds", "seconds"})
      Compiled.Costs.push_back(NamedValue::ofFloat(Name, *Next++));
  });
  Call->Answer = {Compiled.Costs.size(), Compiled.Costs.data()};
  return nullptr;
}

/// JAX asks first for the size, and then for the bytes.
static Error *copySource(Arguments<Executable *, Code *> *Call) {
  const std::string &Source = Call->Subject->Shared->Source;
  Code &Wanted = *Call->Answer;
  Wanted.Format = std::string_view("mlir");
  if (!Wanted.Bytes.Items)
    Wanted.Bytes.Count = Source.size();
  else
    Source.copy(Wanted.Bytes.Items, Wanted.Bytes.Count);
  return nullptr;
}

static void addResults(Interface &Table, Layouts &Orders) {
  Table.answer<Executable, [](Executable &E) {
    return E.Shared->Results.size();
  }>(Slot::ExecutableNumOutputs);
  Table.answer<Executable, [](Executable &E) {
    return List<const int32_t>(E.Shared->Elements);
  }>(Slot::ExecutableOutputElementTypes);
  Table.answer<Executable, [](Executable &E) {
    Program &P = *E.Shared;
    return Lists<int64_t, size_t>{P.Ranks.size(), P.Dimensions.data(),
                                  P.Ranks.data()};
  }>(Slot::ExecutableOutputDimensions);
  Table.answer<Executable, [](Executable &E) {
    Program &P = *E.Shared;
    return Lists<const char *, size_t>{P.Kinds.size(), P.Kinds.data(),
                                       P.KindLengths.data()};
  }>(Slot::ExecutableOutputMemoryKinds);
  Orders.OfResults = reinterpret_cast<void *>(
      +[](Arguments<Executable *, Lists<Layout *>> *Call) -> Error * {
        const std::vector<Layout *> &All = Call->Subject->Shared->OrderList;
        Call->Answer = {All.size(), All.data()};
        return nullptr;
      });
}

void tile::pjrt::addExecutables(Interface &Table, Layouts &Orders) {
  Table.set(Slot::ClientCompile, compile);
  Table.set(Slot::LoadedExecutableExecute, execute);
  Table.destroy<Executable>(Slot::ExecutableDestroy);
  Table.destroy<Executable>(Slot::LoadedExecutableDestroy);
  Table.answer<Executable, [](Executable &E) { return new Executable(E); }>(
      Slot::LoadedExecutableGetExecutable);
  Table.set(Slot::LoadedExecutableDelete,
            [](Arguments<Executable *> *Call) -> Error * {
              Call->Subject->IsDeleted = true;
              return nullptr;
            });
  Table.answer<Executable, [](Executable &E) { return E.IsDeleted; }>(
      Slot::LoadedExecutableIsDeleted);
  Table.set(Slot::LoadedExecutableGetDeviceAssignment,
            [](Arguments<Executable *, Serialized> *Call) -> Error * {
              Call->Answer.set(Call->Subject->Shared->Assignment);
              return nullptr;
            });

  Table.answer<Executable, [](Executable &E) { return Text(E.Shared->Name); }>(
      Slot::ExecutableName);
  Table.answer<Executable, [](Executable &E) {
    return List<Device *const>(E.Shared->Devices);
  }>(Slot::LoadedExecutableAddressableDevices);
  Table.answer<Executable, [](Executable &E) { return E.Shared->NumReplicas; }>(
      Slot::ExecutableNumReplicas);
  Table.answer<Executable, [](Executable &E) {
    return std::ssize(E.Shared->Devices) / E.Shared->NumReplicas;
  }>(Slot::ExecutableNumPartitions);
  Table.answer<Executable, [](Executable &) { return Text(); }>(
      Slot::ExecutableFingerprint);
  Table.answer<Executable, [](Executable &E) { return E.Shared->Sizes.Code; }>(
      Slot::ExecutableSizeOfGeneratedCodeInBytes);
  Table.answer<Executable, [](Executable &E) { return E.Shared->Sizes; }>(
      Slot::ExecutableGetCompiledMemoryStats);
  Table.set(Slot::ExecutableGetCostAnalysis, analyzeCosts);
  Table.set(Slot::ExecutableOptimizedProgram, copySource);
  addResults(Table, Orders);
  addStreams(Table);
}
