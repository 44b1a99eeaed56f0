"""Ranking metrics of link prediction, by scikit-learn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import label_ranking_average_precision_score, top_k_accuracy_score

from batchmill._batch import Arrays, require_kind

__all__ = ["ranking_metrics"]


def ranking_metrics(
    batches: Iterable[Arrays], score: Callable[[Arrays], Any], hits: Sequence[int] = (1, 10)
) -> dict[str, float]:
    """Ranks each target among its own negatives. A tie counts against the target.

    Args:
        batches: A graph feed's split, such as a `BatchStream`.
        score: Gives an array or tensor with a score for each of a batch's `edge_label`.
        hits: The k of each hits@k.

    Returns:
        `mrr` and each `hits@k`, as means over the `targets` that were ranked, and the number of
        those that were left `unranked` because they have no negative.
    """
    if any(k < 1 for k in hits):
        raise ValueError(f"each k of hits must be 1 or more, unlike {list(hits)}")
    sums = dict.fromkeys(["mrr", *(f"hits@{k}" for k in hits)], 0.0)
    ranked = unranked = 0
    for batch in batches:
        require_kind(batch, "graph")
        candidates = _candidates(batch)
        rows = [row for row in candidates if len(row) > 1]
        ranked += len(rows)
        unranked += len(candidates) - len(rows)
        if not rows:
            continue
        # scikit-learn wants more columns than k, and takes two for a binary problem.
        width = max(3, *map(len, rows), *(k + 1 for k in hits))
        matrix = np.full((len(rows), width), np.finfo(np.float64).min)
        scores = _checked(score(batch), batch)
        for number, row in enumerate(rows):
            matrix[number, : len(row)] = scores[row]
        columns = np.arange(width)
        # With one true label in a row, its average precision is the reciprocal rank.
        is_target = np.broadcast_to(columns == 0, matrix.shape)
        sums["mrr"] += len(rows) * label_ranking_average_precision_score(is_target, matrix)
        for k in set(hits):
            sums[f"hits@{k}"] += top_k_accuracy_score(
                np.zeros(len(rows), int), matrix, k=k, labels=columns, normalize=False
            )
    if not ranked:
        raise ValueError(
            f"none of {unranked} targets has a negative to be ranked against; "
            "check the split, and the feed's `negatives`"
        )
    means = {name: float(total / ranked) for name, total in sums.items()}
    return {**means, "targets": ranked, "unranked": unranked}


def _candidates(batch: Arrays) -> list[list[int]]:
    """For each target, its place in `edge_label` and then those of its negatives.

    A target may have fewer negatives than others, so their places cannot be calculated. But
    targets with the same source and time have equally many, and they come in the targets' order.
    """
    labels = batch["edge_label"]
    sources = batch["n_id"][batch["edge_label_index"][0]]
    times = batch.get("edge_label_time", np.zeros(len(labels)))
    groups: dict[tuple[int, int], tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for place, key in enumerate(zip(sources.tolist(), times.tolist(), strict=True)):
        groups[key][0 if labels[place] else 1].append(place)
    rows = []
    for (source, _), (targets, negatives) in groups.items():
        if not targets or len(negatives) % len(targets):
            raise ValueError(
                f"step {batch.step} has {len(targets)} targets and {len(negatives)} negatives "
                f"from node {source}, so it does not show which belong together"
            )
        each = len(negatives) // len(targets)
        rows += [[own, *negatives[i * each : (i + 1) * each]] for i, own in enumerate(targets)]
    return rows


def _checked(scores: Any, batch: Arrays) -> NDArray[np.float64]:
    # A list can be had from a tensor on any device, with or without a gradient.
    array = np.array(scores.tolist() if hasattr(scores, "tolist") else scores, np.float64)
    pairs = len(batch["edge_label"])
    if array.shape not in ((pairs,), (pairs, 1)):
        raise ValueError(f"step {batch.step} has {pairs} pairs, but scores of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"a score of step {batch.step} is not finite")
    return array.ravel()
