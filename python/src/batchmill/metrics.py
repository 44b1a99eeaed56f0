"""Ranking metrics of link prediction, by scikit-learn."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import label_ranking_average_precision_score, top_k_accuracy_score

from batchmill._batch import Arrays, require_kind
from batchmill._graph import target_count

__all__ = ["ranking_metrics"]

_TARGETS_AT_ONCE = 512

_Scores = NDArray[np.float64]
# What a target and its negatives share: the relation, the source and the time.
_Query = tuple[str, int, int]


def ranking_metrics(
    batches: Iterable[Arrays], score: Callable[[Arrays], Any], hits: Sequence[int] = (1, 10)
) -> dict[str, float]:
    """Ranks each target among its own negatives. A tie counts against the target.

    Those are the negatives drawn for it, and the given ones of its window that have its relation,
    its source and, under `before-target`, its time.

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
    candidates = _scored_candidates(batches, score)
    while chunk := list(islice(candidates, _TARGETS_AT_ONCE)):
        rows = [row for row in chunk if len(row) > 1]
        ranked += len(rows)
        unranked += len(chunk) - len(rows)
        if not rows:
            continue
        # scikit-learn wants more columns than k, and takes two for a binary problem.
        width = max(3, *map(len, rows), *(k + 1 for k in hits))
        matrix = np.full((len(rows), width), np.finfo(np.float64).min)
        for number, row in enumerate(rows):
            matrix[number, : len(row)] = row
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


def _scored_candidates(
    batches: Iterable[Arrays], score: Callable[[Arrays], Any]
) -> Iterator[_Scores]:
    """For each target, its score and then those of its negatives."""
    # A target's given negatives may be in any batch of its window.
    for _, window in groupby(batches, lambda batch: (batch.window, batch.epoch)):
        waiting: list[tuple[_Query, _Scores]] = []
        given: dict[_Query, list[float]] = defaultdict(list)
        for batch in window:
            _require_links(batch)
            scores, queries = _checked(score(batch), batch), _queries(batch)
            for target, negatives in enumerate(_drawn_negatives(batch, queries)):
                if not batch["edge_label"][target]:
                    given[queries[target]].append(scores[target])
                elif "target_id" in batch:
                    waiting.append((queries[target], scores[[target, *negatives]]))
                else:
                    yield scores[[target, *negatives]]
        for query, row in waiting:
            yield np.append(row, given.get(query, []))


def _require_links(batch: Arrays) -> None:
    require_kind(batch, "graph")
    if "task" in batch.metadata or "edge_label" not in batch:
        what = f"task: {batch.metadata['task']}" if "task" in batch.metadata else "no labels"
        raise ValueError(
            f"only links can be ranked, but feed {batch.metadata['feed']!r} has {what}"
        )


def _queries(batch: Arrays) -> list[_Query]:
    sources = batch["n_id"][batch["edge_label_index"][0]]
    times = batch.get("edge_label_time", np.zeros(len(sources), int))
    return list(zip(repeat(batch.metadata["relation"]), sources.tolist(), times.tolist()))


def _drawn_negatives(batch: Arrays, queries: list[_Query]) -> list[list[int]]:
    """For each target, the places of its drawn negatives in `edge_label`.

    A target may have fewer negatives than others, so their places cannot be calculated. But
    targets with the same query have equally many, and they come in the targets' order.
    """
    count = target_count(batch)
    places: list[list[int]] = [[] for _ in range(count)]
    if "batch" in batch:
        owners = batch["batch"][batch["edge_label_index"][0, count:]]
        # With share-source, a negative's source is in the subgraph of its target.
        if (owners < count).all():
            for place, owner in enumerate(owners.tolist(), count):
                places[owner].append(place)
            return places
    groups: dict[_Query, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for target in np.flatnonzero(batch["edge_label"]).tolist():
        groups[queries[target]][0].append(target)
    for place in range(count, len(queries)):
        groups[queries[place]][1].append(place)
    for (_, source, _), (targets, negatives) in groups.items():
        if not targets or len(negatives) % len(targets):
            raise ValueError(
                f"step {batch.step} has {len(targets)} targets and {len(negatives)} negatives "
                f"from node {source}, so it does not show which belong together"
            )
        each = len(negatives) // len(targets)
        for number, target in enumerate(targets):
            places[target] = negatives[number * each : (number + 1) * each]
    return places


def _checked(scores: Any, batch: Arrays) -> _Scores:
    # A list can be had from a tensor on any device, with or without a gradient.
    array = np.array(scores.tolist() if hasattr(scores, "tolist") else scores, np.float64)
    pairs = len(batch["edge_label"])
    if array.shape not in ((pairs,), (pairs, 1)):
        raise ValueError(f"step {batch.step} has {pairs} pairs, but scores of shape {array.shape}")
    if not np.isfinite(array).all():
        raise ValueError(f"a score of step {batch.step} is not finite")
    return array.ravel()
