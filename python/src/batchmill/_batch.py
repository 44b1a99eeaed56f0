import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError

from batchmill import _drawing
from batchmill._describe import describe
from batchmill._errors import FormatError

if TYPE_CHECKING:
    from batchmill._dictionary import Dictionary

FORMAT = "1"
CSC_FORMAT = "1-csc"

T = TypeVar("T")
U = TypeVar("U")


class Batch(dict[str, T]):
    """A batch's tensors by name, with its metadata."""

    def __init__(self, tensors: Mapping[str, T], metadata: Mapping[str, str]) -> None:
        super().__init__(tensors)
        self.metadata = metadata

    @property
    def step(self) -> int:
        return int(self.metadata["step"])

    @property
    def epoch(self) -> int:
        return int(self.metadata["epoch"])

    @property
    def window(self) -> tuple[int, int]:
        """Start and exclusive end, in epoch milliseconds."""
        return int(self.metadata["window_start"]), int(self.metadata["window_end"])

    @property
    def dictionary_sizes(self) -> dict[str, int]:
        """How many dictionary entries of each space the batch needs."""
        return dict(json.loads(self.metadata["dictionary_sizes"]))

    @property
    def ids(self) -> list[str]:
        """The samples' ids, in a labelled feed."""
        return list(json.loads(self.metadata["ids"]))

    @property
    def payloads(self) -> list[Any]:
        """The samples' payloads, in a labelled feed."""
        if "payloads" not in self.metadata:
            raise ValueError(f"feed {self.metadata['feed']!r} has no `payload` field")
        return list(json.loads(self.metadata["payloads"]))

    def map(self, convert: Callable[[T], U]) -> "Batch[U]":
        """The same batch with each tensor converted: `batch.map(lambda t: t.to(device))`."""
        return Batch({name: convert(tensor) for name, tensor in self.items()}, self.metadata)

    def draw(
        self,
        target: int = 0,
        dictionary: "Dictionary | None" = None,
        *,
        hops: int = 2,
        neighbours: int | None = 5,
    ) -> _drawing.Drawing:
        """A picture of what was sampled for one target of a graph feed.

        Args:
            target: The place of the node, or of the pair in `edge_label_index`.
            dictionary: Gives the input's keys and labels in place of dense ids.
            hops, neighbours: The most to draw of each. None draws all of a node's neighbours.
        """
        require_kind(self, "graph")

        def key_of(space: str, id: int) -> str:
            if dictionary is None or space not in self.dictionary_sizes:
                return str(id)
            return "unknown" if id < 0 else dictionary.key(space, id)

        return _drawing.draw(self, self.metadata, target, hops, neighbours, key_of)

    def __repr__(self) -> str:
        return describe(self, self.metadata)


Arrays = Batch[NDArray[Any]]


def decode(document: bytes, origin: str = "the document") -> Arrays:
    """Reads one safetensors document as a batch. `origin` names it in errors."""
    try:
        header = json.loads(document[8 : 8 + int.from_bytes(document[:8], "little")])
        metadata = header["__metadata__"]
        version = metadata["format"]
    except (ValueError, KeyError, TypeError):
        raise FormatError(f"{origin} is not a Batchmill batch") from None
    if version not in (FORMAT, CSC_FORMAT):
        raise FormatError(
            f"{origin} has format version {version!r}, but this package reads only {FORMAT!r} "
            f"and {CSC_FORMAT!r}; install the package that came with the job"
        )
    try:
        tensors = safetensors.numpy.load(document)
        if version == CSC_FORMAT:
            tensors["edge_index"] = _expand(tensors.pop("edge_row"), tensors.pop("edge_count"))
            metadata["format"] = FORMAT
    except KeyError as error:
        raise FormatError(f"{origin} is damaged: it lacks {error}") from None
    except (SafetensorError, ValueError, TypeError) as error:
        raise FormatError(f"{origin} is damaged: {error}") from None
    return Batch(tensors, metadata)


def _expand(rows: NDArray[Any], counts: NDArray[Any]) -> NDArray[Any]:
    """The `edge_index` of a batch in the CSC layout."""
    if counts.ndim != 1 or rows.shape != (counts.sum(),):
        raise ValueError("edge_count does not add up to the length of edge_row")
    # The type of the rows holds every column that has an edge.
    return np.stack([rows, np.repeat(np.arange(len(counts)).astype(rows.dtype), counts)])


def require_kind(batch: Batch[Any], kind: str) -> None:
    if batch.metadata["kind"] != kind:
        raise ValueError(
            f"this transform is for {kind} feeds, "
            f"but {batch.metadata['feed']!r} is a {batch.metadata['kind']} feed"
        )
