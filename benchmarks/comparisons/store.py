"""The graph store: its updates, its size and its checkpoints."""

import statistics

from comparisons.sides import graph_peer, ours
from comparisons.table import row, spread


def update() -> None:
    mine = ours("update")["update"][0]
    theirs = graph_peer("dgl", "update").alone()["update"][0]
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


def checkpoint() -> None:
    figures = ours("checkpoint")
    against = "A full savepoint, " + spread(figures["state-bytes"], 1e-6, "MB")
    share = spread(figures["checkpoint-share"], 100, "%")
    row("Checkpoint after 1% new edges", share, against, "", "5 % at most")
