seed: 7
flink:
  # The job is short, and must span many checkpoints.
  execution.checkpointing.interval: 100 ms
  execution.checkpointing.min-pause: 0 s
  execution.buffer-timeout.interval: 50 ms
feeds:
  graph:
    kind: graph
    input: {file: "${INPUT}", time-unit: ms}
    output: {dir: "${OUTPUT}"}
    window: 1 s
    batch-size: 512
    node-ids: dense
    fanouts: [2, 2]
    negatives: 1
    splits: {train: 0.8, val: 0.2}
