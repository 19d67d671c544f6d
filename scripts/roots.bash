# What the checks share that work in roots: folders that hold a new Debian system. To be sourced,
# with `work` set to the folder for them, and `mirror` to Debian's archive or to nothing.
# shellcheck shell=bash disable=SC2154

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}
((EUID == 0)) || fail "debootstrap and chroot need root."

# enter ROOT CHROOT_OPTION COMMAND...: its mounts and its processes end with the command.
enter() {
  local root=$work/$1 option=$2
  shift 2
  mkdir -p "$root/proc" "$root/dev"
  # shellcheck disable=SC2016 # For the inner shell.
  unshare --mount --pid --fork --kill-child sh -ec '
    mount -t proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    root=$1 option=$2 && shift 2
    env -i PATH=/usr/local/bin:/usr/bin:/usr/sbin LANG=C.UTF-8 YEARWORM_OFFLINE=true \
      DEBIAN_FRONTEND=noninteractive chroot $option "$root" "$@"' sh "$root" "$option" "$@"
}

as_root() { enter "$1" "" bash -euo pipefail -c "$2"; }
as_user() { enter "$1" --userspec=ann env HOME=/home/ann bash -euo pipefail -c "cd; $2"; }
apt_install() { as_root "$1" "apt-get update -qq; apt-get install -qqy --no-install-recommends $2"; }

# new_root NAME SUITE
new_root() {
  local base=$work/base-$2
  if [[ ! -x $base/usr/bin/apt-get || -e $base/debootstrap ]]; then
    # shellcheck disable=SC2016 # apt fills this in.
    mirror=${mirror:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    [[ -n $mirror ]] || fail "apt knows no Debian archive here. Pass --mirror."
    rm -rf --one-file-system "$base"
    debootstrap --variant=minbase "$2" "$base" "$mirror"
  fi
  rm -rf --one-file-system "${work:?}/$1"
  cp -a "$base" "$work/$1"
  cp -L /etc/hosts /etc/resolv.conf "$work/$1/etc/"
  # On the host's network, the npm registry may take the host's own authorities.
  mkdir -p "$work/$1/usr/local/share"
  [[ ! -d /usr/local/share/ca-certificates ]] ||
    cp -r /usr/local/share/ca-certificates "$work/$1/usr/local/share/"
  # The root shares the host's network, where a packaged service must not start.
  printf '#!/bin/sh\nexit 101\n' >"$work/$1/usr/sbin/policy-rc.d"
  chmod +x "$work/$1/usr/sbin/policy-rc.d"
  as_root "$1" "useradd --create-home ann"
}
