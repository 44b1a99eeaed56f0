# GoldenTest runs these feeds. Add feeds, but never change one or its input.
seed: 7
feeds:
  graph-defaults:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/graph-defaults}
  graph-splits:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/graph-splits}
    window: 1 min
    splits: {train: 0.6, val: 0.2, test: 0.2}
    epochs: 2
    batch-size: 4
    fanouts: [3, 2]
    negatives: 2
    edge-fields: [id, time]
  graph-weighted:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/graph-weighted}
    window: 1 min
    undirected: true
    duplicates: sum
    strategy: weighted
    retention: 90 s
    exclude: id
    remainder: drop
    batch-size: 4
    fanouts: [2]
    edge-fields: [weight]
  graph-before-window:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/graph-before-window}
    window: 1 min
    visibility: before-window
    duplicates: last
    strategy: recent
    train-from: 1700000130000
    shuffle: false
    batch-size: 8
    fanouts: [2]
    negatives: 1
    edge-fields: [id, weight, time]
  graph-before-target:
    kind: graph
    input: {file: edges.csv}
    output: {dir: out/graph-before-target}
    window: 2 min
    visibility: before-target
    strategy: recent
    batch-size: 8
    fanouts: [2, 2]
    negatives: 1
    edge-fields: [id, time]
  graph-typed:
    kind: graph
    input: {file: ratings.csv}
    output: {dir: out/graph-typed}
    window: 2 min
    node-ids: dense
    relations:
      rates: {src: user, dst: film, reverse: rated-by}
      follows: {src: user, dst: user}
    splits: {train: 0.7, test: 0.3}
    batch-size: 4
    fanouts: {rates: [2, 1], rated-by: [2, 2], follows: [-1, 0]}
    negatives: 1
  graph-discovered:
    kind: graph
    input: {file: ratings.csv}
    output: {dir: out/graph-discovered}
    node-ids: dense
    exclude: none
    batch-size: 8
    fanouts: [-1]
  graph-large:
    kind: graph
    input: {file: large.csv}
    output: {dir: out/graph-large}
    node-ids: dense
    splits: {train: 0.9, val: 0.1}
    batch-size: 4096
    fanouts: [5]
  text-defaults:
    kind: text
    input: {file: sentences.jsonl}
    output: {dir: out/text-defaults}
  text-splits:
    kind: text
    input: {file: sentences.jsonl}
    output: {dir: out/text-splits}
    window: 2 min
    splits: {train: 0.6, val: 0.2, test: 0.2}
    epochs: 2
    max-tokens: 16
    max-length: 8
    overlong: truncate
    first-id: 10
    vocabulary: {max-size: 12}
  text-buckets:
    kind: text
    input: {file: sentences.jsonl}
    output: {dir: out/text-buckets}
    window: 1 min
    buckets: [3, 8]
    overlong: reject
    remainder: carry
    batch-size: 4
    labels: shifted
    layout: TN
  text-pack:
    kind: text
    input: {file: sentences.jsonl}
    output: {dir: out/text-pack}
    window: 2 min
    tokenizer: tokenizer.json
    pack: 12
    batch-size: 2
  text-ids:
    kind: text
    input: {file: token-ids.jsonl}
    output: {dir: out/text-ids}
    splits: {train: 0.7, test: 0.3}
    shuffle: false
    remainder: drop
    batch-size: 3
  labelled-defaults:
    kind: labelled
    input: {file: samples.jsonl}
    output: {dir: out/labelled-defaults}
  labelled-groups:
    kind: labelled
    input: {file: samples.jsonl}
    output: {dir: out/labelled-groups}
    window: 1 min
    splits: {train: 0.6, val: 0.2, test: 0.2}
    split-memory: 2 min
    balance: oversample
    epochs: 2
    batch-size: 4
  labelled-clipped:
    kind: labelled
    input: {file: samples.jsonl, fields: {id: null, group: null}}
    output: {dir: out/labelled-clipped}
    window: 2 min
    splits: {train: 0.75, test: 0.25}
    label-type: string
    drop-labels: [eel]
    clip: 16
    balance: undersample
    remainder: carry
    batch-size: 4
  labelled-in-order:
    kind: labelled
    input: {file: samples.jsonl, fields: {group: null}}
    output: {dir: out/labelled-in-order}
    splits: {train: 0.5, test: 0.5}
    feature-count: 2
    shuffle: false
    batch-size: 8
