#!/usr/bin/env bash
# Checks the format and style of all C++ and Python code.
# Arguments are regular expressions that pick the files for clang-tidy.
source "$(dirname "$0")/common.sh"

install_packages clang-format-22 clang-tidy-22
install_python_packages
# clang-tidy needs the generated and precompiled headers.
utils/build.sh all

git ls-files -z '*.cpp' '*.h' | xargs -0 clang-format-22 --dry-run --Werror
build/venv/bin/ruff check
build/venv/bin/ruff format --check
git ls-files -z '*.py' ':!test' | xargs -0 build/venv/bin/mypy
run-clang-tidy-22 -quiet -hide-progress -p build "${@:-/(lib|tools|unittests)/.*\.cpp$}"
