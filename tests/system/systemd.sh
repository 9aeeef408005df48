#!/usr/bin/env bash
# Boots a Debian system with no network but its own loopback, and runs service.sh in it.
# usage: tests/system/systemd.sh PACKAGE
set -euo pipefail
source tests/system/roots.sh

fresh_root systemd
cp "$1" "$root/root/sidestep.deb"
cp tests/system/{service.sh,server.cjs} "$root/root/"
apt=(--setenv=DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends)
in_root "${apt[@]}" update
in_root "${apt[@]}" install systemd dbus procps curl wrk nodejs logrotate man-db certbot pebble \
  >/dev/null
in_root "${apt[@]}" install --download-only /root/sidestep.deb

cat >"$root/etc/systemd/system/test.service" <<'END'
[Unit]
Wants=dbus.service
SuccessAction=exit
FailureAction=exit

[Service]
ExecStart=/root/service.sh
WorkingDirectory=/root
StandardOutput=file:/root/test.log
RuntimeMaxSec=10min
END
status=0
nspawn --boot --private-network --console=passive -- --unit=test.service --show-status=no ||
  status=$?
cat "$root/root/test.log"
((status == 0)) && grep -qx 'all passed' "$root/root/test.log"
