"""Spells the values of Python, NumPy and pandas as JSON that the job reads without loss."""

import json
import math
import sys
from datetime import date, datetime, timezone
from typing import Any

import numpy as np
from numpy.typing import NDArray

_LARGEST_WHOLE_FLOAT = 2.0**63


def plain(value: Any) -> Any:
    """The value in terms of JSON's types. What has no such type becomes its text."""
    if _is_missing(value):
        return None
    if isinstance(value, np.datetime64):
        return str(value.astype("datetime64[ms]")) + "Z"
    if isinstance(value, datetime):
        # The job takes a time without a zone for UTC, and cannot read an offset with seconds.
        utc = value if value.utcoffset() is None else value.astimezone(timezone.utc)
        return utc.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, np.timedelta64):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    return value if isinstance(value, (str, int, float, list, tuple, dict)) else str(value)


def _is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    if value is None or (pandas is not None and (value is pandas.NA or value is pandas.NaT)):
        return True
    return isinstance(value, np.datetime64) and bool(np.isnat(value))


_encode = json.JSONEncoder(separators=(",", ":"), default=plain).encode


def spell(value: Any, keep_nan: bool = False) -> str:
    """One value as JSON.

    pandas stores a column of ids with gaps as floats. So NaN is a missing value unless `keep_nan`
    is set, and a whole float is spelt as an integer, which makes 3.0 and 3 the same key.
    """
    if not isinstance(value, (float, np.floating)):
        return _encode(value)
    number = float(value)
    if math.isnan(number):
        return "NaN" if keep_nan else "null"
    if math.isinf(number):
        return _encode(number)
    if number.is_integer() and abs(number) < _LARGEST_WHOLE_FLOAT:
        return f"{number:.0f}"
    # The shortest spelling of a half is exact only for a reader of halves.
    return repr(number) if isinstance(value, np.float16) else str(value)


def spell_all(values: NDArray[Any] | list[Any], keep_nan: bool = False) -> list[str]:
    """Each row of a column as JSON."""
    if isinstance(values, np.ndarray) and not np.ma.isMaskedArray(values) and values.ndim == 1:
        if values.dtype.kind in "iu":
            return list(map(str, values.tolist()))
        if values.dtype.kind == "M":
            times = np.datetime_as_string(values.astype("datetime64[ms]")).tolist()
            return ["null" if time == "NaT" else f'"{time}Z"' for time in times]
    elif isinstance(values, np.ndarray):
        values = values.tolist()
    return [spell(value, keep_nan) for value in values]
