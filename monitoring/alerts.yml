# Prometheus alert rules for Batchmill jobs. See docs/monitoring.md.
groups:
  - name: batchmill
    rules:
      # A restart gives a metric new labels, so the totals are compared by feed.
      - record: batchmill:batches
        expr: max by (job_name, feed) (flink_taskmanager_job_task_operator_feed_batches)

      - alert: BatchmillFeedStalled
        expr: >
          batchmill:batches <= batchmill:batches offset 15m
          or (max_over_time(batchmill:batches[1h]) unless batchmill:batches)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Feed {{ $labels.feed }} has stopped making batches"

      - alert: BatchmillRejectsRising
        expr: >
          sum by (job_name, feed) (rate(flink_taskmanager_job_task_operator_feed_rejected[5m]))
          > 0.01 * sum by (job_name, feed) (rate(flink_taskmanager_job_task_operator_feed_read[5m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Feed {{ $labels.feed }} rejects over 1% of its records"

      - alert: BatchmillTimeAhead
        expr: >
          max by (job_name, feed, topic, partition)
          (flink_taskmanager_job_task_operator_feed_topic_partition_ahead_offset) >= 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: >-
            Feed {{ $labels.feed }} is held up by a time in the future, at
            {{ $labels.topic }}/{{ $labels.partition }}@{{ printf "%.0f" $value }}

      - alert: BatchmillCheckpointsFailing
        expr: >
          sum by (job_name) (increase(flink_jobmanager_job_numberOfFailedCheckpoints[15m])) > 2
          or sum by (job_name) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints[5m])) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Checkpoints of {{ $labels.job_name }} fail or hang, which holds its batches back"

      - alert: BatchmillDeviceFailed
        expr: sum by (job_name, feed) (flink_taskmanager_job_task_operator_feed_device_failures) > 0
        labels: {severity: warning}
        annotations:
          summary: "Feed {{ $labels.feed }} lost its device, and goes on with the CPU"
