# Unit tests of the alert rules, for promtool. Each has a case that must fire,
# and a near miss that must not.
rule_files: [../../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
- name: a failover is no alert, but a service with only standbys or none is
  interval: 1m
  input_series:
  - {series: 'docket_leader{component="ingest", pod="a"}', values: 1x10 stale}
  - {series: 'docket_leader{component="scheduler", pod="b"}', values: 1 1 0x20}
  - {series: 'docket_leader{component="scheduler", pod="c"}', values: 0 0 0 1x20}
  - {series: 'docket_leader{component="actuator", pod="d"}', values: 1x5 0x2 0 1x20}
  alert_rule_test:
  - {alertname: DocketNoLeader, eval_time: 4m}
  - alertname: DocketNoLeader
    eval_time: 8m
    exp_alerts:
    - exp_labels: {severity: critical, component: actuator}
      exp_annotations: {summary: "No replica of the service actuator leads, or none is scraped."}
  - alertname: DocketNoLeader
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: critical, component: ingest}
      exp_annotations: {summary: "No replica of the service ingest leads, or none is scraped."}

- name: an observer has no actuator
  interval: 1m
  input_series:
  - {series: 'docket_leader{component="ingest", pod="a"}', values: 1x20}
  - {series: 'docket_leader{component="scheduler", pod="b"}', values: 1x20}
  - {series: 'docket_observing{pod="a"}', values: 1x10 0x10}
  alert_rule_test:
  - {alertname: DocketNoLeader, eval_time: 8m}
  - alertname: DocketNoLeader
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: critical, component: actuator}
      exp_annotations: {summary: "No replica of the service actuator leads, or none is scraped."}

- name: an election in NATS is no alert, but an outage is
  interval: 1m
  input_series:
  - {series: 'docket_ingest_blocked_seconds{pod="leader"}', values: 0 40 0 0 0 60+60x10}
  - {series: 'docket_ingest_blocked_seconds{pod="standby"}', values: 0x15}
  alert_rule_test:
  - {alertname: DocketLogUnavailable, eval_time: 3m}
  - alertname: DocketLogUnavailable
    eval_time: 7m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: "NATS has not answered, or has taken no facts, for 3m 0s."}

- name: damage alerts for an hour, even if it was found before the first scrape
  interval: 1m
  input_series:
  - {series: 'docket_log_damage_timestamp_seconds{pod="a"}', values: 0x80}
  - {series: 'docket_log_damage_timestamp_seconds{pod="b"}', values: _x5 290x75}
  alert_rule_test:
  - {alertname: DocketLogDamaged, eval_time: 2m}
  - alertname: DocketLogDamaged
    eval_time: 6m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: "The log or its snapshots were found damaged in the last hour."}
  - {alertname: DocketLogDamaged, eval_time: 70m}

- name: what stays set aside alerts, and what is soon taken back does not
  interval: 1m
  input_series:
  - {series: 'docket_set_aside{kind="Workload"}', values: 0 2x20}
  - {series: 'docket_set_aside{kind="ClusterQueue"}', values: 0x6 1 1 0x10}
  alert_rule_test:
  - alertname: DocketSetAside
    eval_time: 8m
    exp_alerts:
    - exp_labels: {severity: warning, kind: Workload}
      exp_annotations: {summary: "The scheduler has failed on 2 of the kind Workload, and decides nothing about them."}

- name: a short list is no alert
  interval: 1m
  input_series:
  - {series: 'docket_actuator_paused{reason="IngestListing"}', values: 0x8 1x3 0x10}
  - {series: 'docket_actuator_paused{reason="KueueLease"}', values: 1x20}
  alert_rule_test:
  - alertname: DocketPaused
    eval_time: 11m
    exp_alerts:
    - exp_labels: {severity: critical, reason: KueueLease}
      exp_annotations: {summary: Docket writes nothing to the cluster (KueueLease).}

- name: only the reader that is stuck
  interval: 1m
  input_series:
  - {series: 'docket_log_lag_seconds{reader="actuator"}', values: 5x10}
  - {series: 'docket_log_lag_seconds{reader="scheduler"}', values: 0+60x10}
  alert_rule_test:
  - alertname: DocketLogLag
    eval_time: 5m
    exp_alerts:
    - exp_labels: {severity: critical, reader: scheduler}
      exp_annotations: {summary: The scheduler is 5m 0s behind the log.}

