# yaml-language-server: $schema=sidestep.schema.json
#
# Three servers behind one port. Each request goes to the least loaded one that is not blocked.
#
#   sidestep run --config conf/minimal.yaml

listeners:
  - address: 127.0.0.1:8080

pools:
  app:
    backends:
      - 127.0.0.1:8085
      - 127.0.0.1:8090
      - 127.0.0.1:8095

routes:
  - pool: app
