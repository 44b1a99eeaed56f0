seed: 42
feeds:
  citations:
    kind: graph
    input:
      file: ${INPUT}/cora-links.csv
    node-features:
      node:
        file: ${INPUT}/cora-words.jsonl.gz
    output:
      dir: ${OUTPUT}
    feature-delivery: mirror
    splits: {train: 0.85, val: 0.05, test: 0.1}
    undirected: true
    fanouts: [10, 10]
    negatives: 1
    batch-size: 512
    epochs: 10
