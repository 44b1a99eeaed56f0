"""Runs Batchmill and its peers on the same work, and prints the ratios. Started by ./run."""

import os
import platform
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from comparisons import arrays, features, ingest, launcher, sampling, store
from comparisons.table import row

COMPARISONS: dict[str, Callable[[], None]] = {
    "sampler": sampling.sampler,
    "job": sampling.job,
    "temporal": sampling.temporal,
    "nodes": features.nodes,
    "features": features.features,
    "share-source": features.share_source,
    "update": store.update,
    "update-large": store.update_large,
    "blocks": ingest.blocks,
    "json": ingest.json_edges,
    "parquet": ingest.parquet,
    "avro": ingest.avro,
    "codecs": ingest.codecs,
    "text": arrays.text,
    "exclusion": arrays.exclusion,
    "memory": store.memory,
    "large": store.large,
    "hubs": store.hubs,
    "released": sampling.released,
    "start": launcher.start,
    "idle": launcher.idle,
    "checkpoint": store.checkpoint,
    "latency": sampling.latency,
    "serve": sampling.serve,
}


def machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    processor = model[1] if model else platform.processor() or platform.machine()
    java = Path(os.environ["JAVA_HOME"], "bin", "java")
    runtime = subprocess.check_output([java, "--version"], text=True).splitlines()[1]
    return f"{processor}, {os.cpu_count()} cores; {runtime}"


def main() -> None:
    names = sys.argv[1:] or list(COMPARISONS)
    if not COMPARISONS.keys() >= set(names):
        sys.exit("error: choose among " + ", ".join(COMPARISONS))
    print(machine(), end="\n\n")
    row("Work (rates are per CPU second)", "Batchmill", "Against", "Ratio", "Aim")
    print("|---|---|---|---|---|")
    for name in names:
        COMPARISONS[name]()


if __name__ == "__main__":
    main()
