"""Work that is otherwise written with numpy."""

from pathlib import Path

from comparisons.sides import DATA, Peer, in_turns, peer_command
from comparisons.table import rates, row


def text() -> None:
    if not DATA:
        row("Text, tokens", "not run: BATCHMILL_DATA is not set", "", "", "")
        return
    corpus = str(Path(DATA) / "shakespeare.txt")
    peer = Peer(peer_command("numpy", "with_numpy.py", corpus), "numpy")
    figures = in_turns(("text", corpus), peer)
    numpy = {"numpy": figures["numpy"]}
    rates("Text in a running job, tokens", figures["job-text-steady"], numpy, 3)
    rates("Text in whole runs, with the cluster's start, tokens", figures["job-text"], numpy, 3)


def exclusion() -> None:
    kinds = "isin-table", "isin-sort"
    command = peer_command("numpy", "with_numpy.py")
    figures = in_turns(("exclusion",), *(Peer(command, kind) for kind in kinds))
    rates("Exclusion, ids", figures["exclusion"], {kind: figures[kind] for kind in kinds}, 8)
