"""The `repr` of a batch."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

_EPOCH = datetime(1970, 1, 1)
_SHOWN_VALUES = 6


def describe(tensors: Mapping[str, Any], metadata: Mapping[str, str]) -> str:
    """Says what the batch is, and then lists each tensor's type, shape and first values."""
    rows = [(name, *_cells(tensors[name])) for name in sorted(tensors)]
    widths = [max((len(row[column]) for row in rows), default=0) for column in range(3)]
    lines = [_title(metadata), *_graph(tensors, metadata)]
    lines += ["  ".join([*map(str.ljust, row, widths), row[3]]).rstrip() for row in rows]
    return "\n  ".join(lines)


def _title(metadata: Mapping[str, str]) -> str:
    title = "Batch"
    if "feed" in metadata:
        title += f" of {metadata['feed']!r} ({metadata.get('kind')})"
    parts = [f"{key} {metadata[key]}" for key in ("step", "epoch") if key in metadata]
    if parts and "split" in metadata:
        parts[0] = f"{metadata['split']} {parts[0]}"
    start, end = metadata.get("window_start"), metadata.get("window_end")
    if start and end and start != end:
        parts.append(f"window {_time(start)} to {_time(end)}")
    return f"{title}: {', '.join(parts)}" if parts else title


def _time(milliseconds: str) -> str:
    try:
        time = _EPOCH + timedelta(milliseconds=int(milliseconds))
    except OverflowError:
        return f"{milliseconds} ms"
    return time.isoformat(timespec="milliseconds" if time.microsecond else "seconds") + "Z"


def _graph(tensors: Mapping[str, Any], metadata: Mapping[str, str]) -> list[str]:
    """Leaves the line out if `Batch.map` has turned the tensors into something else."""
    try:
        if "batch_size" in metadata:
            targets = (
                f"{_count(int(metadata['batch_size']), 'target')} of {metadata['target_type']!r}"
            )
        else:
            pairs = tensors["edge_label_index"].shape[1]
            has_negatives = "edge_label" in tensors and "task" not in metadata
            negatives = tensors["edge_label"].tolist().count(0) if has_negatives else 0
            targets = f"{_count(pairs - negatives, 'target')} of {metadata['relation']!r}"
            targets += f" and {_count(negatives, 'negative')}" if negatives else ""
        hops = " + ".join(f"{count:,}" for count in tensors["num_sampled_edges"].tolist())
        nodes = _count(len(tensors["n_id"]), "node")
        return [f"{targets}, with {nodes} and {hops or 0} sampled edges"]
    except (KeyError, AttributeError, IndexError, TypeError, RuntimeError):
        return []


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _cells(tensor: Any) -> tuple[str, str, str]:
    try:
        values = tensor.reshape(-1)[: _SHOWN_VALUES + 1].tolist()
    except (AttributeError, RuntimeError):
        return type(tensor).__name__, "", ""
    shown = [f"{each:.4g}" if isinstance(each, float) else str(each) for each in values]
    if len(shown) > _SHOWN_VALUES:
        shown[-1] = "..."
    return str(tensor.dtype), str(list(tensor.shape)), " ".join(shown)
