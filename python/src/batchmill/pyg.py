"""Graph batches as PyTorch Geometric's `NeighborLoader` and `LinkNeighborLoader` give them."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import Data, HeteroData

from batchmill._batch import Arrays, require_kind
from batchmill._dictionary import Dictionary
from batchmill._features import ById, ByKey, Features, NodeFeatures
from batchmill._graph import node_types, target_count
from batchmill.torch import to_tensors

__all__ = ["ById", "ByKey", "Features", "ToData", "ToHeteroData"]

_PER_EDGE = ("e_id", "edge_weight", "edge_time", "edge_attr")
_PER_PAIR = ("edge_label", "edge_label_time", "edge_label_attr", "target_id", "target_known")
_PER_TARGET_NODE = ("y", "target_id", "target_time", "target_known")


class ToData:
    """Makes a `Data` of all the batch's tensors. Given features replace the batch's own `x`."""

    def __init__(self, features: Features | None = None) -> None:
        self._features = None if features is None else NodeFeatures(features)

    def __call__(self, batch: Arrays) -> Data:
        require_kind(batch, "graph")
        fields: dict[str, Any] = dict(to_tensors(batch))
        for counts in ("num_sampled_nodes", "num_sampled_edges"):
            fields[counts] = fields[counts].tolist()
        if self._features is not None:
            if "node_type" in fields:
                raise ValueError("node ids are per type here, so features need ToHeteroData")
            fields["x"] = self._features.of(batch, node_types(batch)[0], fields["n_id"])
            fields.pop("x_known", None)
        return Data(**fields, **_attributes(batch), num_nodes=len(batch["n_id"]))


class ToHeteroData:
    """Makes a `HeteroData` with every node type and relation, empty ones too.

    Args:
        features: By node type. A type that is left out has the batch's own `x`, if any.
        dictionary: Names the relations, if the job file does not declare them.
    """

    def __init__(
        self, features: Mapping[str, Features] | None = None, dictionary: Dictionary | None = None
    ) -> None:
        self._features = {name: NodeFeatures(each) for name, each in (features or {}).items()}
        self._dictionary = dictionary

    def __call__(self, batch: Arrays) -> HeteroData:
        require_kind(batch, "graph")
        metadata, tensors = batch.metadata, to_tensors(batch)
        names = node_types(batch)
        if unknown := sorted(set(self._features) - set(names)):
            raise ValueError(f"there are features for {unknown}, but the node types are {names}")
        data = HeteroData(**_attributes(batch))

        n_id = tensors["n_id"]
        node_type = tensors.get("node_type", torch.zeros_like(n_id))
        place_in_type = torch.empty_like(n_id)
        for number, name in enumerate(names):
            chosen, nodes = node_type == number, data[name]
            nodes.n_id = n_id[chosen]
            nodes.num_nodes = len(nodes.n_id)
            nodes.num_sampled_nodes = _per_hop(chosen, tensors["num_sampled_nodes"])
            place_in_type[chosen] = torch.arange(nodes.num_nodes)
            if "batch" in tensors:
                nodes.batch = tensors["batch"][chosen]
            if name in self._features:
                nodes.x = self._features[name].of(batch, name, nodes.n_id)
            else:
                suffix = f".{name}" if len(names) > 1 else ""
                own = [each for each in ("x", "x_known") if each + suffix in tensors]
                nodes.update({each: tensors[each + suffix] for each in own})

        edge_index = place_in_type[tensors["edge_index"]]
        relation = tensors.get("edge_type", torch.zeros_like(edge_index[0]))
        for number, edge_type in self._edge_types(batch).items():
            chosen, edges = relation == number, data[edge_type]
            edges.edge_index = edge_index[:, chosen]
            edges.num_sampled_edges = _per_hop(chosen, tensors["num_sampled_edges"])
            edges.update({name: tensors[name][chosen] for name in _PER_EDGE if name in tensors})

        if "target_type" in metadata:
            targets = data[metadata["target_type"]]
            targets.batch_size = data.batch_size
            targets.update({name: tensors[name] for name in _PER_TARGET_NODE if name in tensors})
            if "y" in tensors:
                data.y = tensors["y"]
        else:
            targets = data[metadata["src_type"], metadata["relation"], metadata["dst_type"]]
            targets.edge_label_index = place_in_type[tensors["edge_label_index"]]
            targets.update({name: tensors[name] for name in _PER_PAIR if name in tensors})
        return data

    def _edge_types(self, batch: Arrays) -> dict[int, tuple[str, ...]]:
        if "edge_types" in batch.metadata:
            return dict(enumerate(map(tuple, json.loads(batch.metadata["edge_types"]))))
        (node,) = node_types(batch)
        if self._dictionary is not None:
            self._dictionary.wait_for(batch)
            relations = self._dictionary.entries("relation")
        elif "edge_type" in batch:
            raise ValueError(
                "the feed discovers its relations, so ToHeteroData needs "
                "dictionary=stream.dictionary() to name them"
            )
        else:
            relations = {batch.metadata.get("relation", "edge"): 0}
        return {number: (node, name, node) for name, number in relations.items()}


def _attributes(batch: Arrays) -> dict[str, Any]:
    return {"step": batch.step, "window": batch.window, "batch_size": target_count(batch)}


def _per_hop(chosen: Tensor, counts: Tensor) -> list[int]:
    ends = np.cumsum(counts.numpy())
    return [int(n) for n in np.diff(np.searchsorted(np.flatnonzero(chosen), ends), prepend=0)]
