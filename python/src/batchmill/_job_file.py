"""Makes the job file that stands for the arguments of `sample`."""

import json
import os
import re
from collections.abc import Mapping
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from batchmill._tables import Role, Table
from batchmill._values import plain

_KEYS_OF_THE_JOB = ("seed", "kernels", "kafka", "flink")
_KEYS_OF_A_SOURCE = {"table", "file", "topic"}
_MILLISECONDS = {"d": 86_400_000, "h": 3_600_000, "min": 60_000, "s": 1000, "ms": 1}
_WIDTH = 100


class JobFile:
    """A job with one graph feed.

    Attributes:
        tables: What to write beside the file, by file name.
        output: The feed's `output.dir`, which is relative to the file unless the caller chose it.
    """

    def __init__(self, name: str, edges: Any, keys: Mapping[str, Any]) -> None:
        self.tables: dict[str, Table] = {}
        feed = _with_dashes(keys, "keys")
        job = {key: feed.pop(key) for key in _KEYS_OF_THE_JOB if key in feed}
        if feed.setdefault("kind", "graph") != "graph":
            raise ValueError(f"sample runs a graph feed, not one of the kind {feed['kind']!r}")
        source = _with_dashes(feed.pop("input", None) or {}, "input")
        if _KEYS_OF_A_SOURCE & source.keys():
            raise ValueError("the edges are the first argument, so input takes no file or topic")
        inputs = {"input": self._input({**source, "table": edges}, "edges", "edges")}
        if (features := feed.pop("node-features", None)) is not None:
            inputs["node-features"] = self._node_features(features, feed.get("relations"))
        if (targets := feed.pop("targets", None)) is not None:
            role: Role = "target nodes" if feed.get("task") == "node" else "target pairs"
            inputs["targets"] = self._input(targets, role, "targets")
        output = _with_dashes(feed.pop("output", None) or {}, "output")
        if "topic" in output:
            raise ValueError("sample writes to a folder, so output takes only dir")
        self.output = Path(_absolute(output["dir"]) if "dir" in output else "batches")
        feed = {"kind": feed["kind"], **inputs, **feed, "output": {**output, "dir": self.output}}
        head = [*_lines(job, indent=""), "feeds:\n", f"  {_quoted(name)}:\n"]
        self.text = "".join([*head, *_lines(feed, indent="    ")])

    def _node_features(self, features: Any, relations: Any) -> dict[str, Any]:
        if not isinstance(features, Mapping) or _is_source(features):
            features = {_only_node_type(relations): features}
        # A type's name may be anything, so it cannot be part of a file's.
        numbers = [""] if len(features) == 1 else [f"-{n + 1}" for n in range(len(features))]
        return {
            node_type: self._input(source, "features", f"node-features{number}")
            for number, (node_type, source) in zip(numbers, features.items(), strict=True)
        }

    def _input(self, source: Any, role: Role, stem: str) -> dict[str, Any]:
        keys = _with_dashes(source, role) if _is_source(source) else {"table": source}
        if isinstance(keys.get("table"), (str, os.PathLike)):
            keys["file"] = keys.pop("table")
        for key in ("file", "schema"):
            if isinstance(keys.get(key), (str, os.PathLike)):
                keys[key] = _absolute(keys[key])
        if "topic" in keys and keys.setdefault("until", "end") != "end":
            raise ValueError(f"sample waits for its job to end, so the {role} need until: end")
        if "table" not in keys:
            return keys
        if "format" in keys or "encoding" in keys or "file" in keys:
            raise ValueError(f"the {role} are a table, which has no file, format or encoding")
        table = Table(keys.pop("table"), role, _mapping(keys.pop("fields", None) or {}, "fields"))
        self.tables[f"{stem}.jsonl"] = table
        fields = {"fields": table.fields} if table.fields else {}
        return {"file": f"{stem}.jsonl", **fields, **keys}


def _is_source(value: Any) -> bool:
    """Tells an input's keys from a dict of columns, and from a dict of node types."""
    return isinstance(value, Mapping) and (
        "table" in value
        or isinstance(value.get("file"), (str, os.PathLike))
        or isinstance(value.get("topic"), str)
    )


def _only_node_type(relations: Any) -> str:
    declared = relations.values() if isinstance(relations, Mapping) else ()
    types = {
        each.get(end, "node")
        for each in declared
        if isinstance(each, Mapping)
        for end in ("src", "dst")
    }
    if len(types) > 1:
        raise ValueError(f"node_features must be a dict with a table for any of {sorted(types)}")
    return str(types.pop()) if types else "node"


def _mapping(value: Any, name: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{name} must be a dict, not {type(value).__name__}")
    return value


def _with_dashes(keys: Any, name: str) -> dict[str, Any]:
    """Only this level's keys change, as those below may be names of relations, splits or types."""
    dashed = {str(key).replace("_", "-"): value for key, value in _mapping(keys, name).items()}
    if len(dashed) < len(keys):
        raise ValueError(f"one key is given twice among {list(keys)}")
    return dashed


def _absolute(path: Any) -> str:
    """The job takes paths as relative to its file, which is in a temporary folder."""
    text = str(os.fspath(path))
    return text if re.match(r"\w+://", text) else str(Path(text).expanduser().absolute())


def _lines(mapping: Mapping[Any, Any], indent: str) -> list[str]:
    lines = []
    for key, value in mapping.items():
        line = f"{indent}{_quoted(str(key))}: {_inline(value)}\n"
        if isinstance(value, Mapping) and value and len(line) > _WIDTH:
            lines += [f"{indent}{_quoted(str(key))}:\n", *_lines(value, indent + "  ")]
        else:
            lines.append(line)
    return lines


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        entries = (f"{_quoted(str(key))}: {_inline(each)}" for key, each in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, (timedelta, np.timedelta64)):
        return _duration(value)
    value = plain(value)
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_inline, value)) + "]"
    if isinstance(value, str):
        # Otherwise the job would look for an environment variable.
        return _quoted(re.sub(r"\$\{[A-Za-z_]\w*}", r"$\g<0>", value, flags=re.ASCII))
    return json.dumps(value)


def _duration(value: timedelta | np.timedelta64) -> str:
    microseconds = int(np.timedelta64(value, "us").astype(np.int64))
    for unit, size in _MILLISECONDS.items():
        if microseconds % (size * 1000) == 0:
            return f"{microseconds // (size * 1000)} {unit}"
    raise ValueError(f"a duration must be whole milliseconds, not {value!r}")


def _quoted(text: str) -> str:
    if re.fullmatch(r"[\w/][\w./-]*( [\w./-]+)*", text, re.ASCII) and text.lower() != "null":
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() else f"\\U{ord(each):08x}" for each in quoted)
