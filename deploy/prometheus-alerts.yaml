# Prometheus rules that watch errsift itself, scraped under the job name "errsift".
# docs/monitoring.md says what to do about each.
groups:
  - name: errsift
    rules:
      - alert: ErrsiftDown
        expr: up{job="errsift"} == 0 or absent(up{job="errsift"})
        for: 3m
        labels: {severity: critical}
        annotations: {summary: errsift does not answer its scrape.}

      - alert: ErrsiftRequestsFailing
        expr: |
          sum by (instance) (rate(errsift_requests_refused_total{
            reason=~"unavailable|internal", method!="WatchChanges"}[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: errsift cannot store batches or answer queries.}

      - alert: ErrsiftBatchesRejected
        expr: |
          sum by (instance, reason) (rate(errsift_requests_refused_total{
            reason=~"unauthenticated|forbidden|invalid|over_limit",
            method=~"Ingest.*|Export.*"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: A sender is losing batches.}

      - alert: ErrsiftThrottling
        expr: sum by (instance) (rate(errsift_requests_refused_total{reason="throttled"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Senders keep meeting a limit.}

      - alert: ErrsiftAlertsHeldBack
        expr: sum by (receiver) (rate(errsift_alert_failures_total[2m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations: {summary: A receiver does not take errsift's alerts.}

      - alert: ErrsiftJournalSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, le) (
            rate(errsift_journal_commit_duration_seconds_bucket[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Commits take over a second.}

      - alert: ErrsiftQueriesSlow
        expr: |
          histogram_quantile(0.9, sum by (instance, le) (
            rate(errsift_request_duration_seconds_bucket{
              method=~"ClusterWindow|CompareWindows|ShowCategory|LocateRootCause"}[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations: {summary: Queries take over 2.5 seconds.}

      # Templates have three quarters of the budget, and begin to overflow at 85% of that.
      - alert: ErrsiftTenantNearBudget
        expr: max by (tenant) (errsift_table_memory_bytes / errsift_table_memory_budget_bytes) > 0.6
        for: 10m
        labels: {severity: warning}
        annotations: {summary: New kinds of error may soon go to the overflow category.}

      - alert: ErrsiftSpansDropped
        expr: sum by (tenant) (rate(errsift_spans_dropped_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The call graph is missing calls.}
