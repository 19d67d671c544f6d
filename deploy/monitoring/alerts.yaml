# docs/operations/monitoring.md explains each alert. After a change, run ./wrap-alerts.
groups:
  - name: yearworm
    rules:
      - alert: YearwormDown
        expr: >-
          absent(yearworm_ready{job="yearworm-game"} == 1)
          or absent(yearworm_ready{job="yearworm-deck"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A service has no ready replica."}
      - alert: YearwormReplicaNotReady
        expr: yearworm_ready == 0 or up{job=~"yearworm-(game|deck)"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A replica is not ready, or cannot be scraped."}
      - alert: YearwormDatabaseUnreachable
        expr: max by (job) (yearworm_database_trouble{cause="unreachable"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "A service cannot reach PostgreSQL."}
      - alert: YearwormStandbyMissing
        expr: max by (job) (yearworm_database_trouble{cause="standby"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "Commits wait for a synchronous standby that does not confirm them."}
      - alert: YearwormDatabaseReadOnly
        expr: max by (job) (yearworm_database_trouble{cause="read_only"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "PostgreSQL is read-only."}
      # A full disk takes a small write now and then, so the gauge may not stay up.
      - alert: YearwormDatabaseDiskFull
        expr: max by (job) (max_over_time(yearworm_database_trouble{cause="disk_full"}[5m])) == 1
        labels: {severity: critical}
        annotations: {summary: "PostgreSQL has run out of disk space."}
      - alert: YearwormRestarting
        expr: changes(process_start_time_seconds{job=~"yearworm-(game|deck)"}[30m]) > 2
        labels: {severity: warning}
        annotations: {summary: "A replica keeps restarting."}
      - alert: YearwormCallsFailing
        expr: >-
          sum by (job) (rate(yearworm_rpc_calls_total{code=~"INTERNAL|UNKNOWN|UNAVAILABLE|DATA_LOSS"}[5m]))
          / sum by (job) (rate(yearworm_rpc_calls_total[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "Over 5% of calls fail through no fault of the caller."}
      - alert: YearwormMovesSlow
        expr: >-
          histogram_quantile(0.99, sum by (le)
          (rate(yearworm_rpc_duration_seconds_bucket{method=~"SubmitMove|StreamedMove"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One move in a hundred takes over 250 ms."}
      - alert: YearwormCommitsSlow
        expr: >-
          histogram_quantile(0.99, sum by (le)
          (rate(yearworm_game_commit_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One commit in a hundred takes over 100 ms."}
      - alert: YearwormOverloaded
        expr: >-
          sum(rate(yearworm_game_refusals_total{reason=~"OVERLOADED|TOO_MANY_(MATCHES|STREAMS)"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Replicas are at their limits, and turn calls away."}
      - alert: YearwormHttpConnectionsFull
        expr: sum by (job) (rate(yearworm_http_dropped_connections_total{cause="too_many"}[5m])) > 0.1
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "Replicas are at their limit of HTTP connections, and turn new ones away."}
      - alert: YearwormHistoryReset
        expr: sum(increase(yearworm_game_history_resets_total[15m])) > 0
        labels: {severity: critical}
        annotations: {summary: "The database no longer has moves that were acknowledged."}
      - alert: YearwormWebhookFailing
        expr: max(yearworm_webhooks_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "An app's webhook does not take its events."}
      # From kube-state-metrics. Until a backup has succeeded, the CronJob's own age counts.
      - alert: YearwormBackupMissing
        expr: >-
          time() - (max(kube_cronjob_status_last_successful_time{cronjob="yearworm-backup"})
          or max(kube_cronjob_created{cronjob="yearworm-backup"})) > 26 * 3600
        labels: {severity: critical}
        annotations: {summary: "No backup has succeeded for 26 hours."}
      - alert: YearwormFilesRunningOut
        expr: process_open_fds{job=~"yearworm-(game|deck)"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "A replica has used 80% of its file descriptors."}