- name: a log with no limit is never full
  interval: 1m
  input_series:
  - {series: docket_log_bytes, values: 900x40}
  - {series: docket_log_max_bytes, values: 0x15 1000x25}
  alert_rule_test:
  - {alertname: DocketLogAlmostFull, eval_time: 15m}
  - alertname: DocketLogAlmostFull
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: critical}
      exp_annotations: {summary: The log is 90% full.}

- name: snapshots stop after the first hour
  interval: 1m
  input_series:
  - {series: docket_snapshot_timestamp_seconds, values: 0x59 3600x300}
  alert_rule_test:
  - {alertname: DocketSnapshotOld, eval_time: 4h}
  - alertname: DocketSnapshotOld
    eval_time: 5h
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: "The log grows, but no snapshot has been written for hours."}

- name: a state differs once
  interval: 1m
  input_series:
  - {series: docket_state_mismatch_timestamp_seconds, values: 0x9 600x120}
  alert_rule_test:
  - {alertname: DocketStateMismatch, eval_time: 5m}
  - alertname: DocketStateMismatch
    eval_time: 20m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: "A replica's state differed from the one that the log gives."}
  - {alertname: DocketStateMismatch, eval_time: 2h}

- name: cycles get slow after half an hour
  interval: 1m
  input_series:
  - {series: 'docket_scheduler_cycle_seconds_bucket{le="0.256"}', values: 0+100x30 3050+50x30}
  - {series: 'docket_scheduler_cycle_seconds_bucket{le="1.024"}', values: 0+100x30 3050+50x30}
  - {series: 'docket_scheduler_cycle_seconds_bucket{le="4.096"}', values: 0+100x61}
  - {series: 'docket_scheduler_cycle_seconds_bucket{le="+Inf"}', values: 0+100x61}
  alert_rule_test:
  - {alertname: DocketSlowCycles, eval_time: 30m}
  - alertname: DocketSlowCycles
    eval_time: 50m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: More than 1% of the scheduler's cycles take over a second.}

- name: conflicts, Events and a single refusal are no alert
  interval: 1m
  input_series:
  - {series: 'docket_actuator_writes_total{kind="Job.batch", result="refused"}', values: 0+4x30}
  - {series: 'docket_actuator_writes_total{kind="Job.batch", result="conflict"}', values: 0+50x30}
  - {series: 'docket_actuator_writes_total{kind="Event", result="refused"}', values: 0+50x30}
  - {series: 'docket_actuator_writes_total{kind="Pod", result="undone"}', values: 0x17 1x12}
  alert_rule_test:
  - alertname: DocketWritesFailing
    eval_time: 20m
    exp_alerts:
    - exp_labels: {severity: warning, kind: Job.batch, result: refused}
      exp_annotations: {summary: Writes of Job.batch objects keep being refused.}

- name: a burst that drains is no alert
  interval: 1m
  input_series:
  - {series: docket_actuator_writes_waiting, values: 9000-1000x9 2000x30}
  alert_rule_test:
  - {alertname: DocketWriteBacklog, eval_time: 16m}
  - alertname: DocketWriteBacklog
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: 2000 objects wait for a write.}

- name: a refusal is an answer
  interval: 1m
  input_series:
  - {series: 'docket_webhook_duration_seconds_count{webhook="a", result="refused"}', values: 0+9x20}
  - {series: 'docket_webhook_duration_seconds_count{webhook="b", result="error"}', values: 0+1x20}
  alert_rule_test:
  - alertname: DocketWebhookErrors
    eval_time: 15m
    exp_alerts:
    - exp_labels: {severity: warning, webhook: b}
      exp_annotations: {summary: The webhook b cannot answer some requests.}

- name: full queues alert while work is refused
  interval: 1m
  input_series:
  - {series: docket_webhook_limit_refusals_total, values: 0x9 1+1x4 5x20}
  alert_rule_test:
  - {alertname: DocketQueuesFull, eval_time: 9m}
  - alertname: DocketQueuesFull
    eval_time: 12m
    exp_alerts:
    - exp_labels: {severity: warning}
      exp_annotations: {summary: "New work is refused, since too many Workloads wait."}
  - {alertname: DocketQueuesFull, eval_time: 25m}

