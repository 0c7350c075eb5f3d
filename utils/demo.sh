#!/usr/bin/env bash
# Installs what is missing, builds, then compiles and runs an example kernel.
# Usage: utils/demo.sh [KERNEL [GENERATION]]
source "$(dirname "$0")/common.sh"
kernel=${1:-softmax}
mcpu=${2:-tpu-v5e}

utils/build.sh
install_python_packages
PATH=$PWD/build/bin:$PWD/build/venv/bin:$PATH

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

folder=build/demo/$kernel
show python examples/kernels.py "$kernel" "$folder" --mcpu "$mcpu"
cd "$folder"
inputs=()
for input in in*.npy; do inputs+=(-i "$input"); done
show llc-tile -mcpu="$mcpu" "$kernel.mlir" -o "$kernel.s"
show tile-sim "$kernel.s" "${inputs[@]}" -o out.npy --report --report=report.html

PYTHONPATH=$OLDPWD/examples python -B - "$kernel" <<'PYTHON'
import sys

import kernels
import numpy as np

example = kernels.EXAMPLES[sys.argv[1]]()
if not example.is_right(example.load_result("out.npy")):
    sys.exit("The result differs from NumPy's.")
PYTHON
echo
echo "The result agrees with NumPy. The assembly and report.html are in $folder."
