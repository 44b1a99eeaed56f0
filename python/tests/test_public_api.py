from pathlib import Path

import public_api
import pytest

import batchmill
from batchmill import BatchStream, Dictionary, GapError

HERE = Path(__file__).parent
RECORDED = [
    line
    for file in ["format-1/public-api.txt", "public-api-additions.txt"]
    for line in (HERE / file).read_text().splitlines()
]


def breaks():
    return list(public_api.breaks(RECORDED, public_api.listing()))


def unrecorded():
    return [line for line in public_api.listing() if line not in RECORDED]


def test_programs_written_against_a_release_still_work():
    assert breaks() == []


def test_additions_are_recorded():
    assert not unrecorded(), "append to public-api-additions.txt:\n" + "\n".join(unrecorded())


def test_removed_names_are_breaks(monkeypatch):
    monkeypatch.setattr(batchmill, "__all__", set(batchmill.__all__) - {"decode"})
    monkeypatch.delattr(BatchStream, "dictionary")
    monkeypatch.setattr(batchmill, "GapError", type(GapError.__name__, (Exception,), {}))
    assert breaks() == [
        "batchmill.BatchStream.dictionary: removed",
        "batchmill.GapError is a BatchmillError: removed",
        "batchmill.decode: removed",
    ]


@pytest.mark.parametrize(
    ("method", "change"),
    [
        (lambda self, batch, seconds=60: None, "timeout is removed or renamed"),
        (lambda self, batch, timeout: None, "the default of timeout was 60"),
        (lambda self, batch, timeout=5: None, "the default of timeout was 60"),
        (lambda self, batch, timeout=60, *, space: None, "space is new and required"),
        (lambda self, batch, space="", timeout=60: None, "the position of timeout was 1"),
        (lambda self, batch, *, timeout=60: None, "the position of timeout was 1"),
        (lambda self, batch, /, timeout=60: None, "the keyword of batch was batch"),
        (property(), "changed between a call and a value"),
    ],
)
def test_a_changed_signature_is_a_break(monkeypatch, method, change):
    monkeypatch.setattr(Dictionary, "wait_for", method)
    assert breaks() == [f"batchmill.Dictionary.wait_for: {change}"]


def test_an_optional_parameter_is_no_break_but_must_be_recorded(monkeypatch):
    monkeypatch.setattr(Dictionary, "wait_for", lambda self, batch=None, timeout=60, space="": None)
    assert breaks() == []
    assert unrecorded() == ["batchmill.Dictionary.wait_for(batch=None, timeout=60, space='')"]
