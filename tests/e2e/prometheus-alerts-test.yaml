# For `promtool test rules`: every alert fires for what is named "sick", and none for "well".
rule_files: [../../deploy/prometheus-alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - series: up{job="errsift",instance="sick"}
        values: 0x20
      - series: up{job="errsift",instance="well"}
        values: 1x20
      - series: errsift_requests_refused_total{instance="sick",method="ExportLogs",reason="unavailable"}
        values: 0+1x20
      - series: errsift_requests_refused_total{instance="sick",method="ExportLogs",reason="forbidden"}
        values: 0+1x20
      - series: errsift_requests_refused_total{instance="sick",method="ExportLogs",reason="throttled"}
        values: 0+1x20
      - series: errsift_requests_refused_total{instance="well",method="ExportLogs",reason="unavailable"}
        values: 0x13 9x6
      - series: errsift_requests_refused_total{instance="well",method="WatchChanges",reason="unavailable"}
        values: 0+1x20
      - series: errsift_requests_refused_total{instance="well",method="ShowCategory",reason="invalid"}
        values: 0+1x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="sick",le="0.5"}
        values: 0+1x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="sick",le="2.5"}
        values: 0+1x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="sick",le="10"}
        values: 0+100x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="sick",le="+Inf"}
        values: 0+100x20
      - series: errsift_request_duration_seconds_bucket{instance="sick",method="ClusterWindow",le="0.5"}
        values: 0+1x20
      - series: errsift_request_duration_seconds_bucket{instance="sick",method="ClusterWindow",le="2.5"}
        values: 0+1x20
      - series: errsift_request_duration_seconds_bucket{instance="sick",method="ClusterWindow",le="10"}
        values: 0+100x20
      - series: errsift_request_duration_seconds_bucket{instance="sick",method="ClusterWindow",le="+Inf"}
        values: 0+100x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="well",le="0.5"}
        values: 0+100x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="well",le="2.5"}
        values: 0+100x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="well",le="10"}
        values: 0+100x20
      - series: errsift_journal_commit_duration_seconds_bucket{instance="well",le="+Inf"}
        values: 0+100x20
      - series: errsift_request_duration_seconds_bucket{instance="well",method="ClusterWindow",le="0.5"}
        values: 0+100x20
      - series: errsift_request_duration_seconds_bucket{instance="well",method="ClusterWindow",le="2.5"}
        values: 0+100x20
      - series: errsift_request_duration_seconds_bucket{instance="well",method="ClusterWindow",le="10"}
        values: 0+100x20
      - series: errsift_request_duration_seconds_bucket{instance="well",method="ClusterWindow",le="+Inf"}
        values: 0+100x20
      - series: errsift_alert_failures_total{receiver="sick"}
        values: 0+6x20
      - series: errsift_alert_failures_total{receiver="well"}
        values: 3+0x20
      - series: errsift_table_memory_bytes{tenant="sick"}
        values: 61x20
      - series: errsift_table_memory_budget_bytes{tenant="sick"}
        values: 100x20
      - series: errsift_spans_dropped_total{tenant="sick"}
        values: 5+1x20
      - series: errsift_table_memory_bytes{tenant="well"}
        values: 59x20
      - series: errsift_table_memory_budget_bytes{tenant="well"}
        values: 100x20
      - series: errsift_spans_dropped_total{tenant="well"}
        values: 5+0x20
    promql_expr_test:
      - expr: count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - labels: '{alertname="ErrsiftDown",instance="sick",job="errsift"}'
            value: 1
          - labels: '{alertname="ErrsiftRequestsFailing",instance="sick"}'
            value: 1
          - labels: '{alertname="ErrsiftBatchesRejected",instance="sick",reason="forbidden"}'
            value: 1
          - labels: '{alertname="ErrsiftThrottling",instance="sick"}'
            value: 1
          - labels: '{alertname="ErrsiftAlertsHeldBack",receiver="sick"}'
            value: 1
          - labels: '{alertname="ErrsiftJournalSlow",instance="sick"}'
            value: 1
          - labels: '{alertname="ErrsiftQueriesSlow",instance="sick"}'
            value: 1
          - labels: '{alertname="ErrsiftTenantNearBudget",tenant="sick"}'
            value: 1
          - labels: '{alertname="ErrsiftSpansDropped",tenant="sick"}'
            value: 1
