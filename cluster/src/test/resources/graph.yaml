seed: 7
flink:
  parallelism.default: 2
feeds:
  graph:
    kind: graph
    input: {topic: edges, until: "${UNTIL}"}
    output: {topic: "${RUN}.graph", partitions: 3}
    window: 1 s
    out-of-order: 200 ms
    idle: off
    batch-size: 16
    node-ids: dense
    fanouts: [3]
    train-from: 2000-01-01
    splits: {train: 0.8, val: 0.2}
