feeds:
  uniform:
    kind: graph
    input:
      file: ${INPUT}
      fields: {src: 1, dst: 2, time: 4}
      time-unit: s
    output:
      dir: ${OUTPUT}/uniform
    undirected: true
    visibility: before-target
    split-times:
      val: ${VAL}
      test: ${TEST}
    shuffle: false
    batch-size: 200
    negatives: {train: 0, val: 1, test: 1}
    negative-check: same-time
    exclude: id
    fanouts: [-1]
    edge-fields: [id]
  historical:
    kind: graph
    input:
      file: ${INPUT}
      fields: {src: 1, dst: 2, time: 4}
      time-unit: s
    output:
      dir: ${OUTPUT}/historical
    undirected: true
    visibility: before-target
    split-times:
      val: ${VAL}
      test: ${TEST}
    shuffle: false
    batch-size: 200
    negatives: {train: 0, val: 1, test: 1}
    negative-strategy: historical
    exclude: id
    fanouts: [-1]
    edge-fields: [id]
