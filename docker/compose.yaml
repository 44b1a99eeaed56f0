# Kafka, one Batchmill job on Flink, its server, Prometheus and Grafana, for one machine.
# See docs/deployment.md.
name: batchmill

x-flink: &flink
  build: {context: .., dockerfile: docker/Dockerfile, target: cpu}
  environment:
    FLINK_PROPERTIES: |
      jobmanager.rpc.address: jobmanager
      jobmanager.memory.process.size: 1280m
      taskmanager.memory.process.size: 3g
      taskmanager.numberOfTaskSlots: 2
      parallelism.default: 2
      metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
      metrics.reporter.prometheus.port: 9249
  volumes:
    - ${BATCHMILL_JOB:-./job.yaml}:/etc/batchmill/job.yaml:ro
    - state:/var/lib/batchmill
  cap_drop: [ALL]

services:
  kafka:
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,INNER://:19092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,INNER://kafka:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INNER
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    cap_drop: [ALL]
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-cluster.sh, cluster-id, --bootstrap-server, "kafka:19092"]
      interval: 10s
      timeout: 30s
      retries: 12
    restart: on-failure

  jobmanager:
    <<: *flink
    command: [run-job, /etc/batchmill/job.yaml, /var/lib/batchmill/checkpoints]
    ports: ["127.0.0.1:8081:8081"]
    depends_on:
      kafka: {condition: service_healthy}
    # A wrong job file is no better at the next start.
    restart: on-failure:3

  taskmanager:
    <<: *flink
    command: [taskmanager]
    depends_on: [jobmanager]
    restart: on-failure

  serve:
    profiles: [serve]
    build: {context: .., dockerfile: docker/Dockerfile, target: serve}
    command: [serve, /etc/batchmill/job.yaml, --host=0.0.0.0, --state-dir=/var/lib/batchmill/serve]
    environment:
      # Without one, the server says so and does not start.
      BATCHMILL_TOKEN: ${BATCHMILL_TOKEN:-}
    ports: ["127.0.0.1:8090:8090"]
    volumes:
      - ${BATCHMILL_JOB:-./job.yaml}:/etc/batchmill/job.yaml:ro
      - state:/var/lib/batchmill
    cap_drop: [ALL]
    depends_on:
      kafka: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - bash
        - -c
        - exec 3<>/dev/tcp/127.0.0.1/8090 && printf 'GET /ready HTTP/1.0\r\n\r\n' >&3 && grep -q '^HTTP.* 200 ' <&3
      interval: 5s
      start_period: 10m
    # It saves its state when it stops.
    stop_grace_period: 1m
    restart: on-failure:3

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../monitoring/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    configs:
      - {source: token, target: /etc/prometheus/token}
    cap_drop: [ALL]
    restart: on-failure

  grafana:
    image: grafana/grafana:12.1.0
    environment:
      # Anyone on this machine may look, and there is no account to guess.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/batchmill.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/batchmill.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/batchmill.yml:ro
      - ../monitoring/dashboard.json:/etc/grafana/dashboards/batchmill.json:ro
    cap_drop: [ALL]
    restart: on-failure

configs:
  # Prometheus reads the server's token from a file, which must not be empty.
  token:
    content: ${BATCHMILL_TOKEN:-none}

volumes:
  kafka:
  state:
  prometheus:
