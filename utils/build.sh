#!/usr/bin/env bash
# Installs what is missing and builds the tools into build/bin.
# Arguments name other targets to build instead.
source "$(dirname "$0")/common.sh"

install_packages ccache clang-22 cmake libgtest-dev libmlir-22-dev \
  libzstd-dev lld-22 llvm-22-dev llvm-22-tools mlir-22-tools ninja-build python3 \
  zlib1g-dev
[[ -e build/build.ninja ]] || cmake --preset default
# A compiler job keeps its core busy, so more jobs than cores only cost memory.
ninja -C build -j "$(nproc)" "${@:-tools/all}"
