# An example of the chart's values. See docs/deployment.md.
image:
  repository: registry.example.com/batchmill
  tag: 0.1.0-gpu
secrets:
  variables: [kafka-credentials]
  files: [kafka-certificate]
storage:
  uri: s3://my-bucket/batchmill
parallelism: 8
jobManager:
  replicas: 2
taskManager:
  slots: 4
  cpu: 4
  memory: 16g
  graphFraction: 0.7
  disk: 60Gi
  gpus: 1
  pod:
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
podMonitor:
  enabled: true
