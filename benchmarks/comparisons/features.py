"""What node features and many negatives cost."""

from collections import defaultdict
from statistics import median

from comparisons.sides import MEASURE, Figures, Peer, Side, graph_peer, ours, peer_command
from comparisons.table import row, same_work, spread

_TRAINER_TURNS = 6


def _nodes_in_turns() -> tuple[Figures, float]:
    """The job takes turns with PyG, and then the trainer does. Also gives the trainer's start."""
    figures: Figures = defaultdict(list)
    loader = graph_peer("pyg", "nodes")
    loader.alone()
    job = Side((MEASURE, "nodes"))
    while job.finish_turn(figures) and "broker-port" not in figures:
        loader.take_turn(figures)
        job.start_turn()
    figures["nodes-beside-job"] = figures.pop("nodes")
    address = f"127.0.0.1:{figures['broker-port'][0]:.0f}"
    trainer = Peer(peer_command("pyg", "trainer.py", address), "trainer")
    start = trainer.alone()["trainer-start"][0]
    job.start_turn()
    job.finish_turn(figures)
    for _ in range(_TRAINER_TURNS):
        trainer.take_turn(figures)
        loader.take_turn(figures)
    trainer.leave()
    job.start_turn()
    job.finish_turn(figures)
    return figures, start


def nodes() -> None:
    figures, start = _nodes_in_turns()
    job, broker, trainer, beside_job, beside_trainer = (
        [1 / rate for rate in figures[name]]
        for name in ("nodes-job", "nodes-broker", "trainer", "nodes-beside-job", "nodes")
    )

    def ratio(making: float, reading: float) -> str:
        """Each part is held against the turns of PyG that lay between its own."""
        return f"{1 / (making / median(beside_job) + reading / median(beside_trainer)):.2f}x"

    mine = f"Job {spread(job, 1e3, 'ms')} and trainer {spread(trainer, 1e3, 'ms')}"
    theirs = f"PyG {spread(beside_job, 1e3, 'ms')}, then {spread(beside_trainer, 1e3, 'ms')}"
    work = "A batch of nodes with 128 features, as Data"
    row(work, mine, theirs, ratio(median(job), median(trainer)), "1.5x")
    serving = figures["broker-serving"][0] / sum(figures["trainer-calls"])
    mine = f"Also {spread(broker, 1e3, 'ms')} to store it and {serving * 1e3:.3g} ms to serve it"
    both = ratio(median(job) + median(broker), median(trainer) + serving)
    row("The same with the broker's CPU", mine, "", both, "")
    row("The trainer's first batch, with loading the mirror", f"{start:.3g} s", "", "", "")
    same_work(figures["trainer-size"], figures["nodes-size"], "Nodes")


def features() -> None:
    figures = ours("features")
    plain = figures["featureless-bytes"][0] / figures["featureless-edges"][0]
    for delivery, aim in (("mirror", "1.2x at most"), ("inline", "")):
        size = figures[f"{delivery}-bytes"][0] / figures[f"{delivery}-edges"][0]
        sizes = f"{size:.2f}", f"No features {plain:.2f}"
        row(f"Kafka bytes per sampled edge, {delivery}", *sizes, f"{size / plain:.3f}x", aim)
        for work, suffix in (("Whole job", ""), ("The broker beside it", "-broker")):
            mine, theirs = figures[delivery + suffix], figures["featureless" + suffix]
            ratio = median(mine) / median(theirs)
            both = spread(mine, 1e-6, "M"), "No features " + spread(theirs, 1e-6, "M")
            row(f"{work}, {delivery}, edges", *both, f"{ratio:.2f}x", "")
    change = figures["mirror-table-bytes"][0] / figures["mirror-table-rows"][0]
    row("Kafka bytes per mirrored change", f"{change:.0f}", "", "", "")


def share_source() -> None:
    figures = ours("share-source")
    for work, suffix, scale, unit in (("Batch", "-bytes", 1e-6, "MB"), ("Targets", "", 1e-3, "k")):
        mine, theirs = figures["shared" + suffix], figures["unshared" + suffix]
        ratio = median(mine) / median(theirs)
        both = spread(mine, scale, unit), "Without " + spread(theirs, scale, unit)
        row(f"{work} with share-source", *both, f"{ratio:.2f}x", "")
