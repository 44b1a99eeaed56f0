"""Graph batches, from the core sampler, a whole job and the server."""

import statistics

from comparisons.environments import BENCHMARKS
from comparisons.sides import (
    MEASURE,
    Figures,
    graph_file,
    graph_peer,
    in_turns,
    measure,
    ours,
    peer_command,
)
from comparisons.table import rates, row, same_work, spread


def _against_samplers(measurement: str) -> tuple[Figures, Figures]:
    """All figures of the turns, and the peers' rates."""
    peers = graph_peer("dgl", "DGL"), graph_peer("dgl", "GraphBolt"), graph_peer("pyg", "PyG")
    figures = in_turns((measurement,), *peers)
    return figures, {peer.work: figures[peer.work] for peer in peers}


def sampler() -> None:
    figures, peers = _against_samplers("sampler")
    rates("Core sampler, edges", figures["sampler"], peers, 5)


def job() -> None:
    for measurement, layout in (("job", ""), ("job-csc", " with edge-layout: csc")):
        figures, peers = _against_samplers(measurement)
        both, broker = figures["job-sampler-with-broker"], figures["job-sampler-broker"]
        rates(f"Whole job{layout}, edges", figures["job-sampler"], peers, 2.5)
        rates("The same with the broker's CPU", both, peers, 1.8)
        row("The broker alone, edges", spread(broker, 1e-6, "M"), "", "", "")


def temporal() -> None:
    figures = in_turns(("temporal",), graph_peer("pyg", "last"))
    work = "Core sampler under before-target with recent, edges"
    rates(work, figures["temporal"], {"PyG": figures["last"]}, 3)
    same_work(figures["temporal-edges"], figures["last-size"], "Edges")


def released() -> None:
    """Alternates with the first release, so that the machine's drift cancels."""
    theirs = BENCHMARKS / "target" / "released" / "benchmarks" / "measure"
    for work, argument, name in (
        ("Core sampler, edges", "sampler", "sampler"),
        ("Whole job, edges", "job", "job-sampler"),
    ):
        mine: list[float] = []
        others: list[float] = []
        for _ in range(2):
            others += measure(str(theirs), argument)[name]
            mine += measure(MEASURE, argument)[name]
        rates(work, mine, {"The first release": others}, 1)


def latency() -> None:
    half = statistics.median(_against_samplers("job")[0]["job-batches-per-second"]) / 2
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
    figures = ours("serve", *peer_command("pyg", "serve_pyg.py", graph_file()))

    def delay(name: str) -> str:
        return f"p99 {figures[name][1] * 1e3:.2f} ms; median {figures[name][0] * 1e3:.2f} ms"

    rates("Served requests", figures["serve-rate"], {"PyG": figures["peer-rate"]}, 3)
    row("A request", delay("serve-latency"), "PyG " + delay("peer-latency"), "", "p99 5 ms at most")
    row("A new edge, until it shows", delay("serve-freshness"), "", "", "p99 1 s at most")
    refused = f"{figures['crowd-refused'][0]:.1%} refused"
    row("A request among 256 clients", delay("crowd-latency"), refused, "", "")
    start, restart = figures["serve-start"][0], figures["serve-restart"][0]
    row("Ready after a restart", f"{restart:.1f} s", f"The first start {start:.1f} s", "", "")
