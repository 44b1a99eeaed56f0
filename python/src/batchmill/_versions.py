"""The versions of one node type's features that a mirrored feed's batches may still need."""

import mmap
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Longs = NDArray[np.int64]

FOREVER = int(np.iinfo(np.int64).max)

# A matrix of changes has one of these rows for each field, and a column for each change.
_NODE, _TIME, _UNTIL, _TICK, _VERSION, _ARRIVAL, _SLOT = range(7)
_NO_CHANGES = np.empty((7, 0), np.int64)

# This slot holds zeros, for deletes and for nodes without features.
_EMPTY_SLOT = 0
_NO_SLOT = -1

# Up to this many ids for each change, a table by id is about as large as the changes themselves.
_IDS_PER_CHANGE = 4
_HUGE_PAGE = 1 << 21


class Change(NamedTuple):
    """A record of the job's log. `features` is empty for a delete."""

    node: int
    time: int
    until: int
    tick: int
    version: int
    features: bytes


class Versions:
    """Changes wait until `advance` reaches their tick, and are then kept by node and time."""

    def __init__(self) -> None:
        self._waiting = _NO_CHANGES
        self._applied = _NO_CHANGES
        self._arrivals = 0
        self._size_after_sweep = 0
        self._latest_by_id: Longs | None = None
        self._slots = _Slots()

    def __len__(self) -> int:
        return int(self._waiting.shape[1] + self._applied.shape[1])

    def add(self, changes: Sequence[Change]) -> None:
        """Takes the next changes of the log."""
        new = np.empty((len(_NO_CHANGES), len(changes)), np.int64)
        *numbers, features = zip(*changes, strict=True)
        new[:_ARRIVAL] = numbers
        new[_ARRIVAL] = np.arange(self._arrivals, self._arrivals + len(changes))
        new[_SLOT] = self._slots.store(features)
        self._arrivals += len(changes)
        self._waiting = np.hstack([self._waiting, new])

    def advance(self, last_tick: int, horizon: int) -> None:
        """Applies the changes up to a tick, and drops some that were replaced before a time."""
        is_due = self._waiting[_TICK] <= last_tick
        if not is_due.any():
            return
        due, self._waiting = self._waiting[:, is_due], self._waiting[:, ~is_due]
        # Sorting only the changed nodes is cheap. Now and then the others get their turn.
        sweeps = self._applied.shape[1] + due.shape[1] > 1.25 * self._size_after_sweep
        is_touched = np.full(self._applied.shape[1], sweeps)
        if not sweeps:
            is_touched[_ranges(*self._bounds(np.unique(due[_NODE])))] = True
        touched = np.hstack([self._applied[:, is_touched], due])
        touched = touched[:, np.lexsort(touched[[_ARRIVAL, _TIME, _NODE]])]
        touched = self._without(touched, _overwritten(touched))
        touched = self._without(touched, _expired(touched, horizon))
        others = self._applied.compress(~is_touched, axis=1)
        places = np.searchsorted(others[_NODE], touched[_NODE])
        self._applied = np.ascontiguousarray(np.insert(others, places, touched, axis=1))
        self._latest_by_id = None
        if sweeps:
            self._size_after_sweep = self._applied.shape[1]

    def _without(self, changes: Longs, is_dropped: NDArray[np.bool_]) -> Longs:
        self._slots.free(changes[_SLOT, is_dropped])
        return changes[:, ~is_dropped]

    def _bounds(self, nodes: Longs) -> tuple[Longs, Longs]:
        stored = self._applied[_NODE]
        return np.searchsorted(stored, nodes), np.searchsorted(stored, nodes, side="right")

    def find(self, nodes: Longs, times: Longs | None) -> tuple[Longs, Longs] | None:
        """Each node's version and slot just before its time, else its latest. None if lacking."""
        if times is None and (table := self._latest()) is not None:
            versions, slots = table.take(nodes + 1, axis=0, mode="clip").T
            return None if (slots == _NO_SLOT).any() else (versions, slots)
        # Searching in order saves most cache misses.
        order = np.argsort(nodes)
        first, end = self._bounds(nodes[order])
        if times is not None:
            end = _bisect(self._applied[_TIME], first, end, times[order])
        if (end == first).any():
            return None
        places = np.empty_like(end)
        places[order] = end - 1
        return self._applied[_VERSION, places], self._applied[_SLOT, places]

    def _latest(self) -> Longs | None:
        """Each node's latest version and slot, in the row after its id, if the ids are dense.

        The first and the last row stand for all ids outside.
        """
        nodes = self._applied[_NODE]
        is_dense = len(nodes) and nodes[0] >= 0 and nodes[-1] < _IDS_PER_CHANGE * len(nodes)
        if self._latest_by_id is None and is_dense:
            last = np.flatnonzero(np.diff(nodes, append=-1))
            rows, table = nodes[last] + 1, np.full((nodes[-1] + 3, 2), _NO_SLOT, np.int64)
            table[rows, 0] = self._applied[_VERSION, last]
            table[rows, 1] = self._applied[_SLOT, last]
            self._latest_by_id = table
        return self._latest_by_id

    def rows(self, slots: Longs, is_known: NDArray[np.bool_], width: int) -> NDArray[np.float32]:
        """The features in these slots for the known nodes, and zeros for the others."""
        if not len(slots):
            return np.zeros((len(is_known), width), np.float32)
        all_slots = slots
        if len(slots) < len(is_known):
            all_slots = np.full(len(is_known), _EMPTY_SLOT)
            all_slots[is_known] = slots
        return self._slots.values.take(all_slots, axis=0)


