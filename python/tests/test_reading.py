import json
import shutil
import socket
import threading

import numpy as np
import pytest
from broker import FakeFeed, document, running_broker
from confluent_kafka import ConsumerGroupTopicPartitions, Producer
from confluent_kafka.admin import AdminClient, OffsetSpec
from inputs import CHAIN, CHAIN_STEPS, LARGE

from batchmill import BatchStream, EdgeProducer, FormatError, SourceError


def steps(batches):
    return [batch.step for batch in batches]


def targets(batch):
    return batch["n_id"][batch["edge_label_index"]].T


def test_yields_the_input_in_step_order_and_ends(chain):
    batches = list(chain())
    assert steps(batches) == list(range(CHAIN_STEPS))
    assert [tuple(edge) for batch in batches for edge in targets(batch)] == CHAIN


def test_arrays_from_the_producer_come_back_in_batches_of_several_records(stream):
    batches = list(stream("large"))
    assert sum(array.nbytes for array in batches[0].values()) > 2 * 2**20
    np.testing.assert_array_equal(np.concatenate([targets(batch) for batch in batches]), LARGE)


def test_splits_go_by_name(stream, out):
    def split(*source):
        return {batch.metadata["split"] for batch in stream(*source)}

    assert split("ratings") == split("ratings", "train") == split(out / "chain/train") == {"train"}
    assert split("ratings", "val") == split("ratings-val") == {"val"}


def test_aborted_and_open_transactions_stay_unseen(kafka, stream):
    feed = FakeFeed(kafka)
    feed.producer = Producer({**kafka, "transactional.id": feed.topic})
    feed.producer.init_transactions()
    for fate in ["abort", "commit"]:
        feed.producer.begin_transaction()
        feed.record(0, document(0, fate=fate))
        feed.producer.flush()
        getattr(feed.producer, f"{fate}_transaction")()
    assert next(iter(stream(feed.topic))).metadata["fate"] == "commit"
    feed.producer.begin_transaction()
    feed.send([1])
    with pytest.raises(TimeoutError, match="step 1 of topic"):
        list(stream(feed.topic, max_wait=0.5))
    assert stream(feed.topic, start="newest").state_dict()["batchmill_step"] == 0
    feed.producer.abort_transaction()


def test_follows_a_topic_that_starts_empty_and_has_gained_partitions(kafka, stream):
    feed = FakeFeed(kafka, 2)
    feed.grow(3)
    threading.Timer(0.5, lambda: feed.send(range(9)).end(9)).start()
    assert steps(stream(feed.topic, rank=2, world_size=3)) == [2, 5, 8]


def test_follows_a_folder_that_is_being_written(stream, out, tmp_path):
    folder = shutil.copytree(out / "chain", tmp_path / "chain")
    late = [folder / "train/000000040.safetensors", folder / "summary.json"]
    for file in late:
        file.rename(tmp_path / file.name)
    threading.Timer(0.5, lambda: [(tmp_path / file.name).rename(file) for file in late]).start()
    assert steps(stream(folder, start=39)) == [39, 40]


def test_steps_written_twice_are_read_once(kafka, stream):
    feed = FakeFeed(kafka).send([0, 1, 2, 1, 2, 3]).end(4)
    assert steps(stream(feed.topic)) == [0, 1, 2, 3]


def test_a_partition_that_runs_ahead_is_not_downloaded(kafka, stream):
    feed = FakeFeed(kafka, 2).send([0]).send(range(1, 400, 2), size=500_000)
    received = {}

    def note(report):
        report = json.loads(report)
        received[report["name"]] = report["rx_bytes"]

    settings = {**kafka, "stats_cb": note, "statistics.interval.ms": 50}
    batches = iter(stream(feed.topic, kafka=settings))
    assert [next(batches).step, next(batches).step] == [0, 1]
    threading.Timer(1.5, feed.send, [[2]]).start()
    assert next(batches).step == 2
    batches.close()
    # Of 100 MB, it prefetches this partition's share of 64 MiB and one fetch more.
    assert 10e6 < sum(received.values()) < 45e6


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (document(0, format="2"), "format version '2'"),
        (document(0, size=9)[:-1], "damaged"),
        (document(7), "says it is step 7"),
        (b"{}", "not a Batchmill batch"),
    ],
    ids=["version", "truncated", "misplaced", "json"],
)
def test_a_record_that_is_no_good_batch_is_refused(kafka, stream, value, message):
    feed = FakeFeed(kafka)
    feed.record(0, value)
    with pytest.raises(FormatError, match=message):
        list(stream(feed.end(1).topic))


