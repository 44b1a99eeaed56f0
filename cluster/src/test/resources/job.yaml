seed: 7
state-dir: unused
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
    batch-size: 32
    node-ids: dense
    fanouts: [3, 2]
    negatives: 1
    retention: 1 min
    # Old edges make the shards large enough to be mapped.
    relations: {edge: {}, old: {retention: forever}}
    train-from: 2000-01-01
    shards: 4
    splits: {train: 0.8, val: 0.2}
  text:
    kind: text
    input: {topic: sentences, until: "${UNTIL}"}
    output: {topic: "${RUN}.text", partitions: 2}
    window: 1 s
    out-of-order: 200 ms
    idle: off
    batch-size: 16
    buckets: [4, 8, 16]
    remainder: carry
  tokenized:
    kind: text
    input: {topic: sentences, until: "${UNTIL}"}
    output: {topic: "${RUN}.tokenized"}
    window: 1 s
    out-of-order: 200 ms
    idle: off
    tokenizer: tokenizer.json
  labelled:
    kind: labelled
    input: {topic: samples, until: "${UNTIL}"}
    output: {topic: "${RUN}.labelled", partitions: 2}
    window: 1 s
    out-of-order: 200 ms
    idle: off
    batch-size: 32
    splits: {train: 0.8, val: 0.2}
    balance: oversample
  verdicts:
    kind: graph
    task: node
    input: {topic: edges, until: "${UNTIL}"}
    node-features:
      node: {topic: profiles, until: "${UNTIL}"}
    targets: {topic: verdicts, until: "${UNTIL}"}
    output: {topic: "${RUN}.verdicts", partitions: 2}
    window: 1 s
    out-of-order: 200 ms
    idle: off
    batch-size: 32
    node-ids: dense
    fanouts: [3]
    visibility: before-target
    history: 5 s
    retention: 20 s
    # A batch then has a checksum of its versions, and the changes must arrive exactly once too.
    feature-delivery: mirror
    shards: 4
