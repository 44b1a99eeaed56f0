"""Batches as tensors, and in the shapes that common models take."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from batchmill._batch import Arrays, Batch, require_kind
from batchmill._stream import BatchStream

__all__ = ["BatchDataset", "to_causal_lm", "to_tensors", "to_xy"]

_IGNORED_BY_LOSS = -100


def to_tensors(batch: Arrays) -> Batch[Tensor]:
    """Every array as a tensor, with integers as int64, which indexing and losses ask for."""
    tensors = batch.map(_tensor)
    if "cu_seqlens" in tensors:
        # Attention kernels take their offsets only as int32.
        tensors["cu_seqlens"] = tensors["cu_seqlens"].int()
    return tensors


def _tensor(array: NDArray[Any]) -> Tensor:
    if array.dtype.kind in "iu":
        array = array.astype(np.int64, copy=False)
    return torch.from_numpy(array)


def to_xy(batch: Arrays) -> tuple[Tensor, Tensor]:
    """A labelled batch as features and labels: class ids, or floats with `label-type: number`."""
    require_kind(batch, "labelled")
    if "x" not in batch:
        raise ValueError(f"feed {batch.metadata['feed']!r} has no `features` field, and so no x")
    return _tensor(batch["x"]), _tensor(batch["y"])


def to_causal_lm(batch: Arrays) -> dict[str, Any]:
    """A text batch as the keyword arguments of a Hugging Face causal model.

    Those models shift the labels themselves and ignore only -100, so the labels are made here from
    the input, whatever the feed's `labels`, `ignore-label` and `layout`. A batch with nothing to
    predict gets the loss 0.
    """
    require_kind(batch, "text")
    tensors = to_tensors(batch)
    if batch.metadata["layout"] == "TN":
        tensors = tensors.map(lambda each: each.T.contiguous() if each.dim() == 2 else each)
    mask = tensors["attention_mask"]
    labels = tensors["input_ids"].masked_fill(mask == 0, _IGNORED_BY_LOSS)
    # A negative pad id has no embedding, and what lies under the mask changes nothing.
    input_ids = tensors["input_ids"].masked_fill((mask == 0) & (tensors["input_ids"] < 0), 0)
    arguments: dict[str, Any] = {"input_ids": input_ids, "labels": labels}
    if "position_ids" in tensors:
        # Transformers keeps packed sentences apart by position only without a mask or a cache.
        arguments.update(position_ids=tensors["position_ids"], use_cache=False)
        labels.masked_fill_(tensors["position_ids"] == 0, _IGNORED_BY_LOSS)
    else:
        arguments["attention_mask"] = mask
    if (labels[:, 1:] == _IGNORED_BY_LOSS).all():
        # The model then divides its empty sum by this, and not by the count of 0.
        arguments["num_items_in_batch"] = torch.tensor(1)
    return arguments


class BatchDataset(IterableDataset[Any]):
    """A stream's batches, transformed. Give a DataLoader `batch_size=None`: they are batched.

    The loader's workers share the rank's steps, and it yields them in step order.
    """

    def __init__(
        self, stream: BatchStream, transform: Callable[[Arrays], Any] = to_tensors
    ) -> None:
        self.stream = stream
        self.transform = transform
        self._read_by_workers = torch.zeros(1, dtype=torch.bool)
        self._read_by_workers.share_memory_()  # type: ignore[no-untyped-call]

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        if worker and self.stream.max_lag is not None:
            raise ValueError(
                "max_lag needs num_workers=0, as a worker's copy would do the counting"
            )
        self._read_by_workers.fill_(worker is not None)
        # Not in the generator: a StatefulDataLoader takes the state before the first batch.
        batches = self.stream.share(worker.id, worker.num_workers) if worker else iter(self.stream)

        def transformed() -> Iterator[Any]:
            with closing(batches):
                yield from map(self.transform, batches)

        return transformed()

    def state_dict(self) -> dict[str, int]:
        if get_worker_info() is None and self._read_by_workers.item():
            raise RuntimeError(
                "DataLoader workers read copies of this dataset, so it does not know its place; "
                "use torchdata's StatefulDataLoader and save that loader's state_dict()"
            )
        return self.stream.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.stream.load_state_dict(state)
        if get_worker_info() is None:
            self._read_by_workers.fill_(False)
