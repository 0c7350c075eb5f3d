//===- HostTransfer.cpp - Arrays that a run exchanges ---------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "HostTransfer.h"
#include "DeviceArray.h"
#include "System.h"

using namespace llvm;
using namespace tile;
using namespace tile::sim;

Error sim::moveChannel(Core &C, uint32_t Channel, bool ToHost) {
  if (!C.Options.Transfer)
    return createStringError("the program calls its host, as only JAX's device "
                             "and 'tile-sim --serve' allow");
  const auto &Buffers = C.Code.getInfo().Buffers;
  auto Buffer = find_if(Buffers, [&](const BufferInfo &Next) {
    return Next.Channel == Channel && Next.Space != Semaphores;
  });
  if (Buffer == Buffers.end())
    return createStringError("no buffer has channel " + Twine(Channel));
  Expected<DeviceArray> Array = DeviceArray::create(*Buffer, nullptr, C.Gen);
  if (!Array)
    return Array.takeError();
  HostType Type = cantFail(Array->readType(C.Memories));
  std::vector<uint8_t> Data(*Type.getSizeInBytes());
  if (ToHost)
    Array->read(Type, C.Memories, Data);
  if (Error Failure = C.Options.Transfer(C.Home.Number, Channel, ToHost, Data))
    return Failure;
  if (!ToHost)
    Array->write({Buffer->Name, Type, Data, nullptr}, C.Memories);
  return Error::success();
}
