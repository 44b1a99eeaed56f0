"""What a graph batch tells of itself, whatever its task."""

import json

import numpy as np

from batchmill._batch import Arrays


def node_types(batch: Arrays) -> list[str]:
    """The names, in the order that `node_type` indexes."""
    metadata = batch.metadata
    if "node_types" in metadata:
        return list(json.loads(metadata["node_types"]))
    return [metadata["target_type" if "target_type" in metadata else "src_type"]]


def target_count(batch: Arrays) -> int:
    """The nodes or pairs that the input gave. They come before any drawn negatives."""
    if "target_id" in batch:
        return len(batch["target_id"])
    # Without it, the targets are the adds, so none is a given negative.
    return int(np.count_nonzero(batch["edge_label"]))
