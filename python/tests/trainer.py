"""One rank of a data-parallel trainer, for torchrun: trainer.py BROKER RESULTS EXPIRED_TOPIC."""

import json
import os
import sys
from pathlib import Path

import psutil
import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from batchmill import BatchStream, GapError
from batchmill.torch import BatchDataset

kafka = {"bootstrap.servers": sys.argv[1]}
folder = Path(sys.argv[2])
dist.init_process_group(
    "gloo",
    init_method=(folder / "store").as_uri(),
    rank=int(os.environ["RANK"]),
    world_size=int(os.environ["WORLD_SIZE"]),
)
model = DistributedDataParallel(torch.nn.Embedding(100, 4))
optimizer = torch.optim.SGD(model.parameters(), lr=0.1)


def train(topic, workers=0, **options):
    dataset = BatchDataset(BatchStream(topic, kafka=kafka, max_wait=30, **options))
    steps = []
    for batch in DataLoader(dataset, batch_size=None, num_workers=workers):
        optimizer.zero_grad()
        # The all-reduce in here never returns if another rank has stopped.
        model(batch["n_id"]).square().mean().backward()
        optimizer.step()
        steps.append(batch.step)
    return steps


def refusal(topic):
    try:
        BatchStream(topic, kafka=kafka, start="oldest", max_wait=0)
    except GapError as error:
        return str(error)


sockets = psutil.Process().net_connections() + psutil.Process().parent().net_connections()
result = {
    "listening": sorted({each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN}),
    "five": train("five"),
    "workers": train("chain", workers=2),
    "newest": BatchStream("chain", kafka=kafka, start="newest").state_dict()["batchmill_step"],
    "expired": refusal(sys.argv[3]),
    "weights": model.module.weight.sum().item(),
}
(folder / f"{dist.get_rank()}.json").write_text(json.dumps(result))
dist.destroy_process_group()
