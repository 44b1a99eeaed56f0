"""Runs Batchmill and its peers on the same work, and prints the ratios. Started by ./run."""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
GRAPH = HERE / "target" / "graph.bin"
PEERS = Path(os.environ["BATCHMILL_PEERS"])
DATA = os.environ.get("BATCHMILL_DATA")
CORPUS = (str(Path(DATA) / "shakespeare.txt"),) if DATA else ()

Figures = dict[str, list[float]]


def measure(*command: str) -> Figures:
    print("measuring:", *command[1:3], file=sys.stderr, flush=True)
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    figures = [json.loads(line) for line in lines.splitlines() if line.startswith("{")]
    return {figure["name"]: figure["samples"] for figure in figures}


run = cache(measure)


def ours(*arguments: str) -> Figures:
    return run(str(HERE / "measure"), *arguments)


def peer(environment: str, script: str, *arguments: str) -> Figures:
    return run(str(PEERS / environment / "bin/python"), str(HERE / "peers" / script), *arguments)


def graph_peer(name: str) -> Figures:
    ours("write-graph", str(GRAPH))
    return peer(name, f"with_{name}.py", str(GRAPH))


def spread(samples: list[float], scale: float, unit: str) -> str:
    low, middle, high = (f(samples) * scale for f in (min, statistics.median, max))
    return f"{middle:.3g} {unit}" + (f" ({low:.3g} to {high:.3g})" if len(samples) > 1 else "")


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def rates(work: str, mine: list[float], others: Figures, target: float) -> None:
    """A row that holds a rate against the best of some others."""
    best = max(statistics.median(samples) for samples in others.values())
    against = "; ".join(f"{name} {spread(samples, 1e-6, 'M')}" for name, samples in others.items())
    ratio = statistics.median(mine) / best
    row(work, spread(mine, 1e-6, "M"), against, f"{ratio:.2f}x", f"{target}x")


def samplers() -> Figures:
    dgl = graph_peer("dgl")
    return {"DGL": dgl["dgl"], "GraphBolt": dgl["graphbolt"], "PyG": graph_peer("pyg")["pyg"]}


def sampler() -> None:
    rates("Core sampler, edges", ours("sampler")["sampler"], samplers(), 4)


def job() -> None:
    figures = ours("job")
    rates("Whole job, edges", figures["job-sampler"], samplers(), 1.25)
    row("The broker beside it, edges", spread(figures["job-sampler-broker"], 1e-6, "M"), "", "", "")


def features() -> None:
    figures = ours("features")
    plain = figures["featureless-bytes"][0] / figures["featureless-edges"][0]
    for delivery, aim in (("mirror", "1.2x at most"), ("inline", "")):
        size = figures[f"{delivery}-bytes"][0] / figures[f"{delivery}-edges"][0]
        sizes = f"{size:.2f}", f"No features {plain:.2f}"
        row(f"Kafka bytes per sampled edge, {delivery}", *sizes, f"{size / plain:.3f}x", aim)
        for work, suffix in (("Whole job", ""), ("The broker beside it", "-broker")):
            mine, theirs = figures[delivery + suffix], figures["featureless" + suffix]
            ratio = statistics.median(mine) / statistics.median(theirs)
            both = spread(mine, 1e-6, "M"), "No features " + spread(theirs, 1e-6, "M")
            row(f"{work}, {delivery}, edges", *both, f"{ratio:.2f}x", "")
    change = figures["mirror-table-bytes"][0] / figures["mirror-table-rows"][0]
    row("Kafka bytes per mirrored change", f"{change:.0f}", "", "", "")


def share_source() -> None:
    figures = ours("share-source")
    for work, suffix, scale, unit in (("Batch", "-bytes", 1e-6, "MB"), ("Targets", "", 1e-3, "k")):
        mine, theirs = figures["shared" + suffix], figures["unshared" + suffix]
        ratio = statistics.median(mine) / statistics.median(theirs)
        both = spread(mine, scale, unit), "Without " + spread(theirs, scale, unit)
        row(f"{work} with share-source", *both, f"{ratio:.2f}x", "")


