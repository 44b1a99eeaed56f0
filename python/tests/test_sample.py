import gc
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import warnings

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pytest
from broker import LAUNCHER

import batchmill
from batchmill import JobError, SettingError

PAIR = ([1, 2], [2, 3])


@pytest.fixture(autouse=True)
def scratch(monkeypatch, tmp_path):
    """The temporary folder of Python and of the job."""
    folder = tmp_path / "tmp"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv(
        "BATCHMILL_OPTS", f"{os.environ['BATCHMILL_OPTS']} -Djava.io.tmpdir={folder}"
    )
    monkeypatch.setenv("BATCHMILL", str(LAUNCHER))
    return folder


@pytest.mark.integration
def test_the_values_of_data_frames_reach_the_batches(scratch, capsys):
    people = ["Lee, Ann", 'say "hi"', "two\r\nlines", " é😀 ", "#1", "${HOME}", "NaN", "3"]
    paid = pd.Series(pd.date_range("2024-03-31 01:30:00.123456", periods=8, freq="h", tz="CET"))
    edges = pd.DataFrame(
        {
            "payer": people,
            "payee": people[1:] + people[:1],
            "paid at": paid,
            "id": pd.array([2**63 - 1 - n for n in range(7)] + [None], "Int64"),
            "weight": [0.1, 1 / 3, 1e-40, -0.0, 3e38, 2, np.nan, 7.5],
            "features": list(np.random.default_rng(0).normal(size=(8, 3)).astype(np.float32)),
        }
    )
    edges.loc[4, "features"] = None
    accounts = pd.DataFrame(
        {"age": [np.nan, -np.inf, *np.arange(6) / 7], "new": [True, False] * 4},
        index=pd.Index([*people[:7], 3.0], name="account"),
    )
    naive = paid.dt.tz_convert(None) + pd.Timedelta(days=1)
    verdicts = pd.DataFrame({"node": people, "label": ["a,b", "c"] * 4, "as_of": naive})
    verdicts["split"] = ["held_out"] * 7 + ["train"]

    with pytest.warns(UserWarning, match="rejected|feature") as warned:
        stream = batchmill.sample(
            edges,
            input={"fields": {"time": "paid at"}},
            task="node",
            node_ids="dense",
            node_features=accounts,
            targets=verdicts,
            edge_fields=["id", "weight", "time", "features"],
            visibility="before-target",
            fanouts=[-1],
            shuffle=False,
            splits=["train", "held_out"],
            split="held_out",
        )
    said = " ".join(str(each.message) for each in warned)
    assert "rejected 1 of the rows, such as edges.jsonl:5: no 'features' field" in said
    assert "a row has the feature NaN" in said
    assert "sample: read 24, accepted 23" in capsys.readouterr().err

    [batch], [last], names = stream, stream.split("train"), stream.dictionary()
    keys = [names.key("node:node", id) for id in batch["n_id"]]
    assert keys[:7] == people[:7]
    assert names.key("node:node", last["n_id"][0]) == "3"
    assert [names.key("label", id) for id in batch["y"]] == verdicts.label[:7].tolist()
    assert batch["target_time"].tolist() == [int(t.value // 10**6) for t in naive[:7]]
    table = accounts.to_numpy(np.float32)
    np.testing.assert_array_equal(batch["x"], table[[people.index(key) for key in keys]])
    seen = edges.iloc[[7, 0, 1, 2, 3, 5]]
    assert [keys[n] for n in batch["edge_index"][0]] == seen.payer.tolist()
    assert batch["e_id"].tolist() == [8, *seen.id[1:]]
    assert batch["edge_time"].tolist() == [t.value // 10**6 for t in seen["paid at"]]
    assert batch["edge_weight"].tobytes() == seen.weight.to_numpy(np.float32).tobytes()
    assert batch["edge_attr"].tobytes() == np.stack(seen.features).tobytes()
    assert last["edge_weight"].tolist() == [1]
    assert "Lee, Ann, label a,b" in batch.draw(0, names).svg

    copy = pickle.loads(pickle.dumps(stream))
    assert [each.step for each in copy] == [0]
    del copy, stream
    gc.collect()
    names.refresh()
    del names
    gc.collect()
    assert list(scratch.iterdir()) == []


@pytest.mark.integration
def test_a_cell_runs_twice_and_its_job_file_makes_the_same_batches(scratch, tmp_path, capsys):
    ends = np.random.default_rng(0).choice([-(2**63), 2**63 - 1, 2**53 + 1, 0, -7], (2, 40))
    out = tmp_path / "kept $ {batches}"
    keys = {"fanouts": [2], "batch_size": 8, "seed": 3, "output": {"dir": out}, "progress": False}
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        stream = batchmill.sample(pa.table({"from": ends[0], "to": ends[1]}), **keys)
    assert capsys.readouterr().err == ""
    assert repr(stream) == "<SampledStream 'train', 5 batches>"
    pairs = np.hstack([batch["n_id"][batch["edge_label_index"]] for batch in stream])
    assert sorted(pairs.T.tolist()) == sorted(ends.T.tolist())

    first = {file: file.read_bytes() for file in out.glob("train/*")}
    (out / "train" / "000000005.safetensors").write_bytes(b"of a longer run")
    with stream:
        assert (stream.folder / "job.yaml").read_text() == stream.job_file
        subprocess.run([LAUNCHER, "run", "--overwrite", stream.folder / "job.yaml"], check=True)
        assert stream.folder.exists(), "a job must not take the folder for an abandoned one"
    assert {file: file.read_bytes() for file in out.glob("train/*")} == first
    assert list(scratch.iterdir()) == []


@pytest.mark.integration
def test_a_wrong_key_raises_with_the_jobs_message(scratch):
    with pytest.raises(SettingError) as refused:
        batchmill.sample(PAIR, fanout=[1])
    assert str(refused.value).startswith("feeds.sample.fanout: unknown key; the nearest known")
    assert list(scratch.iterdir()) == []


@pytest.mark.integration
def test_an_interrupt_ends_the_job_and_leaves_nothing(scratch):
    script = (
        "import batchmill, signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "batchmill.sample(([1, 2], [2, 3]), epochs=1_000_000, batch_size=1)"
    )
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
        assert any(line.startswith(b"Running.") for line in python.stderr)
        [job] = psutil.Process(python.pid).children()
        python.send_signal(signal.SIGINT)
        assert python.stderr.read().endswith(b"KeyboardInterrupt\n")
    assert not job.is_running()
    assert [each for each in scratch.iterdir() if each.name.startswith("batchmill-")] == []


def stand_in(folder, script):
    launcher = folder / "batchmill"
    launcher.write_text(f"#!/bin/sh\n{script}\n")
    launcher.chmod(0o755)
    return launcher


@pytest.mark.parametrize("found_by", ["file", "relative", "folder", "path"])
def test_the_launcher_is_found_and_its_crash_is_reported(monkeypatch, tmp_path, found_by):
    launcher = stand_in(tmp_path, "echo last words; exit 9")
    monkeypatch.chdir(tmp_path)
    given = {"file": launcher, "relative": "./batchmill", "folder": tmp_path, "path": ""}
    monkeypatch.setenv("BATCHMILL", str(given[found_by]))
    monkeypatch.setenv("PATH", str(tmp_path if found_by == "path" else tmp_path / "tmp"))
    with pytest.raises(JobError, match="ended with the status 9, after:\nlast words"):
        batchmill.sample(PAIR)


def test_a_failure_is_no_wrong_setting(monkeypatch, tmp_path):
    monkeypatch.setenv("BATCHMILL", str(stand_in(tmp_path, "echo 'error: disk full' >&2; exit 1")))
    with pytest.raises(JobError, match=r"^disk full$") as failed:
        batchmill.sample(PAIR)
    assert not isinstance(failed.value, SettingError)


@pytest.mark.parametrize("given", ["", "gone"])
def test_without_a_launcher_it_says_how_to_get_one(monkeypatch, scratch, given):
    monkeypatch.setenv("BATCHMILL", given)
    monkeypatch.setenv("PATH", str(scratch))
    with pytest.raises(JobError, match="unpack its archive, and set BATCHMILL"):
        batchmill.sample(PAIR)
