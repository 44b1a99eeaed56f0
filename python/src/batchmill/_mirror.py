"""Gives the batches of a feed with `feature-delivery: mirror` their node features."""

import json
import time
from binascii import a2b_base64
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from batchmill._batch import Arrays, Batch
from batchmill._errors import FormatError, GapError
from batchmill._graph import node_types
from batchmill._source import POLL_SECONDS, Deadline, FeatureLog, Source
from batchmill._versions import FOREVER, Change, Versions

_METADATA = "feature_mirror"
_BITS = "x_known_bits"

# Reads start small, to stay near the batch, and grow while a new reader loads its table.
_FIRST_READ_BYTES = 1 << 18
_MAX_READ_BYTES = 1 << 25


class Mirror:
    """Follows the log of changes for one pass, whose batches must come in step order.

    `patience` is the seconds to wait at the log's end, which is committed apart from the batches.
    """

    def __init__(self, source: Source, patience: float) -> None:
        self._source = source
        self._patience = patience
        self._log: FeatureLog | None = None
        self._versions: dict[str, Versions] = defaultdict(Versions)

    def fill(self, batch: Arrays) -> Arrays:
        """The batch as `inline` would give it. Those of other feeds are left as they are."""
        if _METADATA not in batch.metadata:
            return batch
        metadata = dict(batch.metadata)
        wanted = json.loads(metadata.pop(_METADATA))
        self._log = self._log or self._source.open_features()
        size, deadline = _FIRST_READ_BYTES, None
        while (features := self._features(batch, wanted)) is None:
            while True:
                was_complete = self._log.is_complete()
                if lines := self._log.read(size):
                    break
                deadline = deadline or Deadline(self._patience, str(self._log))
                if was_complete or deadline.has_passed():
                    raise self._missing(batch)
                time.sleep(POLL_SECONDS)
            self._add(lines)
            size = min(2 * size, _MAX_READ_BYTES)
        tensors = {name: tensor for name, tensor in batch.items() if name != _BITS}
        return Batch(tensors | features, metadata)

    def _features(self, batch: Arrays, wanted: dict[str, Any]) -> dict[str, NDArray[Any]] | None:
        """None unless the changes so far give just the versions that the job has read."""
        nodes, names = batch["n_id"].astype(np.int64), node_types(batch)
        is_known = np.unpackbits(batch[_BITS], count=len(nodes), bitorder="little").astype(bool)
        as_of = batch.get("target_time", batch.get("edge_label_time"))
        times = None if as_of is None else as_of.astype(np.int64)[batch["batch"]]
        horizon = FOREVER if times is None else batch.window[0] - wanted["history"]
        for versions in self._versions.values():
            versions.advance(wanted["last_tick"], horizon)
        node_type = batch.get("node_type", np.zeros(len(nodes), int))
        checksum, chosen = 0, {}
        for name in wanted["widths"]:
            is_of_type = node_type == names.index(name)
            places = np.flatnonzero(is_of_type & is_known)
            found = self._versions[name].find(
                nodes[places], None if times is None else times[places]
            )
            if found is None:
                return None
            checksum += int(found[0] @ (2 * places + 1))
            chosen[name] = found[1], is_known[is_of_type]
        if (checksum - wanted["checksum"]) % 2**64:
            return None
        features: dict[str, NDArray[Any]] = {}
        for name, (slots, known) in chosen.items():
            suffix = f".{name}" if len(names) > 1 else ""
            features[f"x{suffix}"] = self._versions[name].rows(slots, known, wanted["widths"][name])
            features[f"x_known{suffix}"] = known
        return features

    def _add(self, lines: list[bytes]) -> None:
        by_type = defaultdict(list)
        try:
            for each in json.loads(b"[" + b",".join(lines) + b"]"):
                until, features = each.get("until", FOREVER), a2b_base64(each["features"] or "")
                by_type[each["type"]].append(
                    Change(
                        each["node"], each["time"], until, each["tick"], each["version"], features
                    )
                )
            for name, changes in by_type.items():
                self._versions[name].add(changes)
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
            raise FormatError(
                f"{self._log} has records that are no changes of features: {error!r}"
            ) from None

    def _missing(self, batch: Arrays) -> GapError:
        return GapError(
            f"step {batch.step} of {self._source} needs features that {self._log} does not have. "
            "If the job has just failed, resume it and try again. If they have been compacted "
            'away, make a new BatchStream with a later start, such as start="newest"'
        )

    def close(self) -> None:
        if self._log is not None:
            self._log.close()
