seed: 42
kafka:
  bootstrap.servers: ${BROKER}
feeds:
  trust:
    kind: graph
    task: edge
    input: {topic: trades, until: end, time-unit: s}
    node-features:
      node: {topic: reputations, until: end, time-unit: s, feature-count: 4}
    targets: {topic: trade-ratings, until: end, time-unit: s}
    output: {topic: trust}
    feature-delivery: mirror
    label-ids: as-is
    visibility: before-target
    window: 28 d
    history: 7 d
    split-times: {test: 2013-07-01}
    undirected: true
    strategy: recent
    fanouts: [10]
    batch-size: 256
  # The same, with the mistake of a plain join: each member's last features hold from the start.
  naive:
    kind: graph
    task: edge
    input: {topic: trades, until: end, time-unit: s}
    node-features:
      node: {topic: last-reputations, until: end, time-unit: s, feature-count: 4}
    targets: {topic: trade-ratings, until: end, time-unit: s}
    output: {topic: naive}
    feature-delivery: mirror
    label-ids: as-is
    visibility: before-target
    window: 28 d
    history: 7 d
    split-times: {test: 2013-07-01}
    undirected: true
    strategy: recent
    fanouts: [10]
    batch-size: 256
