#!/usr/bin/env bash
# The package's life under real systemd. systemd.sh runs this in a system that it then throws away.
set -Eeuo pipefail
[[ $(systemd-detect-virt --container) == systemd-nspawn ]] || exit 2
trap 'echo "FAILED at line $LINENO: $BASH_COMMAND"; journalctl --no-pager -n 30' ERR

config=/etc/sidestep/sidestep.yaml

eventually() {
  local deadline=$((SECONDS + 40))
  until "$@" &>/dev/null; do
    ((SECONDS < deadline)) || return
    sleep 0.1
  done
}
fails() { ! "$@"; }
property() { systemctl show --value --property "$1" sidestep; }
get() { curl --silent --show-error --fail --max-time 20 "$@"; }
journal() { journalctl --sync && journalctl --unit sidestep --output cat; }
times_logged() { journal | grep -c -- "$1" || true; }
logged() { (($(times_logged "$1") >= ${2:-1})); }
daemons_are() { [[ $(pgrep --count --exact sidestep) == "$1" ]]; }
cookie() { get --head localhost | grep -i '^set-cookie'; }
install_package() { apt-get -qq --no-install-recommends "$@" install ./sidestep.deb >/dev/null; }

# Sets `slow` to a curl whose request has reached an instance.
begin_slow_request() {
  local before
  before=$(times_logged 'a slow request began')
  get localhost/slow >slow.out &
  slow=$!
  eventually logged 'a slow request began' $((before + 1))
}

write_config() {
  cat >$config <<END
access_log: /var/log/sidestep/access.log
listeners: [80, ${1:-}]
pools:
  app:
    policy: sticky
    spawn: { command: [node, server.cjs], directory: /srv, instances: 1 }
  certbot: { backends: [127.0.0.1:8402], health: off }
routes:
  - match: { path_prefix: /.well-known/acme-challenge }
    pool: certbot
  - pool: app
END
}

