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


def to_causal_lm(batch: Arrays, *, flatten: bool = False) -> dict[str, Any]:
    """A text batch as the keyword arguments of a Hugging Face causal model.

    Those models shift the labels themselves and ignore only -100, so this undoes the feed's
    `labels`, `ignore-label` and `layout`. A batch with nothing to predict gets the loss 0.

    With `flatten`, or the feed's `layout: flat`, the sentences are in one row without padding, as
    `DataCollatorWithFlattening` gives them. Under flash attention, a packed batch needs that to
    keep its sentences apart.
    """
    require_kind(batch, "text")
    tensors = to_tensors(batch)
    if batch.metadata["layout"] == "TN":
        tensors = tensors.map(lambda each: each.T.contiguous() if each.dim() == 2 else each)
    mask = tensors["attention_mask"]
    positions = tensors.get("position_ids", mask.cumsum(dim=1) - 1)
    labels = _aligned_labels(tensors, positions)
    # A negative pad id has no embedding, and what lies under the mask changes nothing.
    input_ids = tensors["input_ids"].masked_fill((mask == 0) & (tensors["input_ids"] < 0), 0)
    arguments: dict[str, Any] = {"input_ids": input_ids, "labels": labels}
    flatten = flatten or batch.metadata["layout"] == "flat"
    if flatten or "position_ids" in tensors:
        labels.masked_fill_(positions == 0, _IGNORED_BY_LOSS)
        arguments["position_ids"] = positions
        if flatten:
            arguments = _flattened(arguments, mask == 1)
        # Transformers keeps packed sentences apart by position only without a mask or a cache.
        arguments["use_cache"] = False
    else:
        arguments["attention_mask"] = mask
    if (labels[:, 1:] == _IGNORED_BY_LOSS).all():
        # The model then divides its empty sum by this, and not by the count of 0.
        arguments["num_items_in_batch"] = torch.tensor(1)
    return arguments


def _aligned_labels(tensors: Batch[Tensor], positions: Tensor) -> Tensor:
    """The batch's labels, each at the place of the token that it predicts."""
    input_ids, labels = tensors["input_ids"], tensors["labels"]
    is_token = tensors["attention_mask"] == 1
    if "labels" not in tensors.metadata:
        # Each label is then a token, and the batch does not say whether it is shifted.
        predicted = (is_token & (positions > 0))[:, 1:]
        shifted = (labels[:, :-1] == input_ids[:, 1:])[predicted].sum()
        aligned = (labels[:, 1:] == input_ids[:, 1:])[predicted].sum()
        if shifted >= aligned:
            labels = torch.where(positions > 0, labels.roll(1, dims=1), input_ids)
        return labels.masked_fill(~is_token | (labels != input_ids), _IGNORED_BY_LOSS)
    is_label = tensors["label_mask"] == 1 if "label_mask" in tensors else labels >= 0
    labels = labels.masked_fill(~is_label, _IGNORED_BY_LOSS)
    # The last place of a row has no label if they are shifted, so it can wrap around to the first.
    return labels.roll(1, dims=1) if tensors.metadata["labels"] == "shifted" else labels


def _flattened(rows: Mapping[str, Tensor], is_token: Tensor) -> dict[str, Any]:
    flat: dict[str, Any] = {name: each[is_token][None] for name, each in rows.items()}
    positions = flat["position_ids"][0]
    starts = (positions == 0).nonzero()[:, 0]
    offsets = torch.cat([starts, torch.tensor([len(positions)])]).int()
    longest = int(positions.max()) + 1
    flat.update(
        cu_seq_lens_q=offsets, cu_seq_lens_k=offsets, max_length_q=longest, max_length_k=longest
    )
    return flat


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
