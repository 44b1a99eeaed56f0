"""A trainer that is behind its feed."""

from itertools import islice
from pathlib import Path

import pytest
from broker import FakeFeed
from inputs import CHAIN_STEPS
from torch.utils.data import DataLoader

from batchmill import BatchStream, _stream
from batchmill.torch import BatchDataset

PLAIN = Path(__file__).with_name("format-1") / "out" / "plain"


def steps(batches):
    return [batch.step for batch in batches]


def test_lag_counts_the_batches_not_yet_yielded(chain):
    stream = chain()
    assert stream.lag() == CHAIN_STEPS
    batches = iter(stream)
    assert steps(islice(batches, 3)) == [0, 1, 2]
    assert (stream.lag(), stream.lag(after=9)) == (CHAIN_STEPS - 3, CHAIN_STEPS - 10)
    resumed = chain()
    resumed.load_state_dict(stream.state_dict())
    assert resumed.lag() == CHAIN_STEPS - 3
    list(batches)
    assert (stream.lag(), stream.skipped) == (0, 0)


def test_lag_follows_a_running_feed(kafka):
    feed = FakeFeed(kafka, 2)
    stream = BatchStream(feed.topic, kafka=kafka)
    assert stream.lag() == 0
    feed.send([0])
    assert stream.lag() == 1
    feed.send(range(1, 8))
    assert (stream.lag(), stream.lag(after=20)) == (8, 0)


def test_a_trainer_skips_whenever_it_is_too_far_behind(kafka, monkeypatch):
    monkeypatch.setattr(_stream, "_PAUSE_PER_LOOK_UP", 0)
    feed = FakeFeed(kafka, 2).send(range(3))
    stream = BatchStream(feed.topic, kafka=kafka, max_lag=2, max_wait=30)
    batches = iter(stream)
    assert (next(batches).step, stream.skipped) == (0, 0)
    feed.send(range(3, 20))
    assert (next(batches).step, stream.skipped, stream.lag()) == (17, 16, 2)
    assert stream.state_dict()["batchmill_step"] == 18
    feed.send([20, 21]).end(22)
    assert (steps(batches), stream.skipped) == ([19, 20, 21], 17)


def test_steps_that_are_skipped_may_have_expired(kafka):
    feed = FakeFeed(kafka).send(range(9)).end(9)
    feed.delete_before(0, 5)
    stream = BatchStream(feed.topic, kafka=kafka, max_lag=0, max_wait=30)
    assert (steps(stream), stream.skipped) == ([8], 8)


def test_a_resumed_trainer_skips_in_a_folder():
    stream = BatchStream(PLAIN, max_lag=3)
    stream.load_state_dict(BatchStream(PLAIN, start=2).state_dict())
    assert (steps(BatchDataset(stream)), stream.skipped) == ([8, 9, 10, 11], 6)


def test_max_lag_is_for_one_reader():
    with pytest.raises(ValueError, match="max_lag must be"):
        BatchStream(PLAIN, max_lag=-1)
    with pytest.raises(ValueError, match="max_lag is for a single"):
        BatchStream(PLAIN, max_lag=1, rank=0, world_size=2)
    with pytest.raises(ValueError, match="max_lag is for a single"):
        BatchStream(PLAIN, max_lag=1).share(0, 2)
    with pytest.raises(ValueError, match="num_workers=0"):
        list(DataLoader(BatchDataset(BatchStream(PLAIN, max_lag=1)), None, num_workers=1))
