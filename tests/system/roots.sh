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
  # Debian's installer writes this, and debootstrap does not.
  printf '127.0.0.1 localhost\n::1 localhost\n' >"$root/etc/hosts"
}

nspawn() {
  systemd-nspawn --quiet --directory="$root" --register=no --keep-unit "$@"
}

# Runs a command there, on this machine's network and with any CA that npm needs on it.
in_root() {
  local ca=${NODE_EXTRA_CA_CERTS:-}
  nspawn --as-pid2 --console=pipe --resolv-conf=copy-host \
    ${ca:+--bind-ro="$ca:/etc/extra-ca.pem" --setenv=NODE_EXTRA_CA_CERTS=/etc/extra-ca.pem} "$@"
}
