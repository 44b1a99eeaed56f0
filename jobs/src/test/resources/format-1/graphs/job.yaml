seed: 3
state-dir: state
feeds:
  half-typed:
    kind: graph
    input: {topic: graphs}
    output: {dir: out/half-typed}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 4
    shards: 4
    relations: {a: {src: user, dst: item, reverse: ra}, b: {src: user, dst: user}}
    splits: {train: 0.7, test: 0.3}
    duplicates: sum
    retention: 1500 ms
    fanouts: [2, 2, -1]
    negatives: 20
    edge-fields: [id, weight, time]
  half-earlier:
    kind: graph
    input: {topic: graphs}
    output: {dir: out/half-earlier}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 4
    shards: 4
    node-ids: dense
    undirected: true
    duplicates: last
    visibility: before-window
    fanouts: [-1]
    negatives: 20
    edge-fields: [id, weight, time]
  half-temporal:
    kind: graph
    input: {topic: graphs}
    output: {dir: out/half-temporal}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 4
    shards: 4
    visibility: before-target
    retention: 1500 ms
    strategy: recent
    fanouts: [2]
    negatives: 3
    edge-fields: [id, weight, time]
  no-hops:
    kind: graph
    input: {topic: graphs}
    output: {dir: out/no-hops}
    window: 1000 ms
    out-of-order: 0 ms
    idle: off
    batch-size: 4
    shards: 4
    node-ids: dense
    negatives: 30
