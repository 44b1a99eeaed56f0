"""A mirrored feed against the same feed with inline features. check_mirror.py tries many more."""

import random
import shutil
import threading
import time
from contextlib import closing
from itertools import islice

import numpy as np
import pytest
from confluent_kafka import OFFSET_BEGINNING, Producer
from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from torch.utils.data import DataLoader

from batchmill import FormatError, GapError
from batchmill._kafka import Client
from batchmill._versions import FOREVER, Change, Versions
from batchmill.torch import BatchDataset


def contents(batches):
    return [
        (
            {key: text for key, text in batch.metadata.items() if key != "feed"},
            {name: (array.dtype, array.shape, array.tolist()) for name, array in batch.items()},
        )
        for batch in batches
    ]


@pytest.fixture(scope="session")
def inline(stream, out):
    return contents(stream(out / "verdicts"))


@pytest.fixture(params=["topic", "folder"])
def mirrored(request, out):
    return "verdicts" if request.param == "topic" else out / "verdicts-folder"


def test_a_mirror_gives_the_inline_batches(stream, mirrored, inline):
    assert len(inline) > 30
    assert contents(stream(mirrored)) == inline


def test_so_does_a_resumed_rank(stream, mirrored, inline):
    first = stream(mirrored)
    assert contents(islice(first, 20)) == inline[:20]
    resumed = stream(mirrored, rank=1, world_size=3)
    resumed.load_state_dict(first.state_dict())
    assert contents(resumed) == inline[21 : len(inline) - 1 : 3]


def test_so_does_a_reader_that_skips(stream, mirrored, inline):
    assert contents(stream(mirrored, max_lag=2)) == inline[-3:]


@pytest.mark.filterwarnings("ignore:This DataLoader will create")
def test_so_do_workers(stream, inline):
    dataset = BatchDataset(stream("verdicts"), lambda batch: batch["x.user"].tolist())
    rows = list(DataLoader(dataset, None, num_workers=2))
    assert rows == [tensors["x.user"][2] for _, tensors in inline]


@pytest.fixture
def log(out, tmp_path):
    """The changes in a copy of the mirrored folder."""
    return shutil.copytree(out / "verdicts-folder", tmp_path / "copy") / "features.jsonl"


def test_changes_that_come_after_their_batch_are_awaited(stream, log, inline):
    whole = log.read_bytes()
    (log.parent / "summary.json").unlink()
    log.write_bytes(whole[: len(whole) // 2])

    def append():
        with log.open("ab") as file:
            file.write(whole[len(whole) // 2 :])

    threading.Timer(0.3, append).start()
    assert contents(islice(stream(log.parent), len(inline))) == inline


@pytest.mark.parametrize("has_ended", [True, False])
def test_a_missing_version_is_an_error_and_never_another(stream, log, inline, has_ended):
    lines = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join(lines[:60] + lines[80:]))
    if not has_ended:
        (log.parent / "summary.json").unlink()
    source, taken = stream(log.parent, timeout=0.05), []
    with pytest.raises(GapError, match=r"needs features that .*features.jsonl does not have"):
        taken.extend(source)
    assert 0 < len(taken) == source.state_dict()["batchmill_step"]
    assert contents(taken) == inline[: len(taken)]


@pytest.mark.parametrize(
    "line",
    [
        "no JSON",
        '{"node": 1}',
        '{"type":"user","node":1,"time":0,"tick":0,"version":0,"features":"AAAAAA=="}',
    ],
)
def test_a_damaged_log_is_an_error(stream, log, line):
    log.write_text(f"{line}\n{log.read_text()}")
    with pytest.raises(FormatError, match="has records that are no changes of features"):
        list(stream(log.parent))


def records_of(kafka, topic):
    with closing(Client({**kafka, "group.id": "records"}, 15)) as client:
        client.seek(topic, 0, OFFSET_BEGINNING)
        return list(iter(client.next_or_end, None))


def test_a_compacted_topic_serves_the_newest_batch_and_refuses_old_ones(kafka, stream, out):
    inline = contents(stream(out / "buys"))
    assert contents(stream("buys")) == inline
    records = records_of(kafka, "buys-features")
    eager = {"min.compaction.lag.ms": "0", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"}
    entries = [
        ConfigEntry(name, value, incremental_operation=AlterConfigOpType.SET)
        for name, value in eager.items()
    ]
    admin, producer = AdminClient(kafka), Producer(kafka)
    topic = ConfigResource("topic", "buys-features", incremental_configs=entries)
    admin.incremental_alter_configs([topic])[topic].result()
    deadline = time.monotonic() + 60
    while len(records_of(kafka, "buys-features")) > len(records) / 2:
        assert time.monotonic() < deadline, "the broker compacts the topic"
        # Kafka compacts only closed segments, and a repeat of the last record closes one.
        producer.produce("buys-features", records[-1].value(), records[-1].key())
        producer.flush()
        time.sleep(1)
    assert contents(stream("buys", start="newest")) == inline[-1:]
    with pytest.raises(GapError, match="topic 'buys-features' does not have"):
        list(stream("buys", timeout=0.5))


def test_versions_follow_a_model_and_stay_bounded():
    draw, versions, log, history = random.Random(0), Versions(), [], 30
    for tick in range(0, 3000, 10):
        for _ in range(draw.randint(1, 8)):
            node, moment = draw.randrange(5), tick + draw.randrange(-60, 10)
            later = [each.time for each in log[-200:] if each.node == node and each.time > moment]
            features = np.float32(len(log)).tobytes() if draw.random() < 0.8 else b""
            log.append(Change(node, moment, min(later, default=FOREVER), tick, len(log), features))
            versions.add(log[-1:])
        versions.advance(tick, tick - history)
        for node in range(5):
            moment = tick + draw.randrange(-history, 10)
            earlier = [each for each in log[-200:] if each.node == node and each.time < moment]
            right = max(earlier, key=lambda each: (each.time, each.version), default=None)
            if right and right.features:
                numbers, slots = versions.find(np.array([node]), np.array([moment]))
                assert numbers.tolist() == [right.version]
                rows = versions.rows(slots, np.array([False, True]), 1)
                assert rows.tolist() == [[0], [right.version]]
        assert len(versions) <= len(versions._slots.values) + 20 < 90 < len(log) or tick < 300


@pytest.mark.parametrize("nodes", [[1, 2, 4], [-3, 2, 4], [1, 4, 2**62]])
def test_versions_are_found_among_dense_and_sparse_ids(nodes):
    versions, one = Versions(), np.float32(1).tobytes()
    for tick, node in enumerate(nodes):
        assert versions.find(np.array([node]), None) is None
        versions.add([Change(node, 0, FOREVER, tick, 10 + tick, one)])
        versions.advance(tick, FOREVER)
    assert versions.find(np.array(nodes[::-1]), None)[0].tolist() == [12, 11, 10]
    for absent in (-(2**63), -1, 0, 3, 5, 6, FOREVER):
        assert versions.find(np.array([nodes[0], absent]), None) is None


def test_a_late_row_holds_where_the_job_has_forgotten_a_delete():
    versions, one = Versions(), np.float32(1).tobytes()
    versions.add([Change(7, 5, FOREVER, 0, 1, one), Change(7, 9, FOREVER, 0, 2, b"")])
    versions.add([Change(7, 90, FOREVER, 90, 3, one), Change(7, 3, 90, 100, 4, one)])
    versions.advance(100, horizon=60)
    assert versions.find(np.array([7, 7]), np.array([70, 95]))[0].tolist() == [4, 3]
