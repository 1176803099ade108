# Three nodes on PostgreSQL. The Secret's errsift.yaml also has "journal: postgresql://...".
resources:
  - ../base
  - disruption-budget.yaml
replicas:
  - {name: errsift, count: 3}
