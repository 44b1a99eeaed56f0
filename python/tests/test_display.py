import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pytest

from batchmill import Batch, BatchStream
from batchmill.torch import to_tensors

OUT = Path(__file__).parent / "format-1" / "out"
METADATA = {"feed": "friends", "kind": "graph", "split": "train", "step": "3", "epoch": "0"}


def star(**metadata):
    """The pair 10 -> 11 and its negative 10 -> 12. Node 13 is a neighbour of 10 and 11."""
    tensors = {
        "n_id": np.arange(10, 17),
        "edge_index": np.array([[3, 4, 5, 3, 6], [0, 0, 0, 1, 3]]),
        "edge_label_index": np.array([[0, 0], [1, 2]]),
        "edge_label": np.array([1, 0], np.float32),
        "num_sampled_edges": np.array([4, 1], np.int8),
    }
    pair = {"relation": "edge", "src_type": "node", "dictionary_sizes": '{"node:node": 17}'}
    return Batch(tensors, {**METADATA, **pair, **metadata})


def picture(drawing):
    """The title, and the names that each line joins, found by where they are drawn."""
    svg = ElementTree.fromstring(drawing.svg)
    title, *texts = svg.findall("{*}text")

    def name_at(x, y):
        in_row = [each for each in texts if abs(float(each.get("y")) - 4 - y) < 0.2]
        return min(in_row, key=lambda each: abs(float(each.get("x")) - x)).text

    paths = [list(map(float, re.findall(r"[\d.]+", e.get("d")))) for e in svg.findall("{*}path")]
    return title.text, sorted((name_at(*path[:2]), name_at(*path[-2:])) for path in paths)


def test_a_repr_says_what_the_batch_holds():
    assert repr(star(window_start="86400000", window_end="86400500")).splitlines() == [
        "Batch of 'friends' (graph): train step 3, epoch 0, "
        "window 1970-01-02T00:00:00Z to 1970-01-02T00:00:00.500Z",
        "  1 target of 'edge' and 1 negative, with 7 nodes and 4 + 1 sampled edges",
        "  edge_index         int64    [2, 5]  3 4 5 3 6 0 ...",
        "  edge_label         float32  [2]     1 0",
        "  edge_label_index   int64    [2, 2]  0 0 1 2",
        "  n_id               int64    [7]     10 11 12 13 14 15 ...",
        "  num_sampled_edges  int8     [2]     4 1",
    ]


@pytest.mark.parametrize("feed", sorted(each.name for each in OUT.iterdir()))
def test_every_kind_of_batch_has_a_repr_whatever_its_tensors_are(feed):
    batch = next(iter(BatchStream(OUT / feed)))
    on_meta = to_tensors(batch).map(lambda tensor: tensor.to("meta"))
    for each in (batch, to_tensors(batch), on_meta, batch.map(np.ndarray.tolist), batch.map(len)):
        lines = repr(each).splitlines()
        assert lines[0].startswith(f"Batch of '{feed}'")
        assert [line.split()[0] for line in lines[-len(batch) :]] == sorted(batch)


def test_a_drawing_has_the_neighbours_of_both_ends():
    first_hop = [("10", "11"), ("10", "13"), ("10", "14"), ("10", "15"), ("11", "13")]
    assert picture(star().draw(hops=1)) == ("Pair 0: 10 → 11, a link", first_hop)
    assert picture(to_tensors(star()).draw())[1] == [*first_hop, ("13", "16"), ("13", "16")]
    assert picture(star().draw(-1, neighbours=1)) == (
        "Pair 1: 10 → 12, a negative",
        [("10", "12"), ("10", "13"), ("10", "2 more"), ("13", "16")],
    )


def test_keys_stay_text_in_a_drawing(tmp_path):
    class Names:
        def key(self, space, id):
            return f"<b>&\0{id}"

    star().draw(dictionary=Names()).save(tmp_path / "pair.svg")
    title = ElementTree.parse(tmp_path / "pair.svg").find("{*}text").text
    assert title == "Pair 0: <b>& 10 → <b>& 11, a link"


def test_a_drawing_names_types_and_relations():
    stream = BatchStream(OUT / "hetero")
    svg = "".join(batch.draw(0, stream.dictionary()).svg for batch in stream)
    assert all(name in svg for name in ("■ user", "■ movie", "— rates", "— rated-by"))


def test_what_cannot_be_drawn_is_refused(tmp_path):
    with pytest.raises(IndexError, match="from 0 to 1, not 2"):
        star().draw(2)
    with pytest.raises(ValueError, match="is a text feed"):
        star(kind="text").draw()
    with pytest.raises(ValueError, match=r"must end with \.svg"):
        star().draw().save(tmp_path / "pair.png")
    loops = star()
    loops["edge_index"] = np.zeros((2, 100), int)
    with pytest.raises(ValueError, match="lower hops or neighbours"):
        loops.draw(neighbours=None)
