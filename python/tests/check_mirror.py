"""Compares mirror with inline on random histories: `python check_mirror.py [FIRST_SEED COUNT]`.

It runs the same feeds in two jobs, so random neighbours and negatives are the same in both.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import graph_tasks
from broker import LAUNCHER, running_broker
from test_mirror import contents

from batchmill import BatchStream

SETTINGS = [
    {"verdicts": True},
    {"verdicts": True, "history": "0 s", "retention": "1 s"},
    {"verdicts": True, "history": "2500 ms", "window": "2 s"},
    {"verdicts": True, "window": "all"},
    {"verdicts": False, "visibility": "window", "negatives": 2},
    {"verdicts": False, "visibility": "before-window", "negatives": 2},
    {"verdicts": False, "visibility": "before-target", "negatives": 3, "epochs": 2},
    {"verdicts": False, "visibility": "before-target", "negatives": 3}
    | {"share-source": True, "exclude": "id", "node-ids": "dense"},
]


def feed_of(seed: int, folder: Path, kafka: dict) -> dict:
    inputs = graph_tasks.publish(graph_tasks.history(seed, 1500), folder, kafka, f"in{seed}-")
    feed = graph_tasks.shop(inputs, **SETTINGS[seed % len(SETTINGS)], fanouts=[3, 2], shuffle=True)
    if feed["window"] == "all":
        for key in ["retention", "history", "out-of-order", "idle"]:
            del feed[key]
    return feed


def check(seeds: range, folder: Path, kafka: dict) -> None:
    feeds = {f"seed{seed}": feed_of(seed, folder, kafka) for seed in seeds}
    draw, sources = random.Random(seeds.start), {}
    for delivery, parallelism in [("inline", 1), ("mirror", 2)]:
        for name, feed in feeds.items():
            to_topic = delivery == "mirror" and draw.random() < 0.5
            source = sources[delivery, name] = name if to_topic else folder / delivery / name
            output = {"topic" if to_topic else "dir": str(source)}
            feed |= {"feature-delivery": delivery, "output": output}
        job = {"kafka": kafka, "flink": {"parallelism.default": parallelism}, "feeds": feeds}
        (folder / "job.yaml").write_text(json.dumps(job))
        subprocess.run([LAUNCHER, "run", folder / "job.yaml"], check=True)
    for name in feeds:
        inline = contents(BatchStream(sources["inline", name]))
        for start in [0, len(inline) // 2]:
            mirrored = BatchStream(sources["mirror", name], kafka=kafka, start=start)
            if contents(mirrored) != inline[start:]:
                raise SystemExit(f"{name} differs, from step {start}")
        print(f"{name}: {len(inline)} batches are the same")


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or [0, len(SETTINGS)])
    with tempfile.TemporaryDirectory() as scratch, running_broker() as (address, _):
        check(range(first, first + count), Path(scratch), {"bootstrap.servers": address})
