# Every feed that the tests read, so that Flink starts once. conftest.py writes the inputs,
# and graph_tasks.py adds the feeds with features and labels.
kernels: cpu
kafka:
  bootstrap.servers: ${BROKER}
feeds:
  chain:
    kind: graph
    input: {file: chain.csv}
    output: {topic: chain, partitions: 4}
    batch-size: 2
    shuffle: false
  chain-files:
    kind: graph
    input: {file: chain.csv}
    output: {dir: out/chain}
    batch-size: 2
    shuffle: false
  five:
    kind: graph
    input: {file: chain.csv}
    output: {topic: five}
    batch-size: 17
  large:
    kind: graph
    input: {topic: arrays, format: safetensors, until: end}
    output: {topic: large}
    window: all
    batch-size: 100000
    shuffle: false
  named:
    kind: graph
    input: {topic: named-arrays, format: safetensors, until: end}
    output: {dir: out/named}
    window: all
    splits: [train, val]
    fanouts: [-1]
  ratings:
    kind: graph
    input: {file: ratings.csv}
    output: {topic: ratings, partitions: 2}
    node-ids: dense
    relations:
      rates: {src: user, dst: movie, reverse: rated-by}
      follows: {src: user, dst: user}
      sequel-of: {src: movie, dst: movie}
    fanouts: [3, 3]
    negatives: 1
    edge-fields: [weight]
    batch-size: 8
    splits: {train: 0.7, val: 0.3}
  discovered:
    kind: graph
    input: {file: ratings.csv}
    output: {dir: out/discovered}
    node-ids: dense
    fanouts: [3]
    batch-size: 8
  first-edge:
    kind: graph
    input: {file: first-edge.csv}
    output: {dir: out/first-edge}
    fanouts: [2, 2]
  numbered:
    kind: graph
    input: {file: numbered.csv}
    output: {dir: out/numbered}
    node-ids: dense
    fanouts: [2]
    batch-size: 1
    shuffle: false
  padded:
    kind: text
    input: {file: sentences.txt}
    output: {topic: padded}
    batch-size: 6
    buckets: [12]
    shuffle: false
  mxnet-style:
    kind: text
    input: {file: sentences.txt}
    output: {dir: out/mxnet-style}
    batch-size: 6
    buckets: [12]
    shuffle: false
    pad-id: -1
    labels: shifted
    ignore-label: -1
    layout: TN
  packed:
    kind: text
    input: {file: sentences.txt}
    output: {dir: out/packed}
    pack: 20
  words:
    kind: text
    input: {file: words.txt}
    output: {dir: out/words}
    batch-size: 9
  padded-words:
    kind: text
    input: {file: words.txt}
    output: {dir: out/padded-words}
    batch-size: 9
    buckets: [4]
    layout: TN
  packed-words:
    kind: text
    input: {file: words.txt}
    output: {dir: out/packed-words}
    pack: 4
    batch-size: 3
  answers:
    kind: text
    input: {file: answers.jsonl}
    output: {dir: out/answers}
    shuffle: false
    labels: shifted
    # This is also a real token, both in prompts and in answers.
    ignore-label: 2
    layout: TN
  packed-answers:
    kind: text
    input: {file: answers.jsonl}
    output: {dir: out/packed-answers}
    pack: 20
    labels: shifted
    ignore-label: -1
  flat-answers:
    kind: text
    input: {file: answers.jsonl}
    output: {dir: out/flat-answers}
    shuffle: false
    layout: flat
    max-tokens: 200
  samples:
    kind: labelled
    input: {file: samples.jsonl}
    output: {topic: samples}
    splits: {train: 0.8, test: 0.2}
    balance: oversample
    batch-size: 16
