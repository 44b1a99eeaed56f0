"""Writes a DataFrame, an Arrow table or arrays as an input file of the job.

It uses pandas and pyarrow only through the objects that it is given, so neither is required.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from batchmill._values import spell_all

Role = Literal["edges", "target pairs", "target nodes", "features"]

_ROWS_AT_A_TIME = 4096
_NAMES_OF_ENDS = [("src", "dst"), ("source", "target"), ("from", "to")]
_NOT_FEATURES = ("node", "time", "op")


class Table:
    """The columns of one input, and the `fields` with which the job finds its own among them."""

    def __init__(self, data: Any, role: Role, fields: Mapping[str, Any]) -> None:
        labelled, index = _labelled_columns(data, role)
        self._labels = [label for label, _ in labelled]
        self._columns = {_name(label): column for label, column in labelled}
        if len(self._columns) < len(labelled):
            raise ValueError(f"the {role} have columns of the same name: {self._labels}")
        lengths = {name: len(column) for name, column in self._columns.items()}
        if len(set(lengths.values())) > 1:
            raise ValueError(f"the columns of the {role} differ in length: {lengths}")
        self.rows = max(lengths.values(), default=0)
        self.fields = {field: self._place(place, role) for field, place in fields.items()}
        if role in ("edges", "target pairs"):
            self._default_ends(index)
        elif index is not None and not self._has("node"):
            self.fields["node"] = index
        if role == "features":
            self._default_features()

    def _place(self, place: Any, role: Role) -> Any:
        """Turns a column's label, or else its number from 1, into its name in the file."""
        if place is None:
            return None
        if not isinstance(place, (str, tuple)) and hasattr(place, "__len__"):
            return [self._place(each, role) for each in place]
        if place in self._labels:
            return _name(place)
        if isinstance(place, tuple):
            return self._place(list(place), role)
        if isinstance(place, int) and 1 <= place <= len(self._labels):
            return _name(self._labels[place - 1])
        if isinstance(place, str) and (self._find(place) or self._find(place.partition(".")[0])):
            return place
        raise ValueError(f"the {role} have no column {place!r}; they have {self._labels}")

    def _find(self, name: str) -> str | None:
        return next((each for each in self._columns if each.lower() == name.lower()), None)

    def _has(self, field: str) -> bool:
        return field in self.fields or self._find(field) is not None

    def _default_ends(self, index: str | None) -> None:
        """The job has these defaults for a CSV file, but not for JSON."""
        if self._has("src") or self._has("dst"):
            return
        for src, dst in _NAMES_OF_ENDS:
            if self._find(src) and self._find(dst):
                self.fields.update(src=self._find(src), dst=self._find(dst))
                return
        ends = [name for name in self._columns if name not in (index, "Unnamed: 0")][:2]
        if len(ends) == 2:
            self.fields.update(src=ends[0], dst=ends[1])

    def _default_features(self) -> None:
        taken = {str(self.fields.get(field) or field).lower() for field in _NOT_FEATURES}
        others = [name for name in self._columns if name.lower() not in {*taken, *_NOT_FEATURES}]
        if others and not self._has("features"):
            self.fields["features"] = others

    def write(self, path: Path) -> None:
        """Writes one JSON object for each row, so that a row's number from 1 is its line's."""
        keys = [json.dumps(name).replace("%", "%%") for name in self._columns]
        line = "{" + ",".join(f"{key}:%s" for key in keys) + "}\n"
        features = self.fields.get("features")
        numbers = {each.lower() for each in features} if isinstance(features, list) else set()
        with path.open("w", encoding="ascii") as file:
            for start in range(0, self.rows, _ROWS_AT_A_TIME):
                cells = [
                    spell_all(_values(column, start), keep_nan=name.lower() in numbers)
                    for name, column in self._columns.items()
                ]
                file.writelines(line % row for row in zip(*cells, strict=True))


def _name(label: Any) -> str:
    """The job takes a number for a column's position, so a number cannot be a name."""
    text = str(label)
    return f"column {text}" if re.fullmatch(r"-?\d+|\s*", text) else text


def _labelled_columns(data: Any, role: Role) -> tuple[list[tuple[Any, Any]], str | None]:
    """Returns the columns, and the name of the one that was a DataFrame's named index."""
    if hasattr(data, "iloc"):
        frame = data.to_frame() if data.ndim == 1 else data
        levels = [
            (name, frame.index.get_level_values(level).to_series())
            for level, name in enumerate(frame.index.names)
            if name is not None and name not in frame.columns
        ]
        index = _name(levels[0][0]) if len(levels) == 1 else None
        return [*levels, *frame.items()], index
    if hasattr(data, "__arrow_c_stream__") or hasattr(data, "column_names"):
        import pyarrow

        table = pyarrow.table(data)
        return list(zip(table.column_names, table.columns, strict=True)), None
    if isinstance(data, Mapping):
        return [(label, _column(column)) for label, column in data.items()], None
    if isinstance(data, (tuple, list)) or hasattr(data, "shape"):
        return _columns_of_arrays(_column(data), role), None
    raise TypeError(
        f"the {role} must be a DataFrame, an Arrow table, a dict of columns or arrays, "
        f"not {type(data).__name__}"
    )


def _columns_of_arrays(arrays: Any, role: Role) -> list[tuple[Any, Any]]:
    if role == "features":
        if np.ndim(arrays) != 2:
            raise ValueError("features as an array must have the shape [nodes, features]")
        return [("node", np.arange(len(arrays))), ("features", arrays)]
    names = ("node", "label") if role == "target nodes" else ("src", "dst")
    if len(arrays) != 2:
        raise ValueError(
            f"the {role} as arrays must be ({', '.join(names)}) or have the shape [2, rows], "
            f"but there are {len(arrays)} arrays; transpose them, or give a table"
        )
    return list(zip(names, map(_column, arrays), strict=True))


def _column(values: Any) -> Any:
    if hasattr(values, "detach"):
        tensor = values.detach().cpu()
        return (tensor.double() if tensor.is_floating_point() else tensor).numpy()
    if isinstance(values, (str, bytes)) or not hasattr(values, "__len__"):
        raise TypeError(f"a column must be an array or a list, not {type(values).__name__}")
    if hasattr(values, "iloc") or hasattr(values, "to_pylist") or isinstance(values, np.ndarray):
        return values
    # NumPy would make floats of a list that has both large integers and NaN.
    return list(values)


def _values(column: Any, start: int) -> NDArray[Any] | list[Any]:
    """Some rows of a column. Integers with gaps never pass through floats."""
    if hasattr(column, "iloc"):
        series = column.iloc[start : start + _ROWS_AT_A_TIME]
        if getattr(series.dtype, "tz", None) is not None:
            series = series.dt.tz_convert(None)
        if isinstance(series.dtype, np.dtype):
            return np.asarray(series)
        is_present = series.notna().to_numpy()
        present = iter(series[is_present].tolist())
        return [next(present) if each else None for each in is_present]
    rows: Any = column[start : start + _ROWS_AT_A_TIME]
    if hasattr(rows, "to_pylist"):
        is_time = str(rows.type).startswith("timestamp")
        is_number = rows.null_count == 0 and str(rows.type).startswith(("int", "uint", "float"))
        rows = np.asarray(rows) if is_time or is_number else rows.to_pylist()
    return rows if isinstance(rows, np.ndarray) else list(rows)
