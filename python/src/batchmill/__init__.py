"""Reads Batchmill's training batches, samples them from tables, and asks a server for them.

The modules `torch`, `pyg`, `metrics` and `slides` need the extras of the same names.
"""

from batchmill._batch import Batch, decode
from batchmill._client import Client
from batchmill._dictionary import Dictionary
from batchmill._drawing import Drawing
from batchmill._errors import (
    BatchmillError,
    FormatError,
    GapError,
    JobError,
    RequestError,
    SettingError,
    SourceError,
)
from batchmill._producer import EdgeProducer
from batchmill._sample import sample
from batchmill._stream import BatchStream, resume_step

__all__ = [
    "Batch",
    "BatchStream",
    "BatchmillError",
    "Client",
    "Dictionary",
    "Drawing",
    "EdgeProducer",
    "FormatError",
    "GapError",
    "JobError",
    "RequestError",
    "SettingError",
    "SourceError",
    "decode",
    "resume_step",
    "sample",
]
