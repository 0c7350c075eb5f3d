//===- Parent.cpp - Tools that end with their caller ----------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Parent.h"
#include "llvm/Support/Process.h"
#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

void tile::endWithParent() {
  std::optional<std::string> Parent =
      llvm::sys::Process::GetEnv("TILE_PARENT_PID");
  if (!Parent)
    return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // It may have ended already.
  if (*Parent != std::to_string(getppid()))
    raise(SIGKILL);
}
