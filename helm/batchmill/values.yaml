# The job file, as text: --set-file job=job.yaml. As values, Helm would reorder and retype its keys.
job: ""

image:
  # Where you pushed the image of docker/Dockerfile.
  repository: batchmill
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The names of Secrets.
secrets:
  # Each key becomes an environment variable, for the job file's ${NAME} and for object storage.
  variables: []
  # Each key becomes a file in /etc/batchmill, such as a broker's certificate.
  files: []

# Checkpoints, savepoints and what high availability keeps.
storage:
  # Object storage, such as s3://bucket/batchmill. Without it, they go to a volume.
  uri: ""
  # An existing ReadWriteMany claim. Without it, the chart makes one that outlives the release.
  claim: ""
  storageClass: ""
  size: 20Gi

# Lets the job outlive its JobManager.
highAvailability: true

parallelism: 2

# suspended stops the job with a savepoint, and running resumes it.
state: running
# How state gets to the upgraded job: savepoint, last-state or stateless.
upgradeMode: savepoint
# A new number restarts the job and the servers, as after a change to a Secret.
restartNonce: 0
restore:
  # The savepoint or checkpoint that a new release starts from.
  path: ""
  # A new number sends a running release back to that path.
  nonce: 0

jobManager:
  # More than one are standbys, and need highAvailability.
  replicas: 1
  cpu: 1
  memory: 2g

taskManager:
  slots: 2
  cpu: 2
  # The whole container, with the page cache that holds the graph.
  memory: 4g
  # The share of that which is left for the graph. The heap gets about two thirds of the rest.
  graphFraction: 0.4
  # The node's disk space that is requested for the graph's files and RocksDB's. See docs/sizing.md.
  disk: 5Gi
  # For each TaskManager. It needs the image's gpu target.
  gpus: 0
  gpuResource: nvidia.com/gpu
  # More of the TaskManagers' pod spec, such as tolerations or runtimeClassName.
  pod: {}

# Copies of `batchmill serve`, behind the Service RELEASE-serve on port 8090. See docs/serving.md.
serve:
  enabled: false
  replicas: 2
  # Of the image's serve target, in image.repository. The default is the chart's appVersion with -serve.
  tag: ""
  # The Secret with the bearer token that clients must send. It is required.
  token:
    secret: ""
    key: token
  cpu: 1
  # The whole container. What the heap leaves is the page cache that holds the graph.
  memory: 4Gi
  javaOptions: -XX:MaxRAMPercentage=40
  # The node's disk space that is requested for the graph's files.
  disk: 5Gi
  # Each copy's own volume, with what it has read of the topics. It outlives the release.
  storage:
    storageClass: ""
    size: 20Gi
  # More of these pods' spec, such as topologySpreadConstraints.
  pod: {}

# More of every pod's spec, such as nodeSelector or affinity.
pod: {}
# More volumes for every pod, as for a tokenizer or an output folder.
volumes: []
volumeMounts: []

serviceAccount:
  annotations: {}

# Needs the Prometheus Operator.
podMonitor:
  enabled: false
  labels: {}
  interval: 15s

# Flink's settings, on top of the chart's. Quote large numbers.
flink: {}
