"""What `sample` writes for the job: its tables as JSON lines, and its job file."""

import json
import math
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
import yaml

from batchmill._job_file import JobFile
from batchmill._tables import Table

BIG = 2**63 - 1
NOON = "2024-03-31T12:00:00.123Z"
PARIS = timezone(timedelta(hours=2))


def rows(tmp_path, data, role="edges", **fields):
    Table(data, role, fields).write(tmp_path / "table.jsonl")
    return [json.loads(line) for line in (tmp_path / "table.jsonl").read_bytes().splitlines()]


def feed(edges=([1], [2]), **keys):
    return yaml.safe_load(JobFile("sample", edges, keys).text)["feeds"]["sample"]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.array([BIG, -BIG - 1]), [BIG, -BIG - 1]),
        (pd.Series([BIG, None], dtype="Int64"), [BIG, None]),
        (pd.Series([BIG, None], dtype="int64[pyarrow]"), [BIG, None]),
        (pd.Series([BIG, None], dtype=object).astype("category"), [BIG, None]),
        (pd.Series([BIG, None], dtype="Int64").astype("category"), [BIG, None]),
        (pa.array([BIG, None]), [BIG, None]),
        (pa.chunked_array([[BIG], [None]], pa.int64()), [BIG, None]),
        (pa.array([BIG, None]).dictionary_encode(), [BIG, None]),
        (np.ma.array([BIG, 0], mask=[False, True]), [BIG, None]),
        ([BIG, math.nan], [BIG, None]),
        (pd.Series([3, None]), [3, None]),
        (np.array([0.1, 1.7e9], np.float32), [0.1, 1_700_000_000]),
        (np.array([0.1], np.float16), [float(np.float16(0.1))]),
        (np.array([1e-300, -math.inf]), [1e-300, -math.inf]),
        (torch.tensor([0.5], dtype=torch.bfloat16, requires_grad=True), [0.5]),
        (pd.Series([True, False]), [True, False]),
        (pd.Series(['a,"b"\n', None, "é😀"]), ['a,"b"\n', None, "é😀"]),
        ([b"key", Decimal("1.50"), pd.NA], ["key", "1.50", None]),
        (pd.Series(pd.to_datetime(["2024-03-31 12:00:00.123999", None])), [NOON, None]),
        (pd.Series(pd.to_datetime([NOON, None])).dt.tz_convert("Europe/Paris"), [NOON, None]),
        (pa.array([pd.Timestamp(NOON), None], pa.timestamp("ns", "Asia/Tokyo")), [NOON, None]),
        (pd.Series([pd.Timestamp(NOON), None], dtype="timestamp[us, UTC][pyarrow]"), [NOON, None]),
        ([datetime(2024, 3, 31, 14, 0, 0, 123456, PARIS), pd.NaT], [NOON, None]),
        (np.array([-1], "datetime64[ns]"), ["1969-12-31T23:59:59.999Z"]),
        (pa.array([date(2024, 3, 31)]), ["2024-03-31"]),
        (pd.Series([np.array([0.5, 2], np.float32), [np.int8(1)], None]), [[0.5, 2], [1], None]),
        (pa.array([[1.5, None], None]), [[1.5, None], None]),
        (pa.array([[1.5, 2]], pa.list_(pa.float32(), 2)), [[1.5, 2]]),
    ],
)
def test_a_column_keeps_its_values(tmp_path, column, expected):
    written = [row["100%s"] for row in rows(tmp_path, {"100%s": column})]
    assert written == expected
    assert list(map(type, written)) == list(map(type, expected))


def test_long_tables_of_every_kind_give_the_same_rows(tmp_path):
    ends = np.random.default_rng(0).integers(-BIG, BIG, (2, 5000))
    expected = [{"src": src, "dst": dst} for src, dst in ends.T.tolist()]
    frame = pd.DataFrame({"src": ends[0], "dst": ends[1]}, index=np.arange(5000)[::-1])
    table = pa.table(dict(frame.items()))
    kinds = [frame, table, table.to_batches()[0], ends, torch.from_numpy(ends), tuple(ends)]
    for kind in [*kinds, ends.tolist(), (frame.src, frame.dst)]:
        assert rows(tmp_path, kind) == expected


def test_nan_is_a_missing_value_except_as_a_feature(tmp_path):
    frame = pd.DataFrame({"node": [1], "time": [math.nan], "age": [math.nan]})
    [row] = rows(tmp_path, frame, "features")
    assert row["time"] is None
    assert math.isnan(row["age"])


