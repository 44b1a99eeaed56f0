"""Finds the rows of a batch's nodes in the trainer's feature table."""

import warnings
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from batchmill._batch import Arrays
from batchmill._dictionary import Dictionary

Table = Tensor | NDArray[Any]


class ById:
    """A table whose row i is for the node with the id i, as `n_id` has it."""

    def __init__(self, table: Table) -> None:
        self._table = table

    def __call__(self, n_id: Tensor) -> Tensor:
        # A negative id would silently take a row from the end.
        outside = n_id[(n_id < 0) | (n_id >= len(self._table))]
        if len(outside):
            raise IndexError(
                f"node {outside[0]} has no row in a feature table of {len(self._table)} rows"
            )
        if isinstance(self._table, Tensor):
            return self._table[n_id]
        return torch.from_numpy(self._table[n_id.numpy()])


class ByKey:
    """A table that goes by the nodes' keys in the input, whatever the feed's `node-ids`.

    Args:
        table: A row per node.
        dictionary: The feed's, from `stream.dictionary()`.
        keys: Each row's key, whose `str` is as the input spells it. The default is 0, 1, 2, ...
    """

    def __init__(
        self, table: Table, dictionary: Dictionary, keys: Iterable[object] | None = None
    ) -> None:
        self._table = ById(table)
        self._length = len(table)
        self._dictionary = dictionary
        self._row_of_key = None if keys is None else _number(keys, len(table))
        # By space and dense id; -1 until a batch has the node.
        self._row_of_id: dict[str, NDArray[np.int64]] = {}

    def _look_up(self, batch: Arrays, space: str, n_id: Tensor) -> Tensor:
        if space in batch.dictionary_sizes:
            return self._table(torch.from_numpy(self._dense_rows(batch, space, n_id.numpy())))
        if self._row_of_key is None:
            return self._table(n_id)
        rows = [self._row(space, str(node)) for node in n_id.tolist()]
        return self._table(torch.tensor(rows, dtype=torch.int64))

    def _dense_rows(self, batch: Arrays, space: str, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        self._dictionary.wait_for(batch)
        rows = self._row_of_id.get(space, np.empty(0, np.int64))
        if len(rows) < (needed := ids.max(initial=-1) + 1):
            rows = np.pad(rows, (0, 2 * needed - len(rows)), constant_values=-1)
            self._row_of_id[space] = rows
        for node in np.unique(ids[rows[ids] < 0]).tolist():
            rows[node] = self._row(space, self._dictionary.key(space, node))
        return rows[ids]

    def _row(self, space: str, key: str) -> int:
        if self._row_of_key is not None:
            if key not in self._row_of_key:
                raise KeyError(f"{key!r} of {space} is not among the feature table's keys")
            return self._row_of_key[key]
        if not key.isdecimal() or int(key) >= self._length:
            raise KeyError(
                f"{key!r} of {space} is no row number of a feature table of {self._length} rows; "
                "give ByKey each row's key as keys="
            )
        return int(key)


def _number(keys: Iterable[object], length: int) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, key in enumerate(keys.tolist() if isinstance(keys, Tensor) else keys):
        if rows.setdefault(str(key), row) != row:
            raise ValueError(f"the key {str(key)!r} is given for several rows")
    if len(rows) != length:
        raise ValueError(f"there are {len(rows)} keys for a feature table of {length} rows")
    return rows


Features = Table | ByKey | Callable[[Tensor], Tensor]
"""A table with a row per node id or per key, or a function from node ids to their rows."""


class NodeFeatures:
    """One node type's features, in any of their forms."""

    def __init__(self, features: Features) -> None:
        self._features = features
        self._warned = False

    def of(self, batch: Arrays, node_type: str, n_id: Tensor) -> Tensor:
        space = f"node:{node_type}"
        if isinstance(self._features, ByKey):
            return self._features._look_up(batch, space, n_id)
        if callable(self._features):
            return self._features(n_id)
        if not self._warned and space in batch.dictionary_sizes:
            self._warned = True
            warnings.warn(
                f"feed {batch.metadata['feed']!r} has node-ids: dense, so the ids of {space} are "
                "not the input's keys. If the feature table goes by those keys, the nodes get the "
                "wrong rows: pass ByKey(table, stream.dictionary()). If it goes by the "
                "dictionary's ids, pass ById(table)",
                stacklevel=1,
            )
        return ById(self._features)(n_id)
