import json
import os
import subprocess
import sys
from itertools import chain as concatenated
from itertools import islice
from pathlib import Path

import pytest
from broker import FakeFeed
from inputs import CHAIN_STEPS
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

from batchmill import resume_step
from batchmill.torch import BatchDataset

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")


def steps(batches):
    return [batch.step for batch in batches]


def in_global_order(ranks):
    return list(concatenated.from_iterable(zip(*map(steps, ranks), strict=True)))


def loader(stream, workers, **options):
    return StatefulDataLoader(BatchDataset(stream), batch_size=None, num_workers=workers, **options)


@pytest.mark.parametrize("world", [2, 3, 6])
def test_the_global_order_is_the_same_at_any_world_size(chain, world):
    ranks = [chain(rank=rank, world_size=world) for rank in range(world)]
    assert in_global_order(ranks) == list(range(CHAIN_STEPS // world * world))
    assert {resume_step(rank.state_dict()) for rank in ranks} == {CHAIN_STEPS // world * world}


def test_two_torchrun_ranks_train_together(kafka, out, tmp_path):
    # A TCP store would listen on every interface, so torchrun and the ranks meet through files.
    options = "--nproc-per-node=2 --rdzv-backend=c10d --rdzv-conf=store_type=file"
    subprocess.run(
        [
            *[sys.executable, "-m", "torch.distributed.run", *options.split()],
            *["--local-addr=127.0.0.1", Path(__file__).with_name("trainer.py")],
            *[kafka["bootstrap.servers"], tmp_path, FakeFeed(kafka).send([0]).expire().topic],
        ],
        env={
            **os.environ,
            "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
            "TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1",
        },
        check=True,
        timeout=180,
    )
    first, second = (json.loads((tmp_path / f"{rank}.json").read_text()) for rank in range(2))
    assert (first["five"], second["five"]) == ([0, 2], [1, 3])
    assert (first["workers"], second["workers"]) == (list(range(0, 40, 2)), list(range(1, 40, 2)))
    assert first["newest"] == second["newest"] == CHAIN_STEPS - 1
    assert "have expired" in first["expired"] == second["expired"]
    assert first["weights"] == second["weights"]
    assert first["listening"] == second["listening"] == ["127.0.0.1"]


def downloaded(kafka, read):
    """Runs `read` with Kafka settings, and gives the bytes that it fetched of each partition."""
    reports = {}

    def note(report):
        report = json.loads(report)
        for topic in report["topics"].values():
            for number, partition in topic["partitions"].items():
                reports[report["name"], int(number)] = partition["rxbytes"]

    read({**kafka, "stats_cb": note, "statistics.interval.ms": 1})
    totals = {}
    for (_, partition), count in reports.items():
        if count:
            totals[partition] = totals.get(partition, 0) + count
    return totals


def test_with_a_partition_each_no_reader_downloads_another_s(kafka, stream):
    feed = FakeFeed(kafka, 4).send(range(41), size=1000)

    def read(settings):
        batches = stream(feed.topic, kafka=settings, rank=0, world_size=2, max_wait=0.3).share(1, 2)
        assert steps(islice(batches, 9)) == list(range(2, 38, 4))
        with pytest.raises(TimeoutError):
            next(batches)

    assert set(downloaded(kafka, read)) == {2}


def test_a_resume_searches_for_its_step(kafka, stream):
    feed = FakeFeed(kafka).send(range(300), size=200_000)

    def read(settings):
        batches = iter(stream(feed.topic, kafka=settings, start=290, max_wait=0.3))
        assert steps(islice(batches, 10)) == list(range(290, 300))
        with pytest.raises(TimeoutError):
            next(batches)

    assert 2e6 < downloaded(kafka, read)[0] < 30e6


@pytest.mark.parametrize("taken", [0, 7, 38, CHAIN_STEPS])
def test_a_stream_resumes_where_it_stopped(chain, taken):
    whole = chain()
    batches = iter(whole)
    list(islice(batches, taken))
    resumed = chain()
    resumed.load_state_dict(json.loads(json.dumps(whole.state_dict())))

    def contents(rest):
        return [(batch.metadata, batch["n_id"].tolist()) for batch in rest]

    assert contents(resumed) == contents(batches)
    assert next(iter(resumed)).step == 0, "the next pass is a whole one"


@pytest.mark.parametrize("workers", [0, 2])
def test_a_stateful_loader_resumes_at_batch_7(chain, workers):
    stopped = loader(chain(rank=1, world_size=2), workers)
    before = steps(islice(stopped, 7))
    resumed = loader(chain(rank=1, world_size=2), workers)
    resumed.load_state_dict(stopped.state_dict())
    assert before + steps(resumed) == list(range(1, 40, 2))


def test_one_rank_s_state_resumes_another_world_size(chain):
    stopped = loader(chain(rank=1, world_size=2), 0)
    list(islice(stopped, 7))
    ranks = [loader(chain(rank=rank, world_size=3), 0) for rank in range(3)]
    for rank in ranks:
        rank.load_state_dict(stopped.state_dict())
    assert in_global_order(ranks) == list(range(14, 41))


@pytest.mark.parametrize(("taken", "every"), [(1, 1), (7, 1), (8, 1), (7, 3)])
def test_a_state_with_workers_resumes_other_ranks_and_workers(stream, out, taken, every):
    folder = out / "chain"
    stopped = loader(stream(folder, rank=0, world_size=2), 2, snapshot_every_n_steps=every)
    list(islice(stopped, taken))
    start = resume_step(stopped.state_dict())
    ranks = [loader(stream(folder, start=start, rank=rank, world_size=3), 1) for rank in range(3)]
    assert in_global_order(ranks) == list(range(2 * taken, 41 - (41 - 2 * taken) % 3))


def test_states_that_would_mislead_are_refused(stream, out):
    stopped = loader(stream(out / "chain", rank=0, world_size=2), 2)
    list(islice(stopped, 7))
    resumed = loader(stream(out / "chain"), 2)
    resumed.load_state_dict(stopped.state_dict())
    with pytest.raises(ValueError, match=r"from 2 ranks with 2 workers.*resume_step"):
        list(resumed)

    dataset = BatchDataset(stream(out / "chain"))
    list(DataLoader(dataset, batch_size=None, num_workers=1))
    with pytest.raises(RuntimeError, match="StatefulDataLoader"):
        dataset.state_dict()


def test_spawned_workers_can_read_a_topic(stream):
    spawned = loader(stream("five"), 1, multiprocessing_context="spawn")
    assert steps(spawned) == list(range(5))


def test_newest_starts_at_the_last_batch(chain):
    assert steps(chain(start="newest")) == [CHAIN_STEPS - 1]
    with pytest.raises(ValueError, match="must agree"):
        chain(start="newest", rank=0, world_size=2)
