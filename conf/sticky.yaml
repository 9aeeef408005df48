# yaml-language-server: $schema=sidestep.schema.json
#
# An app that keeps sessions in memory, such as one on Socket.IO. A signed cookie keeps each user
# on one backend, across reloads and restarts.

listeners:
  - address: 127.0.0.1:8080

pools:
  app:
    policy: sticky
    backends:
      - 127.0.0.1:8085
      - { address: 127.0.0.1:8090, weight: 2 }    # takes twice the load
      - { address: 127.0.0.1:8095, backup: true } # only when both others are down
    health: { path: /health, interval: 2s }

routes:
  - pool: app
    timeouts: { tunnel: 8h } # how long a WebSocket may be quiet
