kernels: cpu
flink:
  parallelism.default: 1
feeds:
  records:
    kind: text
    input:
      file: ${INPUT}
    output:
      dir: ${OUTPUT}
    tokenizer: ${MODEL_FOLDER}
    pack: 2048
    batch-size: 4
    overlong: truncate