class _Slots:
    """Rows of features that stay in place, so that sorting the changes moves none."""

    def __init__(self) -> None:
        self.values = np.zeros((1, 0), np.float32)
        self._memory: mmap.mmap | None = None
        self._free: Longs = np.empty(0, np.int64)

    def store(self, features: Sequence[bytes]) -> Longs:
        slots = np.full(len(features), _EMPTY_SLOT, np.int64)
        lengths = np.fromiter(map(len, features), int, len(features))
        if not (count := int(np.count_nonzero(lengths))):
            return slots
        if not self.values.size:
            self.values = np.zeros((1, lengths.max() // 4), np.float32)
        size, width = self.values.shape
        if (lengths[lengths > 0] != 4 * width).any():
            raise ValueError(f"not all have {width} features")
        if count > len(self._free):
            grown = size + max(count - len(self._free), size // 8)
            self._grow(grown, width)
            self._free = np.append(self._free, np.arange(size, grown))
        taken, self._free = self._free[:count], self._free[count:]
        self.values[taken] = np.frombuffer(b"".join(features), "<f4").reshape(count, width)
        slots[lengths > 0] = taken
        return slots

    def _grow(self, rows: int, width: int) -> None:
        """Grows in place, where a copy would need twice the memory. No view of `values` exists."""
        if sys.platform != "linux":
            self.values.resize((rows, width), refcheck=False)
            return
        # Huge pages make gathering rows a quarter faster, and numpy's resize does not ask for them.
        size = -(-4 * rows * width // _HUGE_PAGE) * _HUGE_PAGE
        if self._memory is None:
            self._memory = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
            with suppress(OSError):  # Not every kernel has them.
                self._memory.madvise(mmap.MADV_HUGEPAGE)
        del self.values
        self._memory.resize(size)
        self.values = np.frombuffer(self._memory, np.float32, rows * width).reshape(rows, width)

    def free(self, slots: Longs) -> None:
        self._free = np.append(self._free, slots[slots != _EMPTY_SLOT])


def _overwritten(changes: Longs) -> NDArray[np.bool_]:
    """Finds the changes that the job had forgotten when a late row came to hold in their time."""
    node, time, until, arrival = changes[[_NODE, _TIME, _UNTIL, _ARRIVAL]]

    def covers(late: Longs, other: Longs) -> NDArray[np.bool_]:
        is_older = (node[other] == node[late]) & (arrival[other] < arrival[late])
        return np.asarray(is_older & (time[other] < until[late]))

    found = np.zeros(len(node), bool)
    late, distance = np.arange(len(node)), 1
    while len(late := late[late + distance < len(node)]):
        late = late[covers(late, late + distance)]
        found[late + distance] = True
        distance += 1
    return found


def _expired(changes: Longs, horizon: int) -> NDArray[np.bool_]:
    """Of a node's changes that both came and held before the horizon, only the last is needed."""
    old = np.flatnonzero(np.maximum(changes[_TIME], changes[_TICK]) < horizon)
    found = np.zeros(changes.shape[1], bool)
    found[old[:-1]] = changes[_NODE, old[:-1]] == changes[_NODE, old[1:]]
    # A batch's own bits tell which nodes have no features.
    found[old] |= changes[_SLOT, old] == _EMPTY_SLOT
    return found


def _ranges(starts: Longs, ends: Longs) -> Longs:
    lengths = ends - starts
    return np.asarray(np.repeat(ends - np.cumsum(lengths), lengths) + np.arange(lengths.sum()))


def _bisect(values: Longs, starts: Longs, ends: Longs, limits: Longs) -> Longs:
    """In each sorted range, the place of the first value that is not below its limit."""
    low, high = starts.copy(), ends.copy()
    while len(unsettled := np.flatnonzero(low < high)):
        middle = (low[unsettled] + high[unsettled]) // 2
        is_below = values[middle] < limits[unsettled]
        low[unsettled[is_below]] = middle[is_below] + 1
        high[unsettled[~is_below]] = middle[~is_below]
    return low
