"""What the tests' job reads. The tests compare its batches with these."""

import json
import random
from pathlib import Path

import numpy as np

_random = random.Random(1)

# Edge i is i -> i + 1 and a batch has two, so step s holds the sources 2s and 2s + 1.
CHAIN_STEPS = 41
CHAIN = [(i, i + 1) for i in range(2 * CHAIN_STEPS)]

# Ids this wide make a batch of 100,000 edges larger than 2 MiB.
LARGE = np.random.default_rng(1).integers(2**40, 2**62, (130_000, 2))

# Their dense ids, by first appearance, are not these numbers.
NUMBERED = [(4, 2), (2, 0), (3, 4), (1, 3)]

RATINGS = {
    **{
        (f"u{_random.randrange(12)}", "rates", f"m{_random.randrange(9)}"): _random.randint(1, 5)
        for _ in range(60)
    },
    **{(f"u{i}", "follows", f"u{(i + 5) % 12}"): 1 for i in range(12)},
}

WORDS = ["the", "a", "cat", "dog", "sat", "on", "mat", "naïve", "猫"]
SENTENCES = [_random.choices(WORDS, k=_random.randint(2, 9)) for _ in range(18)]

# Token ids, of which the second half has labels.
ANSWERS = [
    {"input_ids": ids, "labels": [-100] * (len(ids) // 2) + ids[len(ids) // 2 :]}
    for ids in ([WORDS.index(word) for word in sentence] for sentence in SENTENCES)
]

# Sample i has the features [i, -i] and a patch of its own.
SAMPLES = [
    {
        "id": f"s{i}",
        "label": "tumour" if i % 10 == 0 else "normal",
        "features": [i, -i],
        "payload": {"slide": "biopsy", "x": 700 + 5 * i, "y": 900 + 11 * i, "level": 0},
    }
    for i in range(100)
]


def write(folder: Path) -> None:
    files = {
        "answers.jsonl": map(json.dumps, ANSWERS),
        "chain.csv": ["src,dst", *(f"{src},{dst}" for src, dst in CHAIN)],
        "first-edge.csv": ["src,dst", "1,2"],
        "numbered.csv": ["src,dst", *(f"{src},{dst}" for src, dst in NUMBERED)],
        "words.txt": WORDS,
        "ratings.csv": [
            "src,relation,dst,weight",
            *(",".join([*edge, str(weight)]) for edge, weight in RATINGS.items()),
        ],
        "samples.jsonl": map(json.dumps, SAMPLES),
        "sentences.txt": map(" ".join, SENTENCES),
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
