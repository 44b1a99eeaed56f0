import random

import numpy as np
import pytest
import torch

from batchmill import Batch
from batchmill.metrics import ranking_metrics

METADATA = {"kind": "graph", "relation": "edge"} | dict.fromkeys(
    ["step", "epoch", "window_start", "window_end"], "0"
)


def batch_of(targets, timed=False):
    """A target is its source, its time, and its score followed by those of its negatives."""
    pairs = [(src, time, 1, scores[0]) for src, time, scores in targets]
    pairs += [(src, time, 0, each) for src, time, scores in targets for each in scores[1:]]
    src, time, label, score = map(np.array, zip(*pairs, strict=True))
    # Under before-target, each pair has its own copy of the source.
    n_id, places = (src, np.arange(len(src))) if timed else np.unique(src, return_inverse=True)
    tensors = {"n_id": n_id, "edge_label_index": np.stack([places, places]), "edge_label": label}
    tensors |= {"score": score, **({"edge_label_time": time} if timed else {})}
    return Batch(tensors, METADATA)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("most", [1, 6])
def test_metrics_follow_the_ranks_despite_ties_and_missing_negatives(timed, most):
    draw = random.Random(most)

    def target():
        src, time = draw.randrange(5), draw.randrange(3) * timed
        return src, time, [draw.randint(-4, 2) for _ in range(1 + min(most, src + 2 * time))]

    batches = [[target() for _ in range(size)] for size in (1, 30, 7)]
    rows = [scores for batch in batches for _, _, scores in batch]
    ranks = np.array([sum(each >= row[0] for each in row) for row in rows if len(row) > 1])
    found = ranking_metrics(
        [batch_of(batch, timed) for batch in batches], lambda batch: batch["score"], (1, 3, 10)
    )
    assert found == pytest.approx(
        {
            "mrr": np.mean(1 / ranks),
            **{f"hits@{k}": np.mean(ranks <= k) for k in (1, 3, 10)},
            "targets": len(ranks),
            "unranked": len(rows) - len(ranks),
        }
    )


@pytest.mark.parametrize(
    ("rows", "scores", "error"),
    [
        ([[1, 0]], [1], "2 pairs, but scores of shape"),
        ([[1, 0]], [np.nan, 0], "not finite"),
        ([[1]], [1], "none of 1 targets has a negative"),
        ([[1, 0], [1]], [1, 1, 0], "2 targets and 1 negatives from node 7"),
    ],
)
def test_what_cannot_be_ranked_is_an_error(rows, scores, error):
    with pytest.raises(ValueError, match=error):
        ranking_metrics([batch_of([(7, 0, row) for row in rows])], lambda _: scores)


def test_a_jobs_split_is_ranked_by_a_models_tensors(stream):
    def oracle(batch):
        return torch.tensor(batch["edge_label"], requires_grad=True)[:, None] - 5

    targets = sum(batch["edge_label"].sum() for batch in stream("ratings", "val"))
    best = ranking_metrics(stream("ratings", "val"), oracle)
    assert (best["mrr"], best["hits@1"], best["targets"] + best["unranked"]) == (1, 1, targets)
    constant = ranking_metrics(stream("ratings", "val"), lambda batch: 0 * oracle(batch))
    assert (constant["mrr"], constant["hits@1"]) == (0.5, 0)
