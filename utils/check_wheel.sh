#!/usr/bin/env bash
# Tries a wheel in a fresh Debian root that has no LLVM. It must run as root.
# Usage: utils/check_wheel.sh WHEEL
wheel=$(realpath "${1:?name the wheel to check}")
source "$(dirname "$0")/common.sh"

install_packages debootstrap
install_python_packages
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | sort -u)
debootstrap --variant=minbase --include=python3 bookworm "$root" "$mirror" >/dev/null
build/venv/bin/pip install --quiet --target "$root/opt/tile" "$wheel"

sed -n '/^```python$/,/^```$/{/^```/!p}' README.md >"$root/readme.py"
sed -n '/^```llvm$/,/^```$/{/^```/!p}' README.md >"$root/add.ll"
cat >"$root/device.py" <<'PYTHON'
import jax, jax.numpy as jnp

assert [device.platform for device in jax.devices()] == ["tpu"] * 4
assert jnp.arange(1000).sum() == 499500
PYTHON

# The tools reach their input files through /dev/fd, which needs /proc.
unshare --mount --root="$root" --mount-proc env -i HOME=/root PATH=/usr/bin \
  PYTHONPATH=/opt/tile JAX_PLATFORMS=cpu TPU_SKIP_MDS_QUERY=1 bash -ec '
    python3 readme.py
    TILE_TPU=v6e:2x2 python3 device.py
    python3 /opt/tile/bin/llc-tile -mcpu=tpu-v6e add.ll -o - | grep vadd.bf16'
echo "The wheel works without LLVM."
