import functools
import os
import shutil
import subprocess
from pathlib import Path

import graph_tasks
import inputs
import pytest
from broker import LAUNCHER, running_broker

from batchmill import BatchStream, EdgeProducer

# Nothing here needs a model hub.
os.environ["HF_HUB_OFFLINE"] = "1"
# Short jobs never earn back what the optimizing compiler costs.
os.environ.setdefault("BATCHMILL_OPTS", "-XX:TieredStopAtLevel=1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "kafka" in item.fixturenames:
            item.add_marker(pytest.mark.integration)


@pytest.fixture(scope="session")
def kafka():
    with running_broker() as (address, _):
        yield {"bootstrap.servers": address}


@pytest.fixture(scope="session")
def out(kafka, tmp_path_factory) -> Path:
    """Runs job.yaml to its end, and gives the folder of its folder outputs."""
    folder = tmp_path_factory.mktemp("job")
    inputs.write(folder)
    with EdgeProducer("arrays", kafka=kafka) as producer:
        producer.send(inputs.LARGE[:, 0], inputs.LARGE[:, 1], time=0, key="in order")
    with EdgeProducer("named-arrays", kafka=kafka) as producer:
        producer.send([1, 2], [3, 3], time=0, split="train")
        producer.send([4], [3], time=0, split="val")
    job = shutil.copy(Path(__file__).with_name("job.yaml"), folder)
    subprocess.run(
        [LAUNCHER, "run", job, *graph_tasks.prepare(folder, kafka)],
        env={**os.environ, "BROKER": kafka["bootstrap.servers"]},
        check=True,
        timeout=300,
    )
    return folder / "out"


@pytest.fixture(scope="session")
def stream(kafka, out):
    """Opens a BatchStream on the tests' broker, which fails where it would hang."""
    return functools.partial(BatchStream, kafka=kafka, max_wait=30)


@pytest.fixture(params=["topic", "folder"])
def chain(request, stream, out):
    """Opens the chain feed, once from its topic and once from its folder."""
    return functools.partial(stream, "chain" if request.param == "topic" else out / "chain")


@pytest.fixture
def data() -> Path:
    if not os.getenv("BATCHMILL_DATA"):
        pytest.skip("BATCHMILL_DATA is not set")
    return Path(os.environ["BATCHMILL_DATA"])
