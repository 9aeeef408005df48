# yaml-language-server: $schema=sidestep.schema.json
#
# A whole site: pages, a rate-limited API, heavy reports on a server of their own, and a private
# admin area. docs/config.md describes every key.

access_log: stdout
dashboard: 127.0.0.1:8081 # also serves /metrics and /ready

listeners:
  - address: 127.0.0.1:8080

# Top-level keys that start with x- are ignored, so they can hold what several places share.
x-checked: &checked
  health: { path: /health, statuses: 2xx }

pools:
  app:
    <<: *checked
    backends: [127.0.0.1:8085, 127.0.0.1:8090]
  reports:
    <<: *checked
    backends: [127.0.0.1:8095]
    max_in_flight: 2 # others wait in the pool's queue, and get 503 after queue_timeout
    queue_timeout: 30s

routes: # the first match wins
  - match: { host: www.example.com }
    redirect: "https://example.com{path}{query}"

  - match: { path_prefix: /robots.txt }
    respond: { body: "User-agent: *\nDisallow: /admin\n" }

  - match: { path_prefix: /admin }
    pool: app
    allow: [127.0.0.1, 10.0.0.0/8]

  - match: { path_prefix: /reports, methods: [GET, POST] }
    pool: reports
    strip_prefix: true # the backend sees /reports/42 as /42
    timeouts: { response: 5m }

  - match: { path_prefix: /api }
    pool: app
    max_body: 10MB
    rate_limit: { requests: 600, per: 1m, burst: 50 }

  - pool: app
    response_headers:
      set: { X-Content-Type-Options: nosniff }
      remove: [X-Powered-By]
