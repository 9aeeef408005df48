# shellcheck shell=bash
# Bare Debian systems in folders, for the tests beside this file. Needs root.

roots=${SIDESTEP_ROOTS:-$PWD/build/roots}

# Sets `root` to a new copy of the smallest Debian 12, which is fetched only once.
fresh_root() {
  if [[ ! -d $roots/base ]]; then
    rm -rf --one-file-system "$roots/partial"
    mkdir -p "$roots"
    debootstrap --variant=minbase bookworm "$roots/partial" >/dev/null
    mv "$roots/partial" "$roots/base"
  fi
  root=$roots/$1
  rm -rf --one-file-system "$root"
  cp -a "$roots/base" "$root"
}

nspawn() {
  systemd-nspawn --quiet --directory="$root" --register=no --keep-unit "$@"
}

# Runs a command there, on this machine's network.
in_root() {
  nspawn --as-pid2 --console=pipe --resolv-conf=copy-host "$@"
}
