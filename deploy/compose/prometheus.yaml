global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
# The dashboard and the alerts rely on these job names.
scrape_configs:
  - job_name: yearworm-game
    dns_sd_configs: [{names: [game], type: A, port: 7411}]
  - job_name: yearworm-deck
    static_configs: [{targets: ["deck:7421"]}]
