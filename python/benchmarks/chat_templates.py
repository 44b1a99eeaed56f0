"""Runs every chat template that TRL ships through a job, and compares it with Transformers.

Each template gets a tokenizer of single bytes and of the special tokens that it mentions, so equal
ids mean equal text. Give words to try only the templates whose names start with one of them.
"""

import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date
from importlib.metadata import distribution
from pathlib import Path

import harness
import numpy as np
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from batchmill import BatchStream

FEEDS_PER_JOB = 30
SPECIAL = re.compile(r"<[|｜][^<>\s'\"]+>|<\w+\|>|<\w+_of_\w+>|\[/?[A-Z_]{4,}\]|<end_of_utterance>")  # noqa: RUF001

TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "weather",
            "description": "The <weather> in a town, in °C.",
            "parameters": {
                "type": "object",
                "properties": {
                    "town": {"type": "string", "description": "It's a name."},
                    "days": {"type": "array", "items": {"type": "number"}, "description": "When."},
                    "unit": {"type": "string", "enum": ["C", "F"], "description": "The unit."},
                },
                "required": ["town"],
            },
        },
    }
]


def call(number: int) -> dict:
    arguments = {"town": f'ANSWER "Zürich"\n{number}', "days": [1, 2.5, 1e-7], "exact": True}
    function = {"name": "weather", "arguments": arguments}
    return {"id": f"call0000{number}", "type": "function", "function": function}


def result(number: int) -> dict:
    return {
        "role": "tool",
        "name": "weather",
        "tool_call_id": f"call0000{number}",
        "content": "GIVEN",
    }


def turns(*contents: str) -> list[dict]:
    roles = itertools.cycle(["user", "assistant"])
    return [{"role": next(roles), "content": content} for content in contents]


SYSTEM = {"role": "system", "content": "GIVEN rules"}
ASKED, ANSWERED = turns("GIVEN weather?", "ANSWER rain")
# All that must get labels says ANSWER, and all that must not says GIVEN.
RECORDS = [
    {"messages": turns("GIVEN", "ANSWER")},
    {"messages": [SYSTEM, *turns(" GIVEN 🌾\n", "\n ANSWER 猫 ", "GIVEN {{ 1 }} {% x", "ANSWER")]},
    {"messages": turns("GIVEN", "<think>\nANSWER\n</think>\n\nANSWER", "false", "ANSWER", "GIVEN")},
    {"messages": [ASKED, {**ANSWERED, "reasoning_content": "ANSWER", "tool_calls": None}]},
    {
        "messages": [
            {**message, "content": [{"type": "text", "text": message["content"]}]}
            for message in (ASKED, ANSWERED)
        ]
    },
    *(
        {
            "tools": TOOLS,
            "messages": [
                *system,
                ASKED,
                {"role": "assistant", "content": "", "tool_calls": [call(n) for n in calls]},
                *map(result, calls),
                ANSWERED,
            ],
        }
        for system, calls in [([], [1]), ([SYSTEM], [1, 2])]
    ),
]


def tokenizer_for(template: str) -> PreTrainedTokenizerFast:
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    core = Tokenizer(models.BPE({byte: number for number, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    core.add_special_tokens(sorted(set(SPECIAL.findall(template))))
    return PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=template
    )


def write_model(template: str, folder: Path) -> PreTrainedTokenizerFast:
    tokenizer = tokenizer_for(template)
    tokenizer.save_pretrained(folder)
    # A real model's config lists the tokens at which it waits for a tool.
    stops = [
        tokenizer.get_vocab().get(token)
        for token in ("<|call|>", "<|observation|>", "<|tool_response>")
    ]
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": stops}))
    return tokenizer


def run(names: list[str], folder: Path) -> None:
    feeds = {
        name: {
            "kind": "text",
            "input": {"file": "records.jsonl"},
            "output": {"dir": f"out/{name}"},
            "tokenizer": f"models/{name}",
            "chat-date": str(date.today()),
            "max-length": 100_000,
            "window": "1 ms",
        }
        for name in names
    }
    job = folder / "job.yaml"
    job.write_text(json.dumps({"kernels": "cpu", "feeds": feeds}))
    command = [harness.ROOT / "batchmill", "run", job, "-D", "flink.parallelism.default=1"]
    ran = subprocess.run(command, capture_output=True, text=True)
    if ran.returncode != 0:
        raise SystemExit(ran.stderr)


def verdict(tokenizer: PreTrainedTokenizerFast, record: dict, batch) -> str:
    is_marked = "endgeneration" in tokenizer.chat_template
    try:
        expected = tokenizer.apply_chat_template(
            record["messages"], tools=record.get("tools"), return_assistant_tokens_mask=is_marked
        )
    except Exception:
        return "both refuse" if batch is None else "only Transformers refuses"
    if batch is None:
        return "only Batchmill refuses"
    ids, labels = batch["input_ids"][0], batch["labels"][0]
    if ids.tolist() != expected["input_ids"]:
        return "WRONG IDS"
    trained, others = tokenizer.decode(ids[labels >= 0]), tokenizer.decode(ids[labels < 0])
    # A template's own markers may leave out a part of an answer, such as its reasoning.
    unmarked = (
        tokenizer.decode(ids[np.array(expected["assistant_masks"]) == 0]) if is_marked else ""
    )
    if "GIVEN" in trained or others.count("ANSWER") > unmarked.count("ANSWER"):
        return "WRONG LABELS"
    return "same ids, right labels"


def main() -> None:
    shipped = Path(distribution("trl").locate_file("trl/chat_templates"))
    files = [
        f for f in sorted(shipped.glob("*.jinja")) if f.name.startswith(tuple(sys.argv[1:]) or "")
    ]
    totals = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # A record's time puts it in a batch of its own. The text keeps any feed from being empty.
        records = [
            {**record, "time": time} for time, record in enumerate([*RECORDS, {"text": "a"}])
        ]
        (folder / "records.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
        tokenizers = {f.stem: write_model(f.read_text(), folder / "models" / f.stem) for f in files}
        for start in range(0, len(files), FEEDS_PER_JOB):
            run(list(tokenizers)[start : start + FEEDS_PER_JOB], folder)
        for name, tokenizer in tokenizers.items():
            batches = {batch.window[0]: batch for batch in BatchStream(folder / "out" / name)}
            verdicts = [verdict(tokenizer, each, batches.get(i)) for i, each in enumerate(RECORDS)]
            totals.update(verdicts)
            odd = {
                i: each for i, each in enumerate(verdicts) if not each.startswith(("same", "both"))
            }
            if odd:
                print(name, odd)
    print(f"{len(files)} templates, {len(RECORDS)} conversations each: {dict(totals)}")
    if any(each.startswith("WRONG") for each in totals):
        raise SystemExit(1)


if __name__ == "__main__":
    main()
