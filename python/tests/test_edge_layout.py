import numpy as np
import pytest
import safetensors.numpy

from batchmill import FormatError
from batchmill._batch import decode


def csc(rows, counts):
    tensors = {"edge_row": np.array(rows, np.int8), "edge_count": np.array(counts, np.int8)}
    return safetensors.numpy.save(tensors, {"format": "1-csc"})


def test_both_layouts_give_the_same_batches(stream, out):
    stored = safetensors.numpy.load_file(out / "buys-csc/train/000000000.safetensors")
    assert "edge_index" not in stored
    edges = 0
    for coo, expanded in zip(stream(out / "buys"), stream(out / "buys-csc"), strict=True):
        assert expanded.metadata == {**coo.metadata, "feed": "buys-csc"}
        assert expanded.keys() == coo.keys()
        for name, tensor in coo.items():
            np.testing.assert_array_equal(expanded[name], tensor, strict=True)
        edges += coo["edge_index"].shape[1]
    assert edges > 100


def test_nodes_without_edges_may_lie_beyond_the_type_of_the_rows():
    index = decode(csc([5, 6, 7], [2, 0, 1] + [0] * 300))["edge_index"]
    assert (index.dtype, index.tolist()) == (np.int8, [[5, 6, 7], [0, 0, 2]])


@pytest.mark.parametrize("counts", [[1], [2, 2], [4, -1], [[1, 2]]])
def test_counts_that_do_not_fit_the_edges_are_refused(counts):
    with pytest.raises(FormatError, match="damaged"):
        decode(csc([5, 6, 7], counts))
