#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test.
source "$(dirname "$0")/common.sh"

utils/build.sh all
install_python_packages
install_newest_jax

lit=(/usr/lib/llvm-22/bin/lit --succinct --verbose)
"${lit[@]}" build/test
for mcpu in tpu-v2 tpu-v3 tpu-v4 tpu-v5p tpu-v6e tpu-7x; do
  echo "Execution tests on $mcpu"
  "${lit[@]}" --param mcpu=$mcpu build/test/{CodeGen/{Instructions,Kernels},Execute}
done
echo "Tests that use JAX, under the newest"
"${lit[@]}" --param python="$PWD/build/venv-newest/bin/python" \
  build/test/{Docs/{listings,readme}.py,Execute/{Kernel,StableHLO,Vector},Import,Kernel,Programs,Python,Slices/{collectives,kernels}.py}
