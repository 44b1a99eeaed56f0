global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: flink
    # By DNS, so that it finds every TaskManager of a scaled service.
    dns_sd_configs:
      - {names: [jobmanager, taskmanager], type: A, port: 9249, refresh_interval: 10s}

  - job_name: serve
    authorization: {credentials_file: /etc/prometheus/token}
    # The name resolves only while the profile serve is up, so there is no dead target without it.
    dns_sd_configs:
      - {names: [serve], type: A, port: 8090, refresh_interval: 10s}
