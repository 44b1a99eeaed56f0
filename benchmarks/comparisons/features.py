"""What node features and many negatives cost."""

import statistics

from comparisons.sides import ours
from comparisons.table import row, spread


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
