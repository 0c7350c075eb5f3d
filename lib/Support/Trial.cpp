//===- Trial.cpp - Tries a reader that may not survive --------------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "tile/Support/Trial.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include <csignal>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

/// The child writes the error, if any, and then this.
static constexpr StringLiteral Survived = "\n.";

[[noreturn]] static void runChild(int Pipe, size_t InputBytes,
                                  function_ref<Error()> Read) {
  // A crash must neither print, nor dump core, nor remove the parent's files.
  close(STDERR_FILENO);
  sys::Process::PreventCoreFiles();
  for (int Signal :
       {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGVTALRM})
    std::signal(Signal, SIG_DFL);
  // In CPU time, so that the load on the host does not matter. Sound input
  // takes a small fraction of this.
  constexpr size_t Second = 1'000'000;
  size_t Microseconds = Second / 2 + 2 * InputBytes;
  itimerval Limit = {
      {}, {time_t(Microseconds / Second), suseconds_t(Microseconds % Second)}};
  setitimer(ITIMER_VIRTUAL, &Limit, nullptr);

  raw_fd_ostream(Pipe, /*shouldClose=*/true) << toString(Read()) << Survived;
  _exit(0);
}

Error tile::tryInChildProcess(size_t InputBytes, function_ref<Error()> Read) {
  auto CannotStart = [] {
    return createStringError("cannot start a process: " + sys::StrError());
  };
  int Ends[2];
  if (pipe(Ends) != 0)
    return CannotStart();
  scope_exit CloseReader([&] { close(Ends[0]); });
  pid_t Child = fork();
  if (Child == 0)
    runChild(Ends[1], InputBytes, Read);
  close(Ends[1]);
  if (Child < 0)
    return CannotStart();

  SmallString<128> Answer;
  Error Failure = sys::fs::readNativeFileToEOF(Ends[0], Answer);
  sys::RetryAfterSignal(-1, waitpid, Child, nullptr, 0);
  if (Failure)
    return Failure;
  StringRef Message = Answer;
  if (!Message.consume_back(Survived))
    return createStringError("its structure is damaged");
  return Message.empty() ? Error::success() : createStringError(Message);
}