def update() -> None:
    mine = ours("update")["update"][0]
    theirs = graph_peer("dgl")["scipy-graphbolt"][0]
    against = f"scipy and GraphBolt {theirs * 1e3:.0f} ms"
    row(
        "Add 100,000 edges, then a batch",
        f"{mine * 1e3:.0f} ms",
        against,
        f"{theirs / mine:.2f}x",
        "5x",
    )


def update_large() -> None:
    small, large = ours("update")["update"][0], ours("update-large")["update-large"][0]
    against = f"At 16.8 M, {small * 1e3:.0f} ms"
    row(
        "The same at 168 M edges",
        f"{large * 1e3:.0f} ms",
        against,
        f"{large / small:.2f}x",
        "1.5x at most",
    )


def blocks() -> None:
    figures = ours("blocks")
    rates(
        "Ingest of blocks, edges", figures["ingest-blocks"], {"MapState": figures["map-state"]}, 4
    )


def json_edges() -> None:
    figures = ours("json")
    rates(
        "Ingest of JSON, edges",
        figures["ingest-json"],
        {"Pass-through": figures["pass-through"]},
        0.7,
    )


def parquet() -> None:
    file = str(GRAPH.with_suffix(".parquet"))
    ours("write-graph", str(GRAPH))
    peer("arrow", "write_parquet.py", str(GRAPH), file)
    figures = ours("parquet", file)
    rates("Ingest of Parquet, edges", figures["parquet"], {"Blocks": figures["blocks"]}, 1)


def avro() -> None:
    figures = ours("avro")
    rates("Ingest of Avro, edges", figures["avro"], {"JSON": figures["json"]}, 1)


def codecs() -> None:
    if not DATA:
        row("Codecs", "not run: BATCHMILL_DATA is not set", "", "", "")
        return
    figures = ours("codecs", str(Path(DATA) / "bitcoin-otc.csv"))
    for codec, (size, seconds) in figures.items():
        work = f"Bytes of output per edge, {codec}"
        row(work, f"{size:.0f}, in {seconds:.1f} CPU s", "", f"{size / figures['none'][0]:.2f}", "")


def text() -> None:
    if not CORPUS:
        row("Text, tokens", "not run: BATCHMILL_DATA is not set", "", "", "")
        return
    theirs = peer("pyg", "with_numpy.py", *CORPUS)["numpy-text"]
    rates("Text, tokens", ours("text", *CORPUS)["job-text"], {"numpy": theirs}, 3)


def exclusion() -> None:
    numpy = peer("pyg", "with_numpy.py", *CORPUS)
    others = {kind: numpy[kind] for kind in ("isin-table", "isin-sort")}
    rates("Exclusion, ids", ours("exclusion")["exclusion"], others, 8)


def memory() -> None:
    figures = ours("memory")
    for hops in (2, 4):
        heap, mapped = (figures[f"memory-{hops}-{kind}"][0] for kind in ("heap", "mapped"))
        parts = f"{heap + mapped:.1f} bytes: {heap:.1f} heap, {mapped:.1f} mapped"
        row(f"Memory per directed edge, {hops} hops", parts, "", "", "16 at most")


def large() -> None:
    figures = {name: samples[0] for name, samples in ours("large").items()}
    sizes = f"{figures['large-heap'] / 2**20:.0f} MiB heap, {figures['large-mapped']:.1f} B mapped"
    rate = f"{figures['large-sampler'] / 1e6:.2f} M"
    row("Whole job at 168 M edges with -Xmx1g, edges", rate, sizes, "", "")
    restore, ingest = figures["large-restore"], figures["large-ingest"]
    work = "From its restore to the first batch"
    row(
        work, f"{restore:.0f} s", f"Ingest {ingest:.0f} s", f"{restore / ingest:.2f}", "0.2 at most"
    )


