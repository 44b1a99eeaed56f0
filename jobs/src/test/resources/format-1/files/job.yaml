state-dir: state
feeds:
  folder:
    kind: graph
    input: {file: /tmp/batchmill-format-1/edges}
    output: {dir: out/folder}
    window: 1 s
    node-ids: dense
    batch-size: 16
    fanouts: [2]
    edge-fields: [id]
    shards: 4
  # The first release took the index column of this file for the source, and the source for the destination.
  misread:
    kind: graph
    input: {file: /tmp/batchmill-format-1/pandas.csv}
    output: {dir: out/misread}
