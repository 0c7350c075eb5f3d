# Sourced by the other scripts, which then run in the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# JAX only lowers programs here, so it must not look for a TPU.
export JAX_PLATFORMS=cpu TPU_SKIP_MDS_QUERY=1

# Installs those of the named Debian packages that are missing.
install_packages() {
  local missing=() package
  for package; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Lets the Python environment $1 import tile_tpu from this checkout.
link_package() {
  local folder
  folder=$("$1/bin/python" -c 'import site; print(site.getsitepackages()[0])')
  echo "$PWD/python" >"$folder/tile_tpu.pth"
}

# Makes the Python environment build/venv, or brings it up to date.
install_python_packages() {
  if ! cmp -s utils/requirements.txt build/venv/requirements.txt; then
    install_packages python3-venv
    python3 -m venv build/venv
    build/venv/bin/pip install --quiet -r utils/requirements.txt
    cp utils/requirements.txt build/venv/
  fi
  link_package build/venv
}

# Likewise for build/venv-newest, which has the newest JAX.
install_newest_jax() {
  local folder=build/venv-newest
  if ! cmp -s utils/requirements-newest.txt $folder/requirements.txt; then
    build/venv/bin/python utils/install_python.py 3.12 "$PWD/$folder"
    $folder/bin/python -m pip install --quiet --root-user-action=ignore \
      -r utils/requirements-newest.txt
    cp utils/requirements-newest.txt $folder/requirements.txt
  fi
  link_package $folder
}
