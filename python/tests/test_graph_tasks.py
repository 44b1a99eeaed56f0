import numpy as np
import pytest
import torch
from graph_tasks import CANDIDATES, history

from batchmill.metrics import ranking_metrics
from batchmill.pyg import ToData, ToHeteroData
from batchmill.torch import BatchDataset


def test_nodes_of_several_types_come_with_features_and_named_labels(stream, out):
    source = stream(out / "verdicts")
    names, verdicts, seen = source.dictionary(), history(0)["verdicts"], 0
    for batch in source:
        data = ToHeteroData()(batch)
        users = data["user"]
        assert data.validate()
        assert (data.window, data.batch_size) == (batch.window, users.batch_size)
        assert torch.equal(data.y, users.y)
        assert "x" not in data["tag"]
        for kind, width in [("user", 3), ("item", 1)]:
            assert data[kind].x.shape == (data[kind].num_nodes, width)
            assert torch.equal(data[kind].x, torch.from_numpy(batch[f"x.{kind}"]))
            assert data[kind].x_known.dtype == torch.bool
            assert not data[kind].x[~data[kind].x_known].any()
        for place in range(users.batch_size):
            row = verdicts[users.target_id[place]]
            assert users.n_id[place] == row["node"]
            assert names.key("label", users.y[place]) == row["label"]
            assert users.target_time[place] == row.get("as_of", row["time"])
            seen += 1
    assert seen > len(verdicts) / 2


def test_edge_labels_and_features_follow_their_edges(stream, out):
    (batch,) = stream(out / "payments")
    data, hetero = ToData()(batch), ToHeteroData()(batch)
    assert data.batch_size == hetero.batch_size == 12
    for nodes, edges in [(data, data), (hetero["node"], hetero["edge"])]:
        assert edges.edge_label.dtype == torch.float32
        assert sorted(edges.edge_label.tolist()) == list(range(12))
        assert torch.equal(edges.edge_label_attr[:, 0], edges.edge_label)
        assert torch.equal(edges.target_id - 1, edges.edge_label.long())
        assert len(edges.edge_attr) > 0
        assert torch.equal(edges.edge_attr[:, 0].long() % 4, nodes.n_id[edges.edge_index[0]])
        assert torch.equal(nodes.x_known, nodes.n_id != 6)
        assert torch.equal(nodes.x[:, 0].long(), nodes.n_id * nodes.x_known)


def test_a_batch_for_inference_has_targets_and_no_labels(stream, out):
    (batch,) = stream(out / "inference")
    data = ToData()(batch)
    assert (data.y, data.batch_size, data.window) == (None, 6, (0, 0))
    assert sorted(data.x[: data.batch_size, 0].tolist()) == list(range(6))
    hetero = ToHeteroData()(batch)
    assert hetero.edge_types == [("node", "edge", "node")]
    assert "y" not in hetero["node"]
    assert torch.equal(hetero["node"].x, data.x)


def test_a_given_table_replaces_the_batch_s_features(stream, out):
    (data,) = BatchDataset(stream(out / "inference"), ToData(-torch.arange(7)))
    assert torch.equal(data.x, -data.n_id)
    assert "x_known" not in data


@pytest.mark.parametrize(("split", "time"), [("train", 4), ("test", 20)])
def test_a_link_is_ranked_among_given_and_drawn_negatives(stream, out, split, time):
    def score(batch):
        src, dst = batch["n_id"].astype(int)[batch["edge_label_index"]]
        return (dst * (src + 3)) % 7

    # Each source has one link in the split, so all its other pairs are that link's negatives.
    scores, own = {0: [], 1: [], 2: []}, {}
    for batch in stream(out / "candidates", split):
        sources = batch["n_id"][batch["edge_label_index"][0]]
        for src, label, each in zip(sources, batch["edge_label"], score(batch), strict=True):
            scores[src].append(each)
            own |= {src: each} if label else {}
        assert ToData()(batch).batch_size == 3
    given = sum(row["time"] == time for row in CANDIDATES) // 3
    drawn = [len(each) - given for each in scores.values()]
    assert drawn == [1, 1, 1] if split == "train" else 1 < min(drawn) <= max(drawn) < 100
    ranks = np.array([sum(each >= own[src] for each in scores[src]) for src in scores])
    assert ranking_metrics(stream(out / "candidates", split), score, [2]) == pytest.approx(
        {"mrr": np.mean(1 / ranks), "hits@2": np.mean(ranks <= 2), "targets": 3, "unranked": 0}
    )


def test_only_links_are_ranked(stream, out):
    with pytest.raises(ValueError, match="feed 'payments' has task: edge"):
        ranking_metrics(stream(out / "payments"), lambda batch: batch["edge_label"])