installs_and_serves_unprivileged() {
  install_package
  systemctl --quiet is-enabled sidestep
  [[ $(get localhost) == 'sidestep is running'* ]]
  [[ $(ps -o user= -p "$(property MainPID)") == sidestep ]]
  [[ $(man sidestep) == *'steers requests'* ]]
  fails runuser -u nobody -- sidestep reload --socket /run/sidestep/*.control
}

units_are_sound() {
  [[ -z $(systemd-analyze verify sidestep.{service,socket} sidestep-{blocking,worker}@1.service 2>&1) ]]
  systemd-analyze security --threshold=20 sidestep.service | tail -n 1
}

reload_waits_for_its_result() {
  echo 'polcy: x' >>$config
  fails systemctl reload sidestep
  [[ $(times_logged 'unknown key "polcy"') == 1 && $(get localhost) == 'sidestep is running'* ]]
  cp server.cjs /srv
  write_config
  systemctl reload sidestep
  [[ $(times_logged '^reloaded') == 1 && $(get localhost) == pid* ]]
}

instances_have_no_capability_and_are_restarted() {
  local pid main
  pid=$(get localhost) main=$(property MainPID)
  [[ $(grep -cE '^Cap(Inh|Prm|Eff|Amb):\s0+$' "/proc/${pid#pid }/status") == 4 ]]
  kill -KILL "${pid#pid }"
  eventually get localhost
  [[ $(get localhost) != "$pid" && $(property MainPID) == "$main" ]]
  [[ $(property OOMPolicy) == continue ]]
}

package_upgrade_drops_nothing() {
  local main load
  main=$(property MainPID)
  wrk -t1 -c8 -d5m -H 'Connection: close' --timeout 20s http://127.0.0.1:80/ >wrk.out &
  load=$!
  install_package --reinstall
  sidestep upgrade
  kill -INT $load
  wait $load
  grep 'requests in' wrk.out
  fails grep -E 'Socket errors|Non-2xx' wrk.out
  eventually daemons_are 1
  [[ $(property MainPID) != "$main" && $(property MainPID) == $(pgrep --exact sidestep) ]]
  [[ $(readlink "/proc/$(property MainPID)/exe") == /usr/bin/sidestep ]]
  [[ $(property NRestarts) == 0 && $(times_logged 'not our child') == 0 ]]
  grep -q server.cjs $config
}

log_is_rotated() {
  logrotate --force /etc/logrotate.d/sidestep
  eventually test -e /var/log/sidestep/access.log
  get localhost/after-rotation >/dev/null
  eventually grep -q after-rotation /var/log/sidestep/access.log
}

stop_lets_requests_end_and_keeps_the_secret() {
  local before
  before=$(cookie)
  begin_slow_request
  systemctl restart sidestep
  wait $slow
  [[ $(cookie) == "$before" ]]
  # This request is on the process that the upgrade replaces.
  begin_slow_request
  sidestep upgrade
  systemctl stop sidestep
  wait $slow
  [[ $(property Result) == success ]]
  fails pgrep --uid sidestep
}

socket_activation_survives_upgrade_and_restart() {
  systemctl start sidestep.socket
  [[ $(get localhost) == pid* ]]
  sidestep upgrade
  systemctl stop sidestep.service
  [[ $(get localhost) == pid* ]]
  systemctl stop sidestep.socket sidestep.service
}

watchdog_follows_an_upgrade() {
  mkdir /run/systemd/system/sidestep.service.d
  printf '[Service]\nWatchdogSec=3s\nLimitCORE=0\n' >/run/systemd/system/sidestep.service.d/test.conf
  systemctl daemon-reload
  systemctl reset-failed
  systemctl start sidestep
  sidestep upgrade
  sleep 7
  [[ $(property NRestarts) == 0 ]]
  systemctl kill --kill-whom=main --signal=STOP sidestep
  eventually logged 'Watchdog timeout'
  eventually get localhost
  [[ $(property NRestarts) == 1 ]]
}

certbot_renews_without_a_restart() {
  local main first
  main=$(property MainPID)
  echo '127.0.0.1 site.test' >>/etc/hosts
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost \
    -addext subjectAltName=DNS:localhost -keyout pebble.key -out pebble.pem 2>/dev/null
  echo '{"pebble": {"listenAddress": "127.0.0.1:14000", "httpPort": 80, "tlsPort": 443,
    "managementListenAddress": "127.0.0.1:15000",
    "certificate": "/root/pebble.pem", "privateKey": "/root/pebble.key"}}' >pebble.json
  systemd-run --quiet -E PEBBLE_VA_NOSLEEP=1 -E PEBBLE_WFE_NONCEREJECT=0 -E PEBBLE_AUTHZREUSE=0 \
    pebble -config /root/pebble.json
  eventually get --cacert pebble.pem -o ca.pem https://localhost:15000/roots/0
  export REQUESTS_CA_BUNDLE=/root/pebble.pem

  certbot certonly --standalone --http-01-address 127.0.0.1 --http-01-port 8402 -d site.test \
    --deploy-hook /usr/share/sidestep/certbot-hook.sh \
    --quiet --server https://localhost:14000/dir --agree-tos --register-unsafely-without-email
  write_config '{address: 443, tls: {certificates: {cert: tls/site.test.pem, key: tls/site.test.pem}}}'
  sidestep reload
  served() { get --cacert ca.pem -o /dev/null -w '%{certs}' https://site.test/; }
  first=$(served)
  certbot renew --quiet --force-renewal --no-random-sleep-on-renew
  [[ $(served) == *CERTIFICATE* && $(served) != "$first" && $(property MainPID) == "$main" ]]
}

samples_run_as_units() {
  local job
  systemctl start sidestep-blocking@8085 sidestep-worker@{8090,8095}
  for port in 8085 8090 8095; do eventually get localhost:$port/health; done
  job=$(get -X POST -o /dev/null -w '%header{location}' 'localhost:8090/jobs?n=5')
  get "localhost:8095/${job#/}" >/dev/null
}

demo_runs_away_from_the_checkout() {
  systemd-run --quiet --unit demo --uid nobody sidestep demo --port 8700
  eventually get localhost:8700
  systemctl stop demo
}

purge_leaves_nothing() {
  fails grep -qx '' <(journal)
  apt-get -qq purge sidestep >/dev/null
  fails pgrep sidestep
  [[ ! -e $config && ! -e /var/lib/sidestep && ! -e /var/log/sidestep ]]
}

for case in installs_and_serves_unprivileged units_are_sound reload_waits_for_its_result \
  instances_have_no_capability_and_are_restarted package_upgrade_drops_nothing log_is_rotated \
  stop_lets_requests_end_and_keeps_the_secret socket_activation_survives_upgrade_and_restart \
  watchdog_follows_an_upgrade certbot_renews_without_a_restart samples_run_as_units \
  demo_runs_away_from_the_checkout purge_leaves_nothing; do
  echo "== $case"
  "$case"
done
echo 'all passed'
