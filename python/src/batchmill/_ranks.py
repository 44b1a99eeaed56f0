"""The process's place in distributed training, found without importing torch."""

import os
import sys
from collections.abc import Callable
from typing import Any

from batchmill._errors import BatchmillError


def _process_group() -> Any:
    distributed = sys.modules.get("torch.distributed")
    if distributed and distributed.is_available() and distributed.is_initialized():
        return distributed
    return None


def place(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """The rank and world size as given, else torch.distributed's, else torchrun's, else 0 of 1."""
    if rank is None and world_size is None:
        if group := _process_group():
            return group.get_rank(), group.get_world_size()
        rank, world_size = int(os.getenv("RANK", "0")), int(os.getenv("WORLD_SIZE", "1"))
    if rank is None and world_size == 1:
        rank = 0
    if rank is None or world_size is None or not 0 <= rank < world_size:
        raise ValueError(f"rank must be from 0 to world_size - 1, not {rank} of {world_size}")
    return rank, world_size


def agree(look_up: Callable[[], int], world_size: int) -> int:
    """One answer for all ranks, which would each get another from a feed that moves."""
    if world_size == 1:
        return look_up()
    group = _process_group()
    if group is None or group.get_world_size() != world_size:
        raise ValueError(
            "the ranks must agree on the start: call torch.distributed.init_process_group() "
            "first, or give each the same step number"
        )
    answer: list[int | BatchmillError] = [0]
    if group.get_rank() == 0:
        try:
            answer[0] = look_up()
        except BatchmillError as error:
            # The other ranks would wait for the answer.
            answer[0] = error
    group.broadcast_object_list(answer, src=0)
    if isinstance(answer[0], BatchmillError):
        raise answer[0]
    return answer[0]
