import numpy as np
import pytest
import torch
from inputs import NUMBERED, RATINGS
from torch.utils.data import DataLoader
from torch_geometric.nn import GraphSAGE, HeteroConv, SAGEConv

from batchmill.pyg import ById, ByKey, ToData, ToHeteroData
from batchmill.torch import BatchDataset

EDGE_TYPES = {
    ("user", "rates", "movie"),
    ("movie", "rated-by", "user"),
    ("user", "follows", "user"),
    ("movie", "sequel-of", "movie"),
}


def test_the_very_first_edge_runs_through_graphsage(stream, out):
    features = np.arange(12, dtype=np.float32).reshape(3, 4)
    (data,) = BatchDataset(stream(out / "first-edge"), ToData(features))
    assert data.validate()
    assert (data.edge_index.shape, data.edge_index.dtype) == ((2, 0), torch.int64)
    assert data.x[data.edge_label_index[:, 0], 0].tolist() == [4, 8]
    assert GraphSAGE(4, 5, num_layers=2)(data.x, data.edge_index).shape == (2, 5)


def test_edges_that_were_sent_to_a_split_see_only_the_training_ones(stream, out):
    (data,) = BatchDataset(stream(out / "named", "val"), ToData())
    assert data.n_id[data.edge_label_index].tolist() == [[4], [3]]
    assert data.n_id[data.edge_index].tolist() == [[1, 2], [3, 3]]


def test_a_node_without_features_is_named(stream, out):
    with pytest.raises(IndexError, match="node 2 has no row in a feature table of 2 rows"):
        list(BatchDataset(stream(out / "first-edge"), ToData(torch.zeros(2, 4))))


def target_rows(dataset):
    return [tuple(data.x[data.edge_label_index[:, 0], 0].tolist()) for data in dataset]


@pytest.mark.parametrize("keys", [None, [3, 0, 4, 1, 2], torch.tensor([3, 0, 4, 1, 2])])
def test_a_table_by_key_gives_each_node_its_own_row(stream, out, keys):
    # A row holds its node's key.
    table = np.arange(5)[:, None] if keys is None else torch.as_tensor(keys)[:, None]
    for feed, edges in [("numbered", NUMBERED), ("first-edge", [(1, 2)])]:
        source = stream(out / feed)
        by_key = ByKey(table, source.dictionary(), keys)
        assert target_rows(BatchDataset(source, ToData(by_key))) == edges


def test_tables_by_key_serve_each_node_type_in_a_worker(stream):
    source = stream("ratings")
    names = source.dictionary()
    tables = {
        kind: ByKey(torch.arange(12), names, keys=[f"{kind[0]}{row}" for row in range(12)])
        for kind in ["user", "movie"]
    }
    batches = list(DataLoader(BatchDataset(source, ToHeteroData(tables)), None, num_workers=1))
    assert batches
    for data in batches:
        for kind in tables:
            keys = [names.key(f"node:{kind}", node) for node in data[kind].n_id]
            assert [f"{kind[0]}{row}" for row in data[kind].x.tolist()] == keys


def test_a_bare_table_on_dense_ids_warns_once_and_goes_by_id(stream, out, recwarn):
    def warned():
        return [each for each in recwarn if "pass ByKey(table" in str(each.message)]

    source, table = stream(out / "numbered"), torch.arange(5)[:, None]
    by_id = target_rows(BatchDataset(source, ToData(ById(table))))
    list(BatchDataset(stream(out / "first-edge"), ToData(table)))
    assert not warned()
    assert target_rows(BatchDataset(source, ToData(table))) == by_id != NUMBERED
    assert len(warned()) == 1
    with pytest.warns(UserWarning, match="the ids of node:node are not the input's keys"):
        list(BatchDataset(source, ToHeteroData({"node": table})))


@pytest.mark.parametrize(
    ("feed", "keys", "message"),
    [
        ("numbered", None, "'4' of node:node is no row number of a feature table of 3 rows"),
        ("discovered", None, "is no row number.*keys="),
        ("numbered", [0, 1, 2], "'4' of node:node is not among"),
        ("numbered", [0, 1], "2 keys for a feature table of 3 rows"),
        ("numbered", [0, 1, "1"], "'1' is given for several rows"),
    ],
)
def test_keys_that_do_not_fit_the_table_are_named(stream, out, feed, keys, message):
    source = stream(out / feed)
    with pytest.raises((KeyError, ValueError), match=message):
        list(BatchDataset(source, ToData(ByKey(torch.zeros(3), source.dictionary(), keys))))


def test_hetero_data_holds_the_input_s_edges_and_every_relation(stream):
    source = stream("ratings")
    names = source.dictionary()
    tables = {kind: torch.randn(names.size(f"node:{kind}"), 4) for kind in ["user", "movie"]}
    layer = HeteroConv({edge_type: SAGEConv(4, 3) for edge_type in sorted(EDGE_TYPES)})

    def spelt(data, edge_type, index):
        src, relation, dst = edge_type
        for a, b in zip(data[src].n_id[index[0]], data[dst].n_id[index[1]], strict=True):
            a, b = names.key(f"node:{src}", a), names.key(f"node:{dst}", b)
            yield (b, "rates", a) if relation == "rated-by" else (a, relation, b)

    targets, sampled = [], set()
    transform = ToHeteroData({kind: ById(table) for kind, table in tables.items()})
    for data in DataLoader(BatchDataset(source, transform), None, num_workers=1):
        assert data.validate()
        assert set(data.edge_types) == EDGE_TYPES
        assert data["sequel-of"].edge_index.shape == (2, 0)
        for edge_type, edges in data.edge_items():
            weights = [RATINGS[edge] for edge in spelt(data, edge_type, edges.edge_index)]
            assert weights == edges.edge_weight.tolist()
            assert sum(edges.num_sampled_edges) == len(weights)
            sampled |= {edge_type[1]} if weights else set()
        for kind, table in tables.items():
            assert torch.equal(data[kind].x, table[data[kind].n_id])
            assert sum(data[kind].num_sampled_nodes) == data[kind].num_nodes
        ((edge_type, pairs),) = data.edge_label_index_dict.items()
        for edge, label in zip(
            spelt(data, edge_type, pairs), data[edge_type].edge_label, strict=True
        ):
            assert (edge in RATINGS) == bool(label)
            targets += [edge] if label else []
        assert layer(data.x_dict, data.edge_index_dict)["user"].shape == (data["user"].num_nodes, 3)
    assert sampled == {"rates", "rated-by", "follows"}
    assert len(targets) == len(set(targets)) > len(RATINGS) / 2


def test_discovered_relations_take_their_names_from_the_dictionary(stream, out):
    source = stream(out / "discovered")
    names = source.dictionary()
    seen = set()
    for data in BatchDataset(source, ToHeteroData(dictionary=names)):
        assert set(data.edge_types) == {("node", "rates", "node"), ("node", "follows", "node")}
        nodes = [names.key("node:node", node) for node in data["node"].n_id]
        for (_, relation, _), index in data.edge_index_dict.items():
            seen |= {(nodes[a], relation, nodes[b]) for a, b in index.T}
    assert seen <= set(RATINGS)
    assert {relation for _, relation, _ in seen} == {"rates", "follows"}
    with pytest.raises(ValueError, match="needs dictionary="):
        list(BatchDataset(source, ToHeteroData()))


def test_a_transform_for_another_kind_says_so(stream):
    with pytest.raises(ValueError, match="for graph feeds, but 'padded' is a text feed"):
        list(BatchDataset(stream("padded"), ToData()))