- name: a busy queue always has some quota idle, but none for long
  interval: 1m
  input_series:
  - {series: 'docket_idle_longest_seconds{cluster_queue="busy", waiting_for="PodsReady"}', values: 300x120}
  - {series: 'docket_idle_longest_seconds{cluster_queue="gpu", waiting_for="AdmissionChecks"}', values: 0+60x120}
  alert_rule_test:
  - alertname: DocketQuotaIdle
    eval_time: 2h
    exp_alerts:
    - exp_labels: {severity: warning, cluster_queue: gpu, waiting_for: AdmissionChecks}
      exp_annotations: {summary: "Work in gpu holds quota, and has waited 2h 0m 0s for AdmissionChecks."}

- name: a budget alerts before it is spent, unless that is far off or it is about to renew
  interval: 1m
  input_series:
  - {series: 'docket_cluster_queue_budget_period_seconds{cluster_queue="fast", resource="gpu"}', values: 86400x60}
  - {series: 'docket_cluster_queue_budget_renews_seconds{cluster_queue="fast", resource="gpu"}', values: 40000-60x60}
  - {series: 'docket_cluster_queue_budget_runs_out_seconds{cluster_queue="fast", resource="gpu"}', values: 9600-60x60}
  - {series: 'docket_cluster_queue_budget_limit_hours{cluster_queue="fast", resource="gpu"}', values: 100x60}
  - {series: 'docket_cluster_queue_budget_used_hours{cluster_queue="fast", resource="gpu"}', values: 65+1x60}
  - {series: 'docket_cluster_queue_budget_period_seconds{cluster_queue="fast", resource="tpu"}', values: 86400x60}
  - {series: 'docket_cluster_queue_budget_renews_seconds{cluster_queue="fast", resource="tpu"}', values: 40000-60x60}
  - {series: 'docket_cluster_queue_budget_limit_hours{cluster_queue="fast", resource="tpu"}', values: 0x60}
  - {series: 'docket_cluster_queue_budget_used_hours{cluster_queue="fast", resource="tpu"}', values: 1x60}
  - {series: 'docket_cluster_queue_budget_period_seconds{cluster_queue="late", resource="gpu"}', values: 86400x60}
  - {series: 'docket_cluster_queue_budget_renews_seconds{cluster_queue="late", resource="gpu"}', values: 7200-60x60}
  - {series: 'docket_cluster_queue_budget_limit_hours{cluster_queue="late", resource="gpu"}', values: 100x60}
  - {series: 'docket_cluster_queue_budget_used_hours{cluster_queue="late", resource="gpu"}', values: 95x60}
  alert_rule_test:
  - {alertname: DocketBudgetRunningOut, eval_time: 15m}
  - {alertname: DocketBudgetLow, eval_time: 15m}
  - alertname: DocketBudgetRunningOut
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning, cluster_queue: fast, resource: gpu}
      exp_annotations: {summary: "ClusterQueue fast will have spent its budget of gpu in 2h 10m 0s."}
  - alertname: DocketBudgetLow
    eval_time: 30m
    exp_alerts:
    - exp_labels: {severity: warning, cluster_queue: fast, resource: gpu}
      exp_annotations: {summary: "ClusterQueue fast has used 95% of its budget of gpu."}

- name: a full queue, or an inactive one that nobody waits in, is no alert
  interval: 1m
  input_series:
  - {series: 'kueue_cluster_queue_status{cluster_queue="full", status="pending"}', values: 0x40}
  - {series: 'kueue_pending_workloads{cluster_queue="full", status="inadmissible"}', values: 50x40}
  - {series: 'kueue_cluster_queue_status{cluster_queue="empty", status="pending"}', values: 1x40}
  - {series: 'kueue_pending_workloads{cluster_queue="empty", status="inadmissible"}', values: 0x40}
  - {series: 'kueue_cluster_queue_status{cluster_queue="broken", status="pending"}', values: 1x40}
  - {series: 'kueue_pending_workloads{cluster_queue="broken", status="inadmissible"}', values: 3x40}
  alert_rule_test:
  - alertname: DocketQueueInactive
    eval_time: 35m
    exp_alerts:
    - exp_labels: {severity: warning, cluster_queue: broken}
      exp_annotations: {summary: "ClusterQueue broken admits nothing, and 3 Workloads wait in it."}
