# promtool test rules deploy/monitoring/alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a service is down only once its last replica is
    interval: 1m
    input_series:
      - {series: 'yearworm_ready{job="yearworm-game",instance="a"}', values: 1x4 0x20}
      - {series: 'yearworm_ready{job="yearworm-game",instance="b"}', values: 1x10 0x14}
      - {series: 'yearworm_ready{job="yearworm-deck"}', values: 1x25}
    alert_rule_test:
      - {alertname: YearwormDown, eval_time: 9m}
      - alertname: YearwormDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "A service has no ready replica."}
  - name: a service that vanishes is down
    interval: 1m
    input_series:
      - {series: 'yearworm_ready{job="yearworm-game"}', values: 1x25}
      - {series: 'yearworm_ready{job="yearworm-deck"}', values: 1x5 stale}
    alert_rule_test:
      - {alertname: YearwormDown, eval_time: 4m}
      - alertname: YearwormDown
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "A service has no ready replica."}
  - name: a replica may be unready for a moment, but not for long
    interval: 1m
    input_series:
      - {series: 'yearworm_ready{job="yearworm-game"}', values: 1 0 0 1 0x20}
    alert_rule_test:
      - {alertname: YearwormReplicaNotReady, eval_time: 3m}
      - alertname: YearwormReplicaNotReady
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, job: yearworm-game}
            exp_annotations: {summary: "A replica is not ready, or cannot be scraped."}
  - name: a failover may cut the database off for a moment, but not for a minute
    interval: 30s
    input_series:
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="a",cause="unreachable"}', values: 0 1 1 0x6 1x10}
    alert_rule_test:
      - {alertname: YearwormDatabaseUnreachable, eval_time: 1m}
      - alertname: YearwormDatabaseUnreachable
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, job: yearworm-game}
            exp_annotations: {summary: "A service cannot reach PostgreSQL."}
  - name: a missing standby is one alert for a service, and no other cause is blamed
    interval: 30s
    input_series:
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="a",cause="standby"}', values: 0x4 1x10 0x4}
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="b",cause="standby"}', values: 0x4 1x10 0x4}
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="a",cause="unreachable"}', values: 0x20}
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="a",cause="read_only"}', values: 0x20}
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="a",cause="disk_full"}', values: 0x20}
    alert_rule_test:
      - {alertname: YearwormStandbyMissing, eval_time: 3m}
      - alertname: YearwormStandbyMissing
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: yearworm-game}
            exp_annotations: {summary: "Commits wait for a synchronous standby that does not confirm them."}
      - {alertname: YearwormDatabaseUnreachable, eval_time: 5m}
      - {alertname: YearwormDatabaseReadOnly, eval_time: 5m}
      - {alertname: YearwormDatabaseDiskFull, eval_time: 5m}
      - {alertname: YearwormStandbyMissing, eval_time: 9m}
  - name: a read-only database is reported by either service
    interval: 30s
    input_series:
      - {series: 'yearworm_database_trouble{job="yearworm-deck",instance="a",cause="read_only"}', values: 0x4 1x10}
    alert_rule_test:
      - {alertname: YearwormDatabaseReadOnly, eval_time: 3m}
      - alertname: YearwormDatabaseReadOnly
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: yearworm-deck}
            exp_annotations: {summary: "PostgreSQL is read-only."}
  - name: a full disk is reported at once, and through the writes that still fit
    interval: 30s
    input_series:
      - {series: 'yearworm_database_trouble{job="yearworm-game",instance="a",cause="disk_full"}', values: 0x4 1 0x20}
    alert_rule_test:
      - {alertname: YearwormDatabaseDiskFull, eval_time: 2m}
      - alertname: YearwormDatabaseDiskFull
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: yearworm-game}
            exp_annotations: {summary: "PostgreSQL has run out of disk space."}
      - {alertname: YearwormDatabaseDiskFull, eval_time: 10m}
  - name: one restart is fine, and three are not
    interval: 1m
    input_series:
      - {series: 'process_start_time_seconds{job="yearworm-game"}', values: 1x5 2x5 3 4x5}
    alert_rule_test:
      - {alertname: YearwormRestarting, eval_time: 10m}
      - alertname: YearwormRestarting
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, job: yearworm-game}
            exp_annotations: {summary: "A replica keeps restarting."}
  - name: refused moves are not failures, and outages are
    interval: 1m
    input_series:
      - {series: 'yearworm_rpc_calls_total{job="yearworm-game",code="FAILED_PRECONDITION"}', values: 0+100x60}
      - {series: 'yearworm_rpc_calls_total{job="yearworm-game",code="UNAVAILABLE"}', values: 0x30 20+20x30}
    alert_rule_test:
      - {alertname: YearwormCallsFailing, eval_time: 29m}
      - alertname: YearwormCallsFailing
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: critical, job: yearworm-game}
            exp_annotations: {summary: "Over 5% of calls fail through no fault of the caller."}
  - name: a slow tail of moves is noticed
    interval: 1m
    input_series:
      - {series: 'yearworm_rpc_duration_seconds_bucket{method="SubmitMove",le="0.05"}', values: 0+100x30 3090+90x30}
      - {series: 'yearworm_rpc_duration_seconds_bucket{method="SubmitMove",le="1"}', values: 0+100x61}
      - {series: 'yearworm_rpc_duration_seconds_bucket{method="SubmitMove",le="+Inf"}', values: 0+100x61}
    alert_rule_test:
      - {alertname: YearwormMovesSlow, eval_time: 29m}
      - alertname: YearwormMovesSlow
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "One move in a hundred takes over 250 ms."}
  - name: a slow tail of commits is noticed
    interval: 1m
    input_series:
      - {series: 'yearworm_game_commit_duration_seconds_bucket{le="0.01"}', values: 0+100x30 3090+90x30}
      - {series: 'yearworm_game_commit_duration_seconds_bucket{le="0.5"}', values: 0+100x61}
      - {series: 'yearworm_game_commit_duration_seconds_bucket{le="+Inf"}', values: 0+100x61}
    alert_rule_test:
      - {alertname: YearwormCommitsSlow, eval_time: 29m}
      - alertname: YearwormCommitsSlow
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "One commit in a hundred takes over 100 ms."}
  - name: overload is told from other refusals
    interval: 1m
    input_series:
      - {series: 'yearworm_game_refusals_total{reason="NOT_YOUR_TURN"}', values: 0+600x40}
      - {series: 'yearworm_game_refusals_total{reason="OVERLOADED"}', values: 0x20 60+60x20}
    alert_rule_test:
      - {alertname: YearwormOverloaded, eval_time: 19m}
      - alertname: YearwormOverloaded
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Replicas are at their limits, and turn calls away."}
  - name: a full HTTP port is told from slow callers
    interval: 1m
    input_series:
      - {series: 'yearworm_http_dropped_connections_total{job="yearworm-game",cause="too_slow"}', values: 0+600x40}
      - {series: 'yearworm_http_dropped_connections_total{job="yearworm-game",cause="too_many"}', values: 0x20 60+60x20}
    alert_rule_test:
      - {alertname: YearwormHttpConnectionsFull, eval_time: 19m}
      - alertname: YearwormHttpConnectionsFull
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: critical, job: yearworm-game}
            exp_annotations: {summary: "Replicas are at their limit of HTTP connections, and turn new ones away."}
  - name: a single reset is reported at once
    interval: 1m
    input_series:
      - {series: 'yearworm_game_history_resets_total', values: 0x10 1x10}
    alert_rule_test:
      - {alertname: YearwormHistoryReset, eval_time: 9m}
      - alertname: YearwormHistoryReset
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The database no longer has moves that were acknowledged."}
  - name: descriptors are watched against the limit
    interval: 1m
    input_series:
      - {series: 'process_open_fds{job="yearworm-game"}', values: 500x10 900x10}
      - {series: 'process_max_fds{job="yearworm-game"}', values: 1000x21}
    alert_rule_test:
      - {alertname: YearwormFilesRunningOut, eval_time: 9m}
      - alertname: YearwormFilesRunningOut
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, job: yearworm-game}
            exp_annotations: {summary: "A replica has used 80% of its file descriptors."}
  - name: a webhook may fail for a moment, but not for long
    interval: 1m
    input_series:
      - {series: 'yearworm_webhooks_failing{job="yearworm-game"}', values: 1x5 0x5 1x30}
    alert_rule_test:
      - {alertname: YearwormWebhookFailing, eval_time: 20m}
      - alertname: YearwormWebhookFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "An app's webhook does not take its events."}
  - name: a backup is missed a day after the last one, or after the first was due
    interval: 1h
    input_series:
      - {series: 'kube_cronjob_created{cronjob="yearworm-backup"}', values: 0x80}
      - {series: 'kube_cronjob_status_last_successful_time{cronjob="yearworm-backup"}', values: _x30 108000x50}
    alert_rule_test:
      - {alertname: YearwormBackupMissing, eval_time: 25h}
      - alertname: YearwormBackupMissing
        eval_time: 27h
        exp_alerts: &missing
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No backup has succeeded for 26 hours."}
      - {alertname: YearwormBackupMissing, eval_time: 55h}
      - {alertname: YearwormBackupMissing, eval_time: 57h, exp_alerts: *missing}
