# shellcheck shell=bash
# What the other scripts share: the packages that each needs, and the way to build.
# Sourcing this file moves to the repository's root. apt runs only when a package is missing, so a machine that has
# them all needs neither root nor a network.

cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." || exit

# Debian's names. Each group includes the ones before it.
packages_for() {
  echo gcc libc6-dev make cmake pkg-config libopenmpi-dev openmpi-bin libhdf5-dev hdf5-tools libyaml-dev \
    libarchive-dev zlib1g-dev libzstd-dev libsimde-dev libssl-dev libjansson-dev libutf8proc-dev libxxhash-dev xz-utils \
    libsqlite3-dev gnuplot-nox
  [[ $1 == build ]] && return
  echo python3
  [[ $1 == accuracy ]] && return
  echo g++ libcmocka-dev python3-h5py python3-pandas python3-xarray python3-netcdf4 python3-h5netcdf chromium poppler-utils \
    slurmctld slurmd slurm-client munge dpkg-dev file groff-base
  [[ $1 == test ]] && return
  echo clang-format clang-tidy shellcheck mypy git
  [[ $1 == lint ]] && return
  echo clang libclang-rt-dev procps
}

say() { printf '== %s\n' "$*" >&2; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

is_installed() { dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed; }

# install_packages build|accuracy|test|lint|fuzz
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "There is no apt here. If a step fails, install your system's equivalents of: $(packages_for "$1" | xargs)"
    return
  fi
  for package in $(packages_for "$1"); do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing, and so is sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One unreachable source fails the update, though the others may well have all that we need.
  "${apt[@]}" update || say "apt-get update failed; trying with the lists that it has"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install the packages. As root, run: apt-get install ${missing[*]}"
}

# configure FOLDER [CMAKE OPTION]...
configure() {
  local folder=$1
  shift
  # CMake refuses a cache that was made before the checkout was moved or copied.
  if [[ -f $folder/CMakeCache.txt ]] && ! grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$PWD" "$folder/CMakeCache.txt"; then
    rm -rf "$folder/CMakeCache.txt" "$folder/CMakeFiles"
  fi
  cmake -S "$PWD" -B "$PWD/$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "$@" >&2
}

# compile FOLDER [TARGET]
compile() { cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" ${2:+--target "$2"} >&2; }

# Leaves build/warpfarm. A folder that scripts/test configured keeps its options, so nothing is compiled twice.
build_program() {
  if [[ -f build/CMakeCache.txt ]]; then configure build; else configure build -DBUILD_TESTING=OFF; fi
  compile build warpfarm
}
