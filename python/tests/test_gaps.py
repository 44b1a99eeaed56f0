"""Steps that are missing, and the way on that each error advises."""

import ast
import re
import shutil
import threading
from functools import partial
from itertools import islice
from pathlib import Path

import pytest
from broker import FakeFeed, document

from batchmill import BatchStream, GapError

STORED = Path(__file__).with_name("format-1") / "out"
ALL_EXPIRED = "all records of topic .* have expired"


@pytest.fixture
def stream(kafka):
    return partial(BatchStream, kafka=kafka, max_wait=0.3)


def steps(batches):
    return [batch.step for batch in batches]


def place(step):
    return {"batchmill_step": step, "world_size": 1, "workers": 1}


def advised_start(batches, evidence):
    with pytest.raises(GapError, match=evidence) as error:
        list(batches)
    return ast.literal_eval(re.search(r'with start=("oldest"|\d+)', str(error.value))[1])


def folder_without(tmp_path, feed, *files):
    folder = shutil.copytree(STORED / feed, tmp_path / feed)
    for split, step in files:
        (folder / split / f"{step:09d}.safetensors").unlink()
    return folder


@pytest.mark.parametrize(
    ("sent", "evidence", "rest"),
    [([0, 1, 3, 4], "goes on with step 4", [3, 4]), ([0, 1, 3], "counts 5 steps", [])],
)
def test_a_hole_in_a_topic(kafka, stream, sent, evidence, rest):
    feed = FakeFeed(kafka, 2).send(sent).end(5)
    start = advised_start(stream(feed.topic), f"step 2 is missing.*{evidence}")
    assert steps(stream(feed.topic, start=start)) == rest


@pytest.mark.parametrize(
    ("deleted", "evidence"),
    [
        (range(2), "step 0 is missing.*the next is 2"),
        (range(4, 6), "step 4 is missing.*the next is 6"),
        (range(10, 12), "step 10 is missing.*counts more batches"),
        (range(12), "step 0 is missing.*counts more batches"),
    ],
    ids=["first", "middle", "last", "all"],
)
def test_files_deleted_from_a_folder(tmp_path, deleted, evidence):
    folder = folder_without(tmp_path, "plain", *(("train", step) for step in deleted))
    start = advised_start(BatchStream(folder), evidence)
    assert (start == "oldest") == (deleted.start == 0)
    assert steps(BatchStream(folder, start=start)) == list(range(deleted.stop, 12))


def test_an_emptied_split_is_a_gap_and_leaves_the_others_readable(tmp_path):
    folder = folder_without(tmp_path, "labelled", ("train", 0), ("train", 1))
    assert advised_start(BatchStream(folder, "train"), "step 0 is missing") == "oldest"
    assert steps(BatchStream(folder, "test")) == [0]


def test_oldest_starts_after_a_batch_that_retention_cut_in_two(kafka, stream):
    feed = FakeFeed(kafka, 2).send([0, 1])
    feed.record(2, document(2)[:9], part=0, parts=2)
    feed.record(2, document(2)[9:], part=1, parts=2)
    feed.send([3, 4]).end(5).delete_before(0, 2)
    assert advised_start(stream(feed.topic, start=2), "goes on with part 1 of step 2") == "oldest"
    assert steps(stream(feed.topic, start="oldest")) == [3, 4]


def test_a_saved_place_that_has_expired_is_not_blamed_on_start(kafka, stream):
    feed = FakeFeed(kafka).send(range(6)).end(6)
    feed.delete_before(0, 4)
    resumed = stream(feed.topic, start="oldest")
    resumed.load_state_dict(place(2))
    start = advised_start(resumed, "step 2 is missing.*Leave out load_state_dict")
    assert steps(stream(feed.topic, start=start)) == [4, 5]


def test_a_finished_feed_that_has_expired_is_a_gap_from_any_start(kafka, stream):
    feed = FakeFeed(kafka, 2).send(range(6)).end(6).expire()
    for start in [0, 3, 6, "oldest", "newest"]:
        with pytest.raises(GapError, match=ALL_EXPIRED):
            list(stream(feed.topic, start=start))
    with pytest.raises(GapError, match=ALL_EXPIRED):
        list(stream(feed.topic, rank=1, world_size=2, max_wait=None, timeout=3))


def test_a_feed_that_expires_under_a_slow_reader_is_a_gap(kafka, stream):
    feed = FakeFeed(kafka).send(range(12), size=500_000).end(12)
    # The reader then holds few batches ahead.
    frugal = {**kafka, "queued.min.messages": 1, "max.partition.fetch.bytes": 1000}
    batches = iter(stream(feed.topic, kafka=frugal))
    assert next(batches).step == 0
    feed.expire()
    with pytest.raises(GapError, match=ALL_EXPIRED):
        list(batches)


def test_an_emptied_partition_is_judged_by_the_others(kafka, stream):
    feed = FakeFeed(kafka, 2).send(range(6)).end(6).expire(0)
    start = advised_start(stream(feed.topic), "step 0 is missing.*has been emptied")
    assert steps(stream(feed.topic, start=start)) == [5]


def test_a_reader_that_has_lost_nothing_outwaits_an_expiry(kafka, stream):
    feed = FakeFeed(kafka, 2).send(range(4))
    batches = iter(stream(feed.topic))
    assert steps(islice(batches, 4)) == [0, 1, 2, 3]
    feed.expire(0)
    with pytest.raises(TimeoutError):
        list(stream(feed.topic, start=4))
    feed.expire(1)
    with pytest.raises(TimeoutError):
        next(batches)


@pytest.mark.parametrize("start", [4, "oldest"])
def test_a_running_feed_that_has_expired_is_read_from_its_next_batch(kafka, stream, start):
    feed = FakeFeed(kafka).send(range(4)).expire()
    threading.Timer(0.5, lambda: feed.send([4, 5]).end(6)).start()
    assert steps(stream(feed.topic, start=start, max_wait=30)) == [4, 5]
