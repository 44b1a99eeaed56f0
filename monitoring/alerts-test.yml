# Run with: promtool test rules monitoring/alerts-test.yml
rule_files: [alerts.yml]
tests:
  - name: a feed that stands still or vanishes is stalled, and one that restarts is not
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_feed_batches{job_name="j", feed="still"}'
        values: 0+10x20 200x40
      - series: 'flink_taskmanager_job_task_operator_feed_batches{job_name="j", feed="gone"}'
        values: 0+10x20 stale
      - series: 'flink_taskmanager_job_task_operator_feed_batches{job_name="j", feed="restarted", task_attempt_num="0"}'
        values: 0+10x30 stale
      - series: 'flink_taskmanager_job_task_operator_feed_batches{job_name="j", feed="restarted", task_attempt_num="1"}'
        values: _x31 295+10x30
    alert_rule_test:
      - {eval_time: 20m, alertname: BatchmillFeedStalled, exp_alerts: []}
      - eval_time: 45m
        alertname: BatchmillFeedStalled
        exp_alerts:
          - exp_labels: {severity: critical, job_name: j, feed: still}
            exp_annotations: {summary: "Feed still has stopped making batches"}
          - exp_labels: {severity: critical, job_name: j, feed: gone}
            exp_annotations: {summary: "Feed gone has stopped making batches"}

  - name: rejects count once they pass 1%
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_feed_read{job_name="j", feed="bad"}'
        values: 0+1000x40
      - series: 'flink_taskmanager_job_task_operator_feed_rejected{job_name="j", feed="bad"}'
        values: 0+5x20 150+50x20
      - series: 'flink_taskmanager_job_task_operator_feed_read{job_name="j", feed="good"}'
        values: 0+1000x40
      - series: 'flink_taskmanager_job_task_operator_feed_rejected{job_name="j", feed="good"}'
        values: 0+5x40
    alert_rule_test:
      - {eval_time: 20m, alertname: BatchmillRejectsRising, exp_alerts: []}
      - eval_time: 35m
        alertname: BatchmillRejectsRising
        exp_alerts:
          - exp_labels: {severity: warning, job_name: j, feed: bad}
            exp_annotations: {summary: "Feed bad rejects over 1% of its records"}

  - name: checkpoints that fail or hang, but not a single failure
    interval: 1m
    input_series:
      - series: 'flink_jobmanager_job_numberOfFailedCheckpoints{job_name="failing"}'
        values: 0x20 1+1x20
      - series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{job_name="hanging"}'
        values: 0+30x20 600x20
      - series: 'flink_jobmanager_job_numberOfFailedCheckpoints{job_name="fine"}'
        values: 0x25 1x15
      - series: 'flink_jobmanager_job_numberOfCompletedCheckpoints{job_name="fine"}'
        values: 0+30x40
    alert_rule_test:
      - {eval_time: 20m, alertname: BatchmillCheckpointsFailing, exp_alerts: []}
      - eval_time: 35m
        alertname: BatchmillCheckpointsFailing
        exp_alerts:
          - exp_labels: {severity: critical, job_name: failing}
            exp_annotations: {summary: "Checkpoints of failing fail or hang, which holds its batches back"}
          - exp_labels: {severity: critical, job_name: hanging}
            exp_annotations: {summary: "Checkpoints of hanging fail or hang, which holds its batches back"}

  - name: a record from the future
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_feed_topic_partition_ahead_offset{job_name="j", feed="f", topic="t", partition="2"}'
        values: -1x5 12345678x5
    alert_rule_test:
      - {eval_time: 4m, alertname: BatchmillTimeAhead, exp_alerts: []}
      - eval_time: 9m
        alertname: BatchmillTimeAhead
        exp_alerts:
          - exp_labels: {severity: warning, job_name: j, feed: f, topic: t, partition: "2"}
            exp_annotations: {summary: "Feed f is held up by a time in the future, at t/2@12345678"}

  - name: a lost device
    interval: 1m
    input_series:
      - series: 'flink_taskmanager_job_task_operator_feed_device_failures{job_name="j", feed="f"}'
        values: 0x5 1x5
    alert_rule_test:
      - {eval_time: 4m, alertname: BatchmillDeviceFailed, exp_alerts: []}
      - eval_time: 8m
        alertname: BatchmillDeviceFailed
        exp_alerts:
          - exp_labels: {severity: warning, job_name: j, feed: f}
            exp_annotations: {summary: "Feed f lost its device, and goes on with the CPU"}
