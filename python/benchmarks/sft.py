"""Gives the same records to a job and to TRL, and compares their tokens, labels and CPU time.

The first argument is how many times the paragraphs of WikiText-2's validation part are used.
Further ones pick among conversations, completions and text.
"""

import json
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import datasets
import harness
import torch
from huggingface_hub import snapshot_download
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM
from trl import SFTConfig, SFTTrainer, pack_dataset

from batchmill import BatchStream
from batchmill.torch import to_causal_lm

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WIDTH = 2048


def records(form: str, passes: int):
    """Each pass has all paragraphs, in another order."""
    lines = harness.data_file("wikitext-2.txt").read_text().splitlines()
    paragraphs = [line.strip() for line in lines if line.strip()]
    draw = random.Random(0)
    for _ in range(passes):
        draw.shuffle(paragraphs)
        for at in range(0, len(paragraphs) - 3, 4):
            four = paragraphs[at : at + 4]
            if form == "text":
                yield from ({"text": each} for each in four)
            elif form == "completions":
                yield from ({"prompt": four[i], "completion": " " + four[i + 1]} for i in (0, 2))
            else:
                turns = zip(["user", "assistant"] * 2, four, strict=True)
                yield {"messages": [{"role": role, "content": each} for role, each in turns]}


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def with_trainer(file: Path, form: str, tokenizer, scratch: Path) -> datasets.Dataset:
    """The model is never run, and so is tiny."""
    sizes = {
        "hidden_size": 8,
        "intermediate_size": 8,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    model = LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes))
    settings = SFTConfig(
        str(scratch),
        packing=True,
        max_length=WIDTH,
        assistant_only_loss=form == "conversations",
        use_cpu=True,
        bf16=False,
    )
    dataset = datasets.Dataset.from_json(str(file), cache_dir=str(scratch))
    return SFTTrainer(
        model, settings, train_dataset=dataset, processing_class=tokenizer
    ).train_dataset


def with_batched_map(file: Path, form: str, tokenizer, scratch: Path) -> datasets.Dataset:
    """The fastest usual way for plain text. It makes no labels."""
    dataset = datasets.Dataset.from_json(str(file), cache_dir=str(scratch)).map(
        lambda rows: tokenizer(
            [each + tokenizer.eos_token for each in rows["text"]], return_attention_mask=False
        ),
        batched=True,
        remove_columns=["text"],
    )
    return pack_dataset(dataset.shuffle(seed=0), WIDTH)


def documents(ids, labels, lengths) -> list[tuple[int, int]]:
    """A hash of each document's ids, and one of its labels. Nothing predicts a first token."""
    parts = zip(
        torch.as_tensor(ids).split(lengths), torch.as_tensor(labels).split(lengths), strict=True
    )
    return [(hash(i.numpy().tobytes()), hash(each[1:].numpy().tobytes())) for i, each in parts]


def documents_of_job(output: Path) -> tuple[Counter, int]:
    found, rows = Counter(), 0
    for batch in BatchStream(output):
        flat = to_causal_lm(batch, flatten=True)
        found.update(
            documents(
                flat["input_ids"][0], flat["labels"][0], flat["cu_seq_lens_q"].diff().tolist()
            )
        )
        rows += len(batch["input_ids"])
    return found, rows


def documents_of_peer(packed: datasets.Dataset, form: str, end: int) -> Counter:
    found = Counter()
    for row in packed:
        ids, labels = (
            torch.tensor(row["input_ids"]),
            torch.tensor(row.get("labels", row["input_ids"])),
        )
        if form == "conversations":
            # TRL also trains on the line break after an answer's end token.
            labels[1:][labels[:-1] == end] = -100
        found.update(documents(ids, labels, row["seq_lengths"]))
    return found


def main() -> None:
    datasets.disable_progress_bars()
    passes = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    folder = snapshot_download(MODEL, allow_patterns=["*.json"], ignore_patterns=["*/*"])
    tokenizer = AutoTokenizer.from_pretrained(folder)
    for form in sys.argv[2:] or ["conversations", "completions", "text"]:
        with tempfile.TemporaryDirectory() as name:
            file, output = Path(name, "records.jsonl"), Path(name, "batches")
            file.write_text("".join(json.dumps(each) + "\n" for each in records(form, passes)))
            start = cpu_seconds_of_children()
            harness.run_job(__file__, INPUT=file, OUTPUT=output, MODEL_FOLDER=folder)
            ours = cpu_seconds_of_children() - start
            tokens = json.loads((output / "summary.json").read_text())["tokens"]
            found, rows = documents_of_job(output)
            print(f"{form}: {tokens:,} tokens in {rows:,} rows; the job took {ours:.1f} CPU s")
            for peer in [with_trainer, with_batched_map] if form == "text" else [with_trainer]:
                start = time.process_time()
                packed = peer(file, form, tokenizer, Path(name, peer.__name__))
                theirs = time.process_time() - start
                same = (found & documents_of_peer(packed, form, tokenizer.eos_token_id)).total()
                print(
                    f"  {peer.__name__}: {len(packed):,} rows, {theirs:.1f} CPU s, "
                    f"{theirs / ours:.2f} times the job's; "
                    f"{same:,} of {found.total():,} documents have the same ids and labels"
                )


if __name__ == "__main__":
    main()
