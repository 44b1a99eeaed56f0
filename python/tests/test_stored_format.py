"""Today's package on what the first release stored; see stored.py. Never regenerate format-1."""

import base64
import json
from pathlib import Path

import pytest
import stored
from confluent_kafka import Producer
from confluent_kafka.admin import AdminClient, NewTopic

from batchmill import BatchStream, resume_step

pytestmark = pytest.mark.filterwarnings("ignore:This DataLoader will create")

FOLDER = Path(__file__).with_name("format-1")
STEPS = 12


def load(name):
    return json.loads((FOLDER / name).read_text())


@pytest.fixture(scope="session")
def replayed(kafka):
    """The settings of a broker that has the stored records."""
    admin, producer = AdminClient(kafka), Producer({**kafka, "enable.idempotence": True})
    topics = [NewTopic(name, count) for name, count in stored.PARTITIONS.items()]
    for created in admin.create_topics(topics).values():
        created.result()
    for record in load("records.json"):
        producer.produce(**record | {"value": base64.b64decode(record["value"])})
    producer.flush()
    return kafka


def without_additions(today, then):
    """A later release may give more attributes."""
    if isinstance(today, dict) and isinstance(then, dict):
        return {key: without_additions(today[key], then[key]) for key in today if key in then}
    if isinstance(today, list) and isinstance(then, list) and len(today) == len(then):
        return list(map(without_additions, today, then))
    return today


@pytest.mark.parametrize("name", load("values.json"))
def test_stored_batches_give_the_same_values(replayed, name):
    then = load("values.json")[name]
    today = stored.values(BatchStream(stored.source(FOLDER, name), kafka=replayed, max_wait=30))
    assert without_additions(today, then) == then


@pytest.mark.parametrize(
    "saved",
    load("positions.json"),
    ids=lambda saved: "-".join(map(str, [saved["source"], *saved["trainer"].values()])),
)
def test_a_stored_position_resumes_at_its_step(replayed, saved):
    rank, world_size = saved["trainer"]["rank"], saved["trainer"]["world_size"]
    resumed = stored.trainer(stored.source(FOLDER, saved["source"]), replayed, **saved["trainer"])
    assert resume_step(saved["state"]) == saved["next"] - rank == stored.TAKEN * world_size
    resumed.load_state_dict(saved["state"])
    assert [batch.step for batch in resumed] == list(range(saved["next"], STEPS, world_size))