def hubs() -> None:
    figures = {name: statistics.median(samples) for name, samples in ours("hubs").items()}
    for name in dict.fromkeys(name.rpartition("-")[0] for name in figures):
        low, high = figures[name + "-small"], figures[name + "-large"]
        times = f"{high * 1e6:.2f} us", f"At degree 1,000, {low * 1e6:.2f} us"
        row(f"{name} at degree 1,000,000", *times, f"{high / low:.2f}x", "2x at most")


def released() -> None:
    """Alternates with the first release, so that the machine's drift cancels."""
    theirs = HERE / "target" / "released" / "benchmarks" / "measure"
    for work, argument, name in (
        ("Core sampler, edges", "sampler", "sampler"),
        ("Whole job, edges", "job", "job-sampler"),
    ):
        mine: list[float] = []
        others: list[float] = []
        for _ in range(2):
            others += measure(str(theirs), argument)[name]
            mine += measure(str(HERE / "measure"), argument)[name]
        rates(work, mine, {"The first release": others}, 1)


def checkpoint() -> None:
    figures = ours("checkpoint")
    against = "A full savepoint, " + spread(figures["state-bytes"], 1e-6, "MB")
    share = spread(figures["checkpoint-share"], 100, "%")
    row("Checkpoint after 1% new edges", share, against, "", "5 % at most")


def latency() -> None:
    half = statistics.median(ours("job")["job-batches-per-second"]) / 2
    delays = ours("latency", str(half))["latency"]
    p99 = sorted(delays)[len(delays) * 99 // 100 - 1]
    work = f"Window's end to its first batch, at {half:.0f} batches/s"
    row(
        work,
        f"p99 {p99:.2f} s; {spread(delays, 1, 's')}",
        "Checkpoints every 2 s",
        "",
        "p99 3 s at most",
    )


def serve() -> None:
    ours("write-graph", str(GRAPH))
    theirs = str(PEERS / "pyg/bin/python"), str(HERE / "peers/serve_pyg.py"), str(GRAPH)
    figures = ours("serve", *theirs)

    def delay(name: str) -> str:
        return f"p99 {figures[name][1] * 1e3:.2f} ms; median {figures[name][0] * 1e3:.2f} ms"

    rates("Served requests", figures["serve-rate"], {"PyG": figures["peer-rate"]}, 3)
    row("A request", delay("serve-latency"), "PyG " + delay("peer-latency"), "", "p99 5 ms at most")
    row("A new edge, until it shows", delay("serve-freshness"), "", "", "p99 1 s at most")
    refused = f"{figures['crowd-refused'][0]:.1%} refused"
    row("A request among 256 clients", delay("crowd-latency"), refused, "", "")
    start, restart = figures["serve-start"][0], figures["serve-restart"][0]
    row("Ready after a restart", f"{restart:.1f} s", f"The first start {start:.1f} s", "", "")


COMPARISONS: dict[str, Callable[[], None]] = {
    "sampler": sampler,
    "job": job,
    "features": features,
    "share-source": share_source,
    "update": update,
    "update-large": update_large,
    "blocks": blocks,
    "json": json_edges,
    "parquet": parquet,
    "avro": avro,
    "codecs": codecs,
    "text": text,
    "exclusion": exclusion,
    "memory": memory,
    "large": large,
    "hubs": hubs,
    "released": released,
    "checkpoint": checkpoint,
    "latency": latency,
    "serve": serve,
}


def main() -> None:
    names = sys.argv[1:] or list(COMPARISONS)
    if not COMPARISONS.keys() >= set(names):
        sys.exit("error: choose among " + ", ".join(COMPARISONS))
    row("Work (rates are per CPU second)", "Batchmill", "Against", "Ratio", "Target")
    print("|---|---|---|---|---|")
    for name in names:
        COMPARISONS[name]()


if __name__ == "__main__":
    main()
