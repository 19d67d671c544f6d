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

# The active conda environment, if it was made from scripts/packages/environment.yml. Another one,
# such as "base", is taken off the PATH, or its libraries would be mixed with the system's.
conda_prefix=''
if [[ -n ${CONDA_PREFIX-} && -x $CONDA_PREFIX/bin/grpc_cpp_plugin && -x $CONDA_PREFIX/bin/g++ ]]; then
  conda_prefix=$CONDA_PREFIX
elif [[ -n ${CONDA_PREFIX-} ]]; then
  PATH=${PATH//"$CONDA_PREFIX/bin:"/}
fi

conda_advice="On any Linux, and without root, conda-forge has all that Yearworm needs:
  micromamba create -f $(printf %q "$top")/scripts/packages/environment.yml
  micromamba activate yearworm
Then run this command again. conda and mamba work too, with \"env create\"."

uses_apt() { [[ -z $conda_prefix ]] && command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

# install_packages LIST...: with apt, whatever the system is called. Without apt it installs
# nothing, and advises if the build fails.
install_packages() {
  local wanted missing as_root=()
  mapfile -t wanted < <(packages_in "$@")
  if [[ -n $conda_prefix ]]; then
    return
  elif ! uses_apt; then
    advice="This system has no apt, so nothing was installed. $conda_advice"
    return
  fi
  mapfile -t missing < <(
    # shellcheck disable=SC2016 # dpkg-query fills these in.
    dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
      sed -n 's/^installed //p' | sort -u | comm -13 - <(printf '%s\n' "${wanted[@]}"))
  ((${#missing[@]})) || return 0

  say "Yearworm needs these packages: ${missing[*]}"
  if ((EUID == 0)); then
    say "Installing them with apt-get."
  elif command -v sudo >/dev/null; then
    say "Installing them with sudo apt-get."
    as_root=(sudo)
  else
    fail "There is no sudo here. As root, run this, and then try again:
  $(printf '%q ' "$top/scripts/install-packages")${missing[*]}
$conda_advice"
  fi
  "${as_root[@]}" "$top/scripts/install-packages" "${missing[@]}" </dev/null >&2 ||
    fail "The packages could not be installed. $conda_advice"
}

# A job for each core, as far as there are 1.5 GB of memory for it.
job_count() {
  local cores by_memory
  cores=$(nproc)
  by_memory=$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE) / 1500000000))
  echo $((by_memory < 1 ? 1 : by_memory < cores ? by_memory : cores))
}

# cached NAME: the value of one of CMake's settings in the build folder.
cached() { sed -n "s/^$1:[A-Z]*=//p" "$build_dir/CMakeCache.txt" 2>/dev/null || true; }

# configure [NAME=VALUE...]: runs CMake unless the build folder has these settings already.
configure() {
  local setting current=true
  [[ -f $build_dir/build.ninja ]] || current=false
  for setting; do
    [[ $(cached "${setting%%=*}") == "${setting#*=}" ]] || current=false
  done
  # CMake refuses a folder that was configured before the checkout moved, and it would keep the
  # compiler and the libraries that it found in another environment.
  if [[ $(cached CMAKE_HOME_DIRECTORY) != "$top" || $(cached YEARWORM_CONDA) != "$conda_prefix" ]]; then
    rm -rf "$build_dir/CMakeCache.txt" "$build_dir/CMakeFiles"
    current=false
  fi
  $current || cmake -S "$top" -B "$build_dir" -G Ninja --log-level=WARNING \
    "${@/#/-D}" "-DYEARWORM_CONDA=$conda_prefix" >&2 ||
    fail "${advice:-CMake could not configure the build.}"
}

# compile TARGET...: one at a time in a build folder, so that two terminals can start at once.
compile() {
  [[ -e $build_dir/.ninja_log ]] || say "Compiling Yearworm. The first time takes some minutes."
  flock "$build_dir" ninja -C "$build_dir" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(job_count)}" "$@" \
    </dev/null >&2 || fail "${advice:-The build failed.}"
}

# run_tests [PYTEST_ARGUMENT...]: on the programs in the build folder. The tests often wait, so two
# files run at once for each core, up to eight.
run_tests() {
  local python=/usr/bin/python3 # The one that sees the system's packages.
  local jobs=${YEARWORM_TEST_JOBS:-$(($(nproc) < 4 ? 2 * $(nproc) : 8))}
  uses_apt || python=python3
  (($#)) || ctest --test-dir "$build_dir" --output-on-failure --no-tests=error -j "$(nproc)"
  (cd "$top" && YEARWORM_BIN_DIR=$build_dir/bin "$python" -m pytest -n "$jobs" --dist loadfile "$@")
}
