# Prometheus rules. docs/guides/alerts.md says what to do for each alert.
groups:
- name: docket
  rules:
  - alert: DocketNoLeader
    expr: |
      max by (component) (docket_leader) == 0
      or absent(docket_leader{component="ingest"})
      or absent(docket_leader{component="scheduler"})
      or (absent(docket_leader{component="actuator"}) unless on () docket_observing == 1)
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: No replica of the service {{ $labels.component }} leads, or none is scraped.
  - alert: DocketLogUnavailable
    expr: max(docket_ingest_blocked_seconds) > 30
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: NATS has not answered, or has taken no facts, for {{ $value | humanizeDuration }}.
  - alert: DocketPaused
    expr: max by (reason) (docket_actuator_paused) == 1
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: Docket writes nothing to the cluster ({{ $labels.reason }}).
  - alert: DocketLogLag
    expr: max by (reader) (docket_log_lag_seconds) > 30
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: The {{ $labels.reader }} is {{ $value | humanizeDuration }} behind the log.
  - alert: DocketLogAlmostFull
    expr: max(docket_log_bytes / (docket_log_max_bytes > 0)) > 0.85
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: The log is {{ $value | humanizePercentage }} full.
  - alert: DocketSnapshotOld
    expr: time() - max(docket_snapshot_timestamp_seconds) > 3 * 3600
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: The log grows, but no snapshot has been written for hours.
  - alert: DocketStateMismatch
    expr: time() - max(docket_state_mismatch_timestamp_seconds > 0) < 3600
    labels: {severity: warning}
    annotations:
      summary: A replica's state differed from the one that the log gives.
  - alert: DocketLogDamaged
    expr: time() - max(docket_log_damage_timestamp_seconds > 0) < 3600
    labels: {severity: warning}
    annotations:
      summary: The log or its snapshots were found damaged in the last hour.
  - alert: DocketSetAside
    expr: max by (kind) (docket_set_aside) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: The scheduler has failed on {{ $value }} of the kind {{ $labels.kind }}, and decides nothing about them.
  - alert: DocketSlowCycles
    expr: histogram_quantile(0.99, sum by (le) (rate(docket_scheduler_cycle_seconds_bucket[10m]))) > 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: More than 1% of the scheduler's cycles take over a second.
  - alert: DocketWritesFailing
    expr: sum by (kind, result) (increase(docket_actuator_writes_total{result=~"refused|undone", kind!="Event"}[5m])) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Writes of {{ $labels.kind }} objects keep being {{ $labels.result }}.
  - alert: DocketWriteBacklog
    expr: max(docket_actuator_writes_waiting) > 1000
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} objects wait for a write."
  - alert: DocketWebhookErrors
    expr: sum by (webhook) (rate(docket_webhook_duration_seconds_count{result="error"}[5m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The webhook {{ $labels.webhook }} cannot answer some requests.
  - alert: DocketQueuesFull
    expr: sum(rate(docket_webhook_limit_refusals_total[5m])) > 0
    labels: {severity: warning}
    annotations:
      summary: New work is refused, since too many Workloads wait.
  - alert: DocketQuotaIdle
    expr: max by (cluster_queue, waiting_for) (docket_idle_longest_seconds) > 3600
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Work in {{ $labels.cluster_queue }} holds quota, and has waited {{ $value | humanizeDuration }} for {{ $labels.waiting_for }}.
  - alert: DocketBudgetRunningOut
    expr: |
      min by (cluster_queue, resource) (docket_cluster_queue_budget_runs_out_seconds)
      < max by (cluster_queue, resource) (docket_cluster_queue_budget_period_seconds) / 10
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: ClusterQueue {{ $labels.cluster_queue }} will have spent its budget of {{ $labels.resource }} in {{ $value | humanizeDuration }}.
  - alert: DocketBudgetLow
    expr: |
      max by (cluster_queue, resource) (docket_cluster_queue_budget_used_hours / (docket_cluster_queue_budget_limit_hours > 0)) > 0.9
      and on (cluster_queue, resource) docket_cluster_queue_budget_renews_seconds > docket_cluster_queue_budget_period_seconds / 10
    labels: {severity: warning}
    annotations:
      summary: ClusterQueue {{ $labels.cluster_queue }} has used {{ $value | humanizePercentage }} of its budget of {{ $labels.resource }}.
  - alert: DocketQueueInactive
    expr: |
      sum by (cluster_queue) (kueue_pending_workloads) > 0
      and on (cluster_queue) kueue_cluster_queue_status{status="pending"} == 1
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: ClusterQueue {{ $labels.cluster_queue }} admits nothing, and {{ $value }} Workloads wait in it.
