#!/usr/bin/env bash
# Shows that `./run demo` and `./run test` need nothing but a clone, on a Debian that has only git.
# usage: tests/system/bare.sh [demo] [test]
set -euo pipefail
source tests/system/roots.sh

# shellcheck disable=SC2016 # The shell in the root expands these.
demo='
  ./run demo >/tmp/demo.log 2>&1 &
  until address=$(grep -o "http://127[0-9.:]*" /tmp/demo.log); do
    kill -0 $! || { cat /tmp/demo.log; exit 1; }
    sleep 1
  done
  exec 3<>"/dev/tcp/127.0.0.1/${address##*:}"
  printf "GET / HTTP/1.0\r\n\r\n" >&3
  grep "^HTTP/1.. 200" <&3 && kill $! && wait $!'

fresh_root bare
in_root --setenv=DEBIAN_FRONTEND=noninteractive \
  sh -c 'apt-get -qq update && apt-get -qq --no-install-recommends install git' >/dev/null
git clone --quiet --bare --no-local . "$root/srv/sidestep.git"
in_root git clone --quiet file:///srv/sidestep.git /root/sidestep

(($#)) || set -- demo test
for verb in "$@"; do
  case $verb in
    demo) in_root --chdir=/root/sidestep bash -c "$demo" ;;
    test) in_root --chdir=/root/sidestep ./run test ;;
    *) echo "usage: $0 [demo] [test]" >&2 && exit 2 ;;
  esac
  echo "./run $verb passed"
done