@pytest.mark.parametrize(
    ("columns", "given", "fields"),
    [
        (["dst", "x", "SRC"], {}, None),
        (["rating", "target", "source"], {}, {"src": "source", "dst": "target"}),
        (["Unnamed: 0", "user", "item"], {}, {"src": "user", "dst": "item"}),
        ([0, 1, 2], {}, {"src": "column 0", "dst": "column 1"}),
        ([0, 1, 2], {"src": 2, "dst": 0}, {"src": "column 2", "dst": "column 0"}),
        (["a", "b", "c"], {"src": 3, "dst": "A"}, {"src": "c", "dst": "A"}),
    ],
)
def test_the_ends_of_an_edge_are_found_as_in_a_csv(columns, given, fields):
    frame = pd.DataFrame([[1, 2, 3]], columns=columns)
    assert feed(frame, input={"fields": given})["input"].get("fields") == fields


def test_a_named_index_is_the_node_and_the_other_columns_are_its_features():
    frame = pd.DataFrame({"account": [7], "age": [1], "at": [0], "sum": [2]}).set_index("account")
    made = feed(
        relations={"pays": {"src": "bank_account", "dst": "bank_account"}},
        node_features={"table": frame, "fields": {"time": "at"}, "time_unit": "s"},
    )
    assert made["node-features"] == {
        "bank_account": {
            "file": "node-features.jsonl",
            "fields": {"time": "at", "node": "account", "features": ["age", "sum"]},
            "time-unit": "s",
        }
    }


def test_the_task_decides_what_a_table_of_targets_holds(tmp_path):
    frame = pd.DataFrame({"row": [7], "user": [1], "item": [2]}).set_index("row")
    assert feed(targets=frame)["targets"]["fields"] == {"src": "user", "dst": "item"}
    assert feed(targets=frame, task="node")["targets"]["fields"] == {"node": "row"}
    assert rows(tmp_path, ([7], ["a"]), "target nodes") == [{"node": 7, "label": "a"}]
    assert rows(tmp_path, np.eye(1), "features") == [{"node": 0, "features": [1]}]


def test_keys_get_dashes_and_values_the_job_files_spelling(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    odd = ["null", "a: b #c", "\x85\n😀", "é ${HOME}"]
    keys = {
        "seed": np.int64(BIG),
        "batch_size": 8,
        "fanouts": {"rated_by": np.array([3, -1])},
        "split_times": {"held_out": pd.Timestamp(NOON)},
        "window": timedelta(minutes=90),
        "history": np.timedelta64(30, "D"),
        "splits": odd,
        "targets": Path("labels.csv"),
    }
    job = yaml.safe_load(JobFile("my.feed", "edges/*.csv", keys).text)
    assert job == {
        "seed": BIG,
        "feeds": {
            "my.feed": {
                "kind": "graph",
                "input": {"file": f"{tmp_path}/edges/*.csv"},
                "targets": {"file": f"{tmp_path}/labels.csv"},
                "batch-size": 8,
                "fanouts": {"rated_by": [3, -1]},
                "split-times": {"held_out": NOON},
                "window": "90 min",
                "history": "30 d",
                "splits": [*odd[:3], "é $${HOME}"],
                "output": {"dir": "batches"},
            }
        },
    }


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"edges": np.zeros((5, 2))}, "transpose"),
        ({"edges": ([1, 2], [3])}, "differ in length"),
        ({"edges": (1, 2)}, "a column must be an array"),
        ({"edges": 7}, "must be a DataFrame"),
        ({"edges": pd.DataFrame([[1, 2]], columns=["a", "a"])}, "same name"),
        ({"input": {"fields": {"time": "when"}}}, "no column 'when'; they have ['src', 'dst']"),
        ({"input": {"topic": "edges"}}, "first argument"),
        ({"input": {"format": "table"}}, "has no file, format or encoding"),
        ({"output": {"topic": "batches"}}, "writes to a folder"),
        ({"kind": "text"}, "runs a graph feed"),
        ({"batch_size": 1, "batch-size": 2}, "twice"),
        ({"window": timedelta(microseconds=1)}, "whole milliseconds"),
        ({"targets": {"topic": "labels", "until": "never"}}, "need until: end"),
        ({"node_features": np.zeros(3)}, "[nodes, features]"),
        ({"node_features": np.eye(2), "relations": {"r": {"src": "a", "dst": "b"}}}, "['a', 'b']"),
    ],
)
def test_wrong_arguments_are_refused(keys, message):
    with pytest.raises((ValueError, TypeError)) as refused:
        feed(**keys)
    assert message in str(refused.value)


def test_arrays_need_neither_pandas_nor_pyarrow(tmp_path):
    script = (
        "import sys, pathlib; sys.modules.update(pandas=None, pyarrow=None, torch=None)\n"
        "from batchmill._tables import Table\n"
        "Table((['a'], [None]), 'edges', {}).write(pathlib.Path(sys.argv[1]))"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "edges"], check=True)
    assert (tmp_path / "edges").read_text() == '{"src":"a","dst":null}\n'
