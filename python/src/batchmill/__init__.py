"""Reads Batchmill's training batches.

The modules `torch`, `pyg`, `metrics` and `slides` need the extras of the same names.
"""

from batchmill._batch import Batch, decode
from batchmill._dictionary import Dictionary
from batchmill._errors import BatchmillError, FormatError, GapError, SourceError
from batchmill._producer import EdgeProducer
from batchmill._stream import BatchStream, resume_step

__all__ = [
    "Batch",
    "BatchStream",
    "BatchmillError",
    "Dictionary",
    "EdgeProducer",
    "FormatError",
    "GapError",
    "SourceError",
    "decode",
    "resume_step",
]