def test_a_wrong_source_is_named(stream, out):
    with pytest.raises(SourceError, match=r"no topic 'chian'; similar topics are \['chain'"):
        stream("chian")
    with pytest.raises(FormatError, match=r"is that the feed's output\.topic"):
        list(stream("arrays"))
    with pytest.raises(SourceError, match=r"pass a pathlib\.Path"):
        stream("out/chain")
    with pytest.raises(SourceError, match="no folder"):
        stream(out / "chian")
    with pytest.raises(SourceError, match=r"not a feed's output\.dir"):
        stream(out)
    with pytest.raises(SourceError, match=r"no split 'val'; it has \['train'\]"):
        stream(out / "chain", "val")


def test_a_broker_that_is_not_there_is_an_error():
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        kafka = {"bootstrap.servers": f"127.0.0.1:{unserved.getsockname()[1]}"}
        with pytest.raises(SourceError, match=r"no answer within 0\.5 s.*Connection refused"):
            BatchStream("any", kafka=kafka, timeout=0.5)
        with (
            pytest.raises(SourceError, match="did not take 1 record"),
            EdgeProducer("any", kafka=kafka, timeout=0.5) as producer,
        ):
            producer.send([1], [2])


@pytest.mark.integration
def test_a_broker_that_dies_is_an_error():
    with running_broker() as (address, process):
        kafka = {"bootstrap.servers": address}
        feed = FakeFeed(kafka, 4).send(range(4))
        batches = iter(BatchStream(feed.topic, kafka=kafka, timeout=5))
        assert [next(batches).step for _ in range(4)] == [0, 1, 2, 3]
        process.terminate()
        with pytest.raises(SourceError, match=address):
            next(batches)


def test_security_settings_reach_the_client_and_no_message(kafka, stream):
    secure = {
        **kafka,
        "security.protocol": "SASL_PLAINTEXT",
        "sasl.mechanism": "PLAIN",
        "sasl.username": "trainer",
        "sasl.password": "made-up-password",
    }
    with pytest.raises(SourceError, match="SASL") as refusal:
        stream("chain", kafka=secure, timeout=1)
    assert "made-up-password" not in str(refusal.value)
    with pytest.raises(ValueError, match=r"No such configuration property.*sasl\.user"):
        stream("chain", kafka={**kafka, "sasl.user": "trainer"})


def test_the_consumer_group_shows_what_was_taken_not_what_was_prefetched(kafka, stream):
    feed = FakeFeed(kafka, 2).send(range(10)).end(10)

    def lag():
        request = [ConsumerGroupTopicPartitions(feed.topic)]
        admin = AdminClient(kafka)
        done = admin.list_consumer_group_offsets(request)[feed.topic].result().topic_partitions
        ends = admin.list_offsets(dict.fromkeys(done, OffsetSpec.latest()))
        return {each.partition: ends[each].result().offset - each.offset for each in done}

    trainer = stream(feed.topic, kafka={**kafka, "group.id": feed.topic})
    for batch in trainer:
        if batch.step == 2:
            break
    assert lag() == {0: 4, 1: 5}
    list(trainer)
    assert lag() == {0: 0, 1: 0}


def test_the_dictionary_waits_for_a_batch_and_follows_the_feed(kafka, stream):
    feed = FakeFeed(kafka)
    feed.record(0, document(0, dictionary_sizes='{"token":1}'))
    feed.producer.flush()
    source = stream(feed.topic)
    batch, words = next(iter(source)), source.dictionary()
    with pytest.raises(TimeoutError, match="the dictionary of step 0"):
        words.wait_for(batch, timeout=0.1)
    threading.Timer(0.3, feed.entry, ['{"space":"token","key":"the","id":2}']).start()
    words.wait_for(batch)
    assert words.size("token") == 3
    feed.entry('{"space":"token","key":"cat","id":3}')
    assert (words.key("token", 3), words.id("token", "the"), words.size("token")) == ("cat", 2, 4)
    with pytest.raises(KeyError, match="no key 'dog'"):
        words.id("token", "dog")


def test_the_dictionary_leaves_a_line_that_is_half_written(stream, out, tmp_path):
    folder = shutil.copytree(out / "first-edge", tmp_path / "feed")
    with (folder / "dictionary.jsonl").open("a", buffering=1) as file:
        file.write('{"space":"label","key":"a","id":0}\n{"space":"label",')
        labels = stream(folder).dictionary()
        assert labels.entries("label") == {"a": 0}
        file.write('"key":"b","id":1}\n')
    assert labels.id("label", "b") == 1


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ({"src": [1, 2], "dst": [3]}, "src has 2 edges, but dst has shape"),
        ({"src": [1.5], "dst": [3]}, "src must hold integers"),
        ({"src": [[1, 2]], "dst": [3]}, "one dimension"),
        ({"src": [1], "dst": [3], "op": "remove"}, "op must be"),
    ],
)
def test_the_producer_refuses_arrays_that_are_no_edges(kafka, edges, message):
    with pytest.raises(ValueError, match=message):
        EdgeProducer("unused", kafka=kafka).send(**edges)
