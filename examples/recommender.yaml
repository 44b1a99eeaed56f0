seed: 42
feeds:
  ratings:
    kind: graph
    input:
      file: ${INPUT}
      format: table
      separator: "::"
      fields: {src: 1, dst: 2, time: 4}
      time-unit: s
    output:
      dir: ${OUTPUT}
    node-ids: dense
    relations:
      rates: {src: user, dst: movie, reverse: rated-by}
    visibility: before-target
    split-times: {val: 2013-08-01, test: 2013-08-15}
    negatives: {train: 4, val: 100, test: 100}
    share-source: true
    exclude: id
    strategy: recent
    fanouts: [10]
    edge-fields: [time]
    batch-size: 256
