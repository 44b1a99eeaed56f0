kafka:
  bootstrap.servers: ${BROKER}
feeds:
  mirror:
    kind: graph
    input:
      file: ${INPUT}/edges.safetensors
    node-features:
      node:
        file: ${INPUT}/features.safetensors
    output: {topic: mirror}
    feature-delivery: mirror
    undirected: true
    fanouts: [10, 10]
    negatives: 1
    batch-size: 1024
    train-from: 1
  inline:
    kind: graph
    input:
      file: ${INPUT}/edges.safetensors
    node-features:
      node:
        file: ${INPUT}/features.safetensors
    output: {topic: inline}
    feature-delivery: inline
    undirected: true
    fanouts: [10, 10]
    negatives: 1
    batch-size: 1024
    train-from: 1
