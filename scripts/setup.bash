# What the scripts share: installing packages and compiling. To be sourced.
# shellcheck shell=bash

top=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build_dir=${YEARWORM_BUILD_DIR:-$top/build}
[[ $build_dir == /* ]] || build_dir=$PWD/$build_dir

# Everything here speaks on standard error, which leaves standard output to the game.
say() { printf '%s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

# packages_in LIST...: the names in scripts/packages/LIST.txt.
packages_in() {
  local list
  for list; do
    sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$top/scripts/packages/$list.txt"
  done | sort -u
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# install_packages LIST...: on another system it installs nothing, and advises if the build fails.
install_packages() {
  local wanted missing as_root=()
  mapfile -t wanted < <(packages_in "$@")
  if ! is_debian_12; then
    advice="This is not Debian 12, so nothing was installed. Install this system's equivalents of
these Debian packages, and run the command again:

$(fold -s -w 76 <<<"${wanted[*]}" | sed 's/^/  /')"
    return
  fi
  mapfile -t missing < <(
    # shellcheck disable=SC2016 # dpkg-query fills these in.
    dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
      sed -n 's/^installed //p' | sort -u | comm -13 - <(printf '%s\n' "${wanted[@]}"))
  ((${#missing[@]})) || return 0

  say "Yearworm needs these Debian packages: ${missing[*]}"
  if ((EUID == 0)); then
    say "Installing them with apt-get."
  elif command -v sudo >/dev/null; then
    say "Installing them with sudo apt-get."
    as_root=(sudo)
  else
    fail "There is no sudo here. As root, run this, and then try again:
  $(printf '%q ' "$top/scripts/install-packages")${missing[*]}"
  fi
  "${as_root[@]}" "$top/scripts/install-packages" "${missing[@]}" </dev/null >&2 ||
    fail "The packages could not be installed."
}

# A job for each core, as far as there are 1.5 GB of memory for it.
job_count() {
  local cores by_memory
  cores=$(nproc)
  by_memory=$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE) / 1500000000))
  echo $((by_memory < 1 ? 1 : by_memory < cores ? by_memory : cores))
}

# configure [NAME=VALUE...]: runs CMake unless the build folder has these settings already.
configure() {
  local setting current=true
  [[ -f $build_dir/build.ninja ]] || current=false
  for setting; do
    grep -qsx "${setting%%=*}:[A-Z]*=${setting#*=}" "$build_dir/CMakeCache.txt" || current=false
  done
  # CMake refuses a folder that was configured before the checkout moved.
  if ! grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$top" "$build_dir/CMakeCache.txt"; then
    rm -f "$build_dir/CMakeCache.txt"
    current=false
  fi
  $current || cmake -S "$top" -B "$build_dir" -G Ninja --log-level=WARNING "${@/#/-D}" >&2 ||
    fail "${advice:-CMake could not configure the build.}"
}

# compile TARGET...: one at a time in a build folder, so that two terminals can start at once.
compile() {
  [[ -e $build_dir/.ninja_log ]] || say "Compiling Yearworm. The first time takes some minutes."
  flock "$build_dir" ninja -C "$build_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(job_count)}" "$@" \
    </dev/null >&2 || fail "${advice:-The build failed.}"
}

# run_tests [PYTEST_ARGUMENT...]: on the programs in the build folder.
run_tests() {
  local python=/usr/bin/python3 # The one that sees Debian's packages.
  is_debian_12 || python=python3
  (($#)) || ctest --test-dir "$build_dir" --output-on-failure --no-tests=error -j "$(nproc)"
  (cd "$top" && YEARWORM_BIN_DIR=$build_dir/bin "$python" -m pytest "$@")
}
