# What `sidestep demo` runs. It is an ordinary config: with the samples on PATH,
# `sidestep run --config conf/demo.yaml` does the same.

# Every listener serves every route. There are nine because a browser opens only six connections
# to a port and holds further requests back, which would look like a stall. The page comes from the
# first port, and spreads its requests over the next eight.
listeners:
  - address: 127.0.0.1:8700
  - address: 127.0.0.1:8701
  - address: 127.0.0.1:8702
  - address: 127.0.0.1:8703
  - address: 127.0.0.1:8704
  - address: 127.0.0.1:8705
  - address: 127.0.0.1:8706
  - address: 127.0.0.1:8707
  - address: 127.0.0.1:8708

dashboard: 127.0.0.1:8709

pools:
  # 1. One server that computes on its event loop.
  single:
    spawn: { command: [sidestep-blocking], instances: 1 }
    avoid_stalls: false

  # 2. Three of them, under each of the policies that any load balancer has.
  round-robin:
    spawn: &three { command: [sidestep-blocking], instances: 3 }
    policy: round-robin
    avoid_stalls: false
  random:
    spawn: *three
    policy: random
    avoid_stalls: false
  sticky:
    spawn: *three
    policy: sticky
    avoid_stalls: false
  least-loaded:
    spawn: *three
    policy: least-loaded
    avoid_stalls: false

  # 3. The same three with sidestep's defaults. Nothing here says which requests are heavy.
  defaults:
    spawn: *three

  # 4. One server that hands its computing to threads.
  worker:
    spawn: { command: [sidestep-worker], instances: 1 }

  # The page. It times four heavy requests here to choose `n`, so no setup gets any practice.
  page:
    spawn: { command: [sidestep-worker, --demo, --threads, "4"], instances: 1 }

  # The page reads here what sidestep has learned.
  dashboard:
    backends: [127.0.0.1:8709]

routes:
  - { match: { path_prefix: /single }, strip_prefix: true, pool: single }
  - { match: { path_prefix: /round-robin }, strip_prefix: true, pool: round-robin }
  - { match: { path_prefix: /random }, strip_prefix: true, pool: random }
  - { match: { path_prefix: /sticky }, strip_prefix: true, pool: sticky }
  - { match: { path_prefix: /least-loaded }, strip_prefix: true, pool: least-loaded }
  - { match: { path_prefix: /defaults }, strip_prefix: true, pool: defaults }
  - { match: { path_prefix: /worker }, strip_prefix: true, pool: worker }
  - { match: { path_prefix: /jobs }, pool: worker }
  - { match: { path_prefix: /dashboard }, strip_prefix: true, pool: dashboard }
  - pool: page
