"""Reading edges in each format, and the size of the output under each codec."""

from pathlib import Path

from comparisons.sides import DATA, graph_file, measure, ours, peer_command
from comparisons.table import rates, row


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
    file = str(Path(graph_file()).with_suffix(".parquet"))
    measure(*peer_command("arrow", "write_parquet.py", graph_file(), file))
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
