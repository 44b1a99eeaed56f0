seed: 42
feeds:
  conversations:
    kind: text
    input:
      file: ${INPUT}
    output:
      dir: ${OUTPUT}
    tokenizer: ${MODEL_FOLDER}
    chat-template: chat.jinja
    layout: flat
    max-tokens: 128
    overlong: truncate
    splits: {train: 0.9, test: 0.1}
