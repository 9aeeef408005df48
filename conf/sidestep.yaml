# yaml-language-server: $schema=/usr/share/sidestep/sidestep.schema.json
#
# The service's config. After a change:
#
#   sudo sidestep reload
#
# /usr/share/doc/sidestep/config.md describes every key.

# access_log: /var/log/sidestep/access.log
# dashboard: 127.0.0.1:8081 # also serves /metrics and /ready

listeners:
  - address: 0.0.0.0:80
  # - address: "[::]:80"

# pools:
#   app:
#     # Servers that are running already:
#     backends: [127.0.0.1:3000, 127.0.0.1:3001]
#     # Or, in place of `backends`, have sidestep run them, each with its own $PORT:
#     # spawn: { command: [node, server.js], directory: /srv/app, instances: auto }

routes:
  # Put this in place of the route below:
  # - pool: app
  - respond: { body: "sidestep is running. Add your servers to /etc/sidestep/sidestep.yaml.\n" }
