kernels: cpu
kafka:
  bootstrap.servers: ${BROKER}
feeds:
  plain:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/plain}
    fanouts: [2]
    negatives: 1
    batch-size: 1
  plain-topic:
    kind: graph
    input: {file: edges.csv}
    output: {topic: format-1-plain, partitions: 2}
    node-ids: dense
    fanouts: [2]
    batch-size: 1
  before-target:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/before-target}
    visibility: before-target
    strategy: recent
    fanouts: [2]
    edge-fields: [id, time]
    batch-size: 6
  hetero:
    kind: graph
    input: {file: ratings.csv}
    output: {dir: out/hetero}
    node-ids: dense
    relations:
      rates: {src: user, dst: movie, reverse: rated-by}
      follows: {src: user, dst: user}
    fanouts: [2, 2]
    negatives: 1
    edge-fields: [weight]
    batch-size: 3
  padded:
    kind: text
    input: {file: sentences.txt}
    output: {dir: out/padded}
    batch-size: 3
    pad-id: -1
    labels: shifted
    layout: TN
  packed:
    kind: text
    input: {file: sentences.txt}
    output: {dir: out/packed}
    pack: 8
  labelled:
    kind: labelled
    input: {file: samples.jsonl}
    output: {dir: out/labelled}
    splits: {train: 0.75, test: 0.25}
    batch-size: 4
