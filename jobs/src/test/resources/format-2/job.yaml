seed: 3
state-dir: state
feeds:
  half-temporal:
    kind: graph
    input: {topic: rows}
    output: {dir: out/half-temporal}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 6
    splits: {train: 0.7, test: 0.3}
    visibility: before-target
    retention: 1500 ms
    fanouts: [2]
    negatives: 2
    edge-fields: [id, weight, time]
    shards: 2
  half-earlier:
    kind: graph
    input: {topic: rows}
    output: {dir: out/half-earlier}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 6
    node-ids: dense
    undirected: true
    duplicates: last
    visibility: before-window
    retention: 1000 ms
    strategy: recent
    fanouts: [3, 1]
    negatives: 20
    edge-fields: [id, weight, time]
    shards: 2
  typed:
    kind: graph
    input: {topic: rows}
    output: {dir: out/typed}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 6
    relations:
      a: {src: user, dst: item, reverse: ra, retention: 1000 ms}
      b: {src: user, dst: user}
    splits: {train: 0.7, test: 0.3}
    duplicates: sum
    strategy: weighted
    fanouts: [2]
    negatives: 20
    edge-fields: [id, weight, time]
    shards: 4
  half-labelled:
    kind: labelled
    input: {topic: rows}
    output: {dir: out/half-labelled}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 6
    splits: {train: 0.7, test: 0.3}
    split-memory: 2 s
  half-text:
    kind: text
    input: {file: rows.jsonl}
    output: {dir: out/half-text}
    window: 1000 ms
    batch-size: 6
    buckets: [2, 5]
