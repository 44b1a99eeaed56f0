"""Batchmill's side of `nodes`: a trainer that reads the job's batches as PyG's Data."""

import sys
import time

import torch
from meter import BATCH, Round, batch_rate, report, take_turns

from batchmill import BatchStream
from batchmill.pyg import ToData


def read(address: str) -> Round:
    start = time.process_time()
    batches = map(ToData(), BatchStream("nodes", kafka={"bootstrap.servers": address}))
    first = next(batches)
    report("trainer-start", [time.process_time() - start])
    for batch in first, *(next(batches) for _ in range(4)):
        assert batch.x.shape[1] == 128
        assert len(batch.y) == BATCH
        assert torch.equal(batch.x[:, 0].long(), batch.n_id), "a row starts with its node's id"
    return batch_rate(256, (len(batch.x) for batch in batches))


if __name__ == "__main__":
    torch.set_num_threads(1)
    take_turns({"trainer": lambda: read(sys.argv[1])})
