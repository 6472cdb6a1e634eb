# shellcheck shell=bash
# Sourced by the other scripts: goes to the checkout's root, and sets up tools.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Tools and builds that are kept between runs, and between checkouts.
cache=${ZIPWISE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/zipwise}
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
mkdir -p "$cache"

have() { command -v "$1" >/dev/null; }

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

fail() {
  echo "error: $1" >&2
  exit 1
}

# Each argument is "PACKAGE=TEST". Installs the Debian packages whose test fails, or names them.
require() {
  local missing=() need root=()
  for need in "$@"; do
    eval "${need#*=}" &>/dev/null || missing+=("${need%%=*}")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || root=(sudo)
  if ! have apt-get || ! have "${root[0]:-apt-get}"; then
    fail "install these, or your system's packages of the same software: ${missing[*]}"
  fi
  step "Installing ${missing[*]}"
  "${root[@]}" apt-get update -qq
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Installs a conda-forge package in $cache/NAME, once.
from_conda_forge() {
  [[ -e $cache/$1/installed ]] && return
  step "Installing $1 from conda-forge"
  rm -rf "${cache:?}/$1"
  micromamba create --yes --quiet --prefix "$cache/$1" --channel conda-forge "$1"
  touch "$cache/$1/installed"
}

# Lets cargo build the hand-written GLSL, when given the arguments left in $shaderc. Debian's own
# shaderc cannot be loaded, so it is SHADERC_LIB_DIR's, conda-forge's, or built from source.
set_up_shaderc() {
  shaderc=()
  if [[ -n ${SHADERC_LIB_DIR:-} ]]; then
    return
  elif have micromamba; then
    from_conda_forge shaderc
    export SHADERC_LIB_DIR=$cache/shaderc/lib
    export LD_LIBRARY_PATH=$SHADERC_LIB_DIR${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    [[ -e $SHADERC_LIB_DIR/libshaderc_shared.so ]] ||
      ln -s libshaderc.so "$SHADERC_LIB_DIR/libshaderc_shared.so"
  else
    require "cmake=have cmake" "make=have make" "g++=have c++" "python3=have python3" "git=have git"
    echo "shaderc is built from source. That takes some minutes, once: cargo keeps the build."
    export CMAKE_POLICY_VERSION_MINIMUM=3.5
    shaderc=(--features vulkano-shaders/shaderc-build-from-source)
  fi
}

# The programs among the files that a cargo command builds.
programs() {
  cargo "$@" --message-format=json-render-diagnostics | sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}

# Builds the benchmarks in $target/release, with the peers named in ZIPWISE_PEERS.
build_benchmarks() {
  local peer default=glsl
  if have nvcc; then default+=" cuda"; fi
  cargo build --release --package zipwise-benches
  for peer in ${ZIPWISE_PEERS-$default}; do
    case $peer in
      cuda) benches/peers/cuda/build "$target/release/zipwise-peer-cuda" ;;
      glsl)
        set_up_shaderc
        cargo build --release --package zipwise-peer-glsl --features glsl "${shaderc[@]}"
        ;;
      massively)
        cargo build --release --locked --manifest-path benches/peers/massively/Cargo.toml \
          --target-dir "$target/massively"
        cp "$target/massively/release/zipwise-peer-massively" "$target/release"
        ;;
      *) fail "ZIPWISE_PEERS names \`$peer\`, but the choices are cuda, glsl and massively" ;;
    esac
  done
}

# The library's features, one on each line.
features() {
  sed --quiet '/^\[features\]/,/^$/s/^\([a-z-]*\) = .*/\1/p' Cargo.toml
}
