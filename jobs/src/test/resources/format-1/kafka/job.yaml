seed: 3
feeds:
  weighted:
    kind: graph
    input: {topic: [even, odd], fields: {src: user, dst: film}}
    output: {topic: weighted, partitions: 2}
    window: 1 s
    out-of-order: 0 s
    idle: off
    batch-size: 4
    epochs: 2
    splits: {train: 0.7, test: 0.3}
    node-ids: dense
    relations:
      rates: {src: user, dst: film, reverse: rated-by}
    duplicates: sum
    strategy: weighted
    retention: 2 s
    fanouts: [2, 2]
    negatives: 1
    edge-fields: [id, weight, time]
    shards: 4
  temporal:
    kind: graph
    input: {topic: [even, odd]}
    output: {topic: temporal}
    window: 1 s
    out-of-order: 0 s
    idle: off
    batch-size: 4
    visibility: before-target
    fanouts: [-1]
    negatives: 1
    edge-fields: [time]
    shards: 4
  packed:
    kind: text
    input: {topic: [even, odd]}
    output: {topic: packed}
    window: 1 s
    out-of-order: 0 s
    idle: off
    batch-size: 2
    splits: {train: 0.7, test: 0.3}
    pack: 8
  balanced:
    kind: labelled
    input: {topic: [even, odd]}
    output: {topic: balanced}
    window: 1 s
    out-of-order: 0 s
    idle: off
    batch-size: 4
    splits: {train: 0.7, test: 0.3}
    split-memory: 2 s
    balance: oversample
