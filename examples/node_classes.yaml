seed: 42
feeds:
  classes:
    kind: graph
    task: node
    input:
      file: ${INPUT}/cora-links.csv
    node-features:
      node:
        file: ${INPUT}/cora-words.jsonl.gz
    targets:
      file: ${INPUT}/cora-classes.csv
    output:
      dir: ${OUTPUT}
    feature-delivery: mirror    # inline, each batch would take 7 MB
    label-ids: as-is
    splits: [train, val, test]
    undirected: true
    fanouts: [10, 10]
    batch-size: 1000
    epochs: 100
