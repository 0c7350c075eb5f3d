//===- SanitizerOptions.cpp - Defaults of the sanitizer build -------------===//
//
// Part of the Tile project, under the Apache License v2.0 with LLVM Exceptions.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// NOLINTBEGIN(readability-identifier-naming)
//
//===----------------------------------------------------------------------===//

/// LLVM's allocators poison their slabs in inline code, but the installed
/// libraries are not instrumented, and so never unpoison what they take.
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:allocator_may_return_null=1";
}

extern "C" const char *__ubsan_default_options() {
  return "print_stacktrace=1";
}

// NOLINTEND(readability-identifier-naming)
