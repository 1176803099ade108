# errsiftd --config FILE. Every key may be left out; those that are set here show their defaults.
# An unknown key stops the start. SIGHUP reloads tokens, alerts, defaults and tenants; the rest
# needs a restart. `errsift --config FILE` takes defaults and tenants from the same file.

listen: 127.0.0.1:7733 # gRPC
http_listen: 127.0.0.1:7734 # the portal, the JSON API, OTLP, /v1/ingest and /metrics

# The embedded store. Default: $STATE_DIRECTORY, $XDG_STATE_HOME/errsift or ~/.local/state/errsift.
# data_dir: /var/lib/errsift

# Or a store shared by many nodes, with some tenants on other databases. See docs/cluster.md.
# journal: postgresql://errsift@db1,db2,db3/errsift?sslmode=verify-full
# tenant_journals:
#   ads: postgresql://errsift@ads-db/errsift

# Listening beyond loopback needs tokens, or `insecure: true`. `errsift token` makes an entry.
# tokens:
#   - name: shop services
#     sha256: 64 hex digits
#     scopes: [ingest] # ingest, read, admin; admin includes the others
#     tenants: [shop] # or ["*"]

# For both ports. With client_ca, clients must show a certificate that it signed.
# tls:
#   certificate: /etc/errsift/server.pem
#   key: /etc/errsift/server.key
#   client_ca: /etc/errsift/clients.pem

limits:
  tenants: 1000 # loaded on one node
  streams: 4096 # gRPC calls and HTTP connections
  bytes_in_flight: 32MiB # read and not yet acknowledged; at the limit, senders wait
  tenant_bytes_per_second: 8GiB

# alerts: see docs/alerts.md. http: see docs/http.md.

# For every tenant.
defaults:
  profile: default # or paper
  levels: warning # this level and worse, or all; records with no level always count
  timezone: UTC # of times that name none, if the sender names none either
  retention: 14d # since a stretch of time last received a record
  minute_retention: 48h # after which minutes are rolled up to hours
  memory_budget: 160MiB
  max_services: 10000 # and as many releases; further ones count as "(other)"
  # grouping: see docs/grouping.md. redaction: docs/redaction.md. layouts: docs/layouts.md.

# The same keys for one tenant. Its grouping rules and redaction add to those of `defaults`.
# tenants:
#   shop:
#     levels: all
#     grouping:
#       rules:
#         - {match: 'basket [A-Z]+', replace: 'basket <*>'}
