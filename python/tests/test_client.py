"""The client against a stand-in for the server, which records what it is asked."""

import json
import multiprocessing
import pickle
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.numpy
import torch

from batchmill import BatchStream, Client, FormatError, RequestError, SourceError
from batchmill.pyg import ToHeteroData


class Handler(BaseHTTPRequestHandler):
    """Answers with the next scripted answer, or else with the request and its sender's port."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        if length > 1 << 20:
            self.send_error(413)
            return
        body = self.rfile.read(length).decode()
        asked = {"path": self.path, "body": body, "port": str(self.client_address[1])}
        asked["authorization"] = self.headers.get("Authorization", "")
        echo = safetensors.numpy.save({"n_id": np.zeros(1)}, {"format": "1", **asked})
        status, answer = self.server.script.pop(0) if self.server.script else (200, echo)
        self.close_connection = self.server.hangs_up
        self.send_response(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("BATCHMILL_TOKEN", raising=False)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.hangs_up = [], False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def asked(client, *arguments, **keys):
    return json.loads(client.sample(*arguments, **keys).metadata["body"])


def test_keys_and_times_are_sent_exactly(server):
    client = Client(server.url, "friends")
    keys = [2**63 - 1, 'a,"b"\né']
    assert asked(client, keys, node_type="user", seed=np.int8(0)) == {
        "nodes": keys,
        "node-type": "user",
        "seed": 0,
    }
    for pairs in ([(1, 2)], np.array([[1, 2]]), torch.tensor([[1, 2]]), pd.DataFrame([[1, 2.0]])):
        assert client.sample(pairs=pairs).metadata["body"] == '{"pairs":[[1,2]]}'
    noon = datetime(2024, 3, 31, 12)
    paris = noon.replace(hour=14, tzinfo=timezone(timedelta(hours=2)))
    for time in (noon, paris, pd.Timestamp(paris), np.datetime64(noon, "ns")):
        assert asked(client, [1], as_of=time)["as-of"] == "2024-03-31T12:00:00.000Z"
    assert asked(client, pairs=[], as_of=0, relation="r") == {
        "pairs": [],
        "as-of": 0,
        "relation": "r",
    }


def test_the_feeds_name_is_encoded_and_the_token_is_sent_but_not_shown(server, monkeypatch):
    assert Client(server.url, "f").sample([1]).metadata["authorization"] == ""
    monkeypatch.setenv("BATCHMILL_TOKEN", "secret\n")
    client = Client(f"{server.url}/behind/proxy/", "é/..?")
    sent = client.sample([1]).metadata
    assert sent["path"] == "/behind/proxy/feeds/%C3%A9%2F..%3F/sample"
    assert sent["authorization"] == "Bearer secret"
    assert "secret" not in repr(client)
    assert Client(server.url, "f", "own").sample([1]).metadata["authorization"] == "Bearer own"
    for url, token in [(server.url, "secret\nmore"), ("http://me:secret@127.0.0.1", None)]:
        with pytest.raises(ValueError, match="token") as refused:
            Client(url, "f", token)
        assert "secret" not in str(refused.value)


def test_a_connection_is_kept_until_the_server_drops_it(server):
    client = Client(server.url, "f")
    port = client.sample([1]).metadata["port"]
    server.script = [(400, b'{"error": "no"}')]
    with pytest.raises(RequestError):
        client.sample([1])
    server.hangs_up = True
    assert client.sample([1]).metadata["port"] == port
    assert client.sample([1]).metadata["port"] != port


def test_threads_and_processes_never_share_a_connection(server):
    client = Client(server.url, "f")
    port = client.sample([1]).metadata["port"]
    assert pickle.loads(pickle.dumps(client)).sample([1]).metadata["port"] != port
    fork = multiprocessing.get_context("fork")
    ports = fork.SimpleQueue()
    child = fork.Process(target=lambda: ports.put(client.sample([1]).metadata["port"]))
    child.start()
    child.join()
    assert child.exitcode == 0
    assert ports.get() != port == client.sample([1]).metadata["port"]
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(lambda node: asked(client, [node])["nodes"], range(100)))
    assert answers == [[node] for node in range(100)]


@pytest.mark.parametrize(
    ("status", "answer", "error", "message"),
    [
        (404, b'{"error": "no such feed"}', RequestError, "^no such feed$"),
        (401, b'{"error": "wrong token"}', SourceError, "answered 401: wrong token"),
        (429, b"", SourceError, "answered 429"),
        (503, b'{"error": "not ready"}', SourceError, "answered 503: not ready"),
        (502, b"<h1>Bad Gateway</h1>", SourceError, "Bad Gateway"),
        (200, b"<h1>Welcome</h1>", FormatError, "is not a Batchmill batch"),
    ],
)
def test_a_refusal_raises_with_the_servers_reason(server, status, answer, error, message):
    server.script = [(status, answer)]
    with pytest.raises(error, match=message):
        Client(server.url, "f").sample([1])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "either nodes or pairs"),
        ({"nodes": [1], "pairs": [(1, 2)]}, "either nodes or pairs"),
        ({"nodes": "ann"}, "must be a list"),
        ({"nodes": [None]}, "missing value"),
        ({"nodes": [1], "as_of": pd.NaT}, "missing value"),
        ({"pairs": (1, 2)}, "each pair must be a list"),
        ({"pairs": np.zeros((2, 3))}, "transpose"),
    ],
)
def test_wrong_arguments_are_refused(server, keys, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Client(server.url, "f").sample(**keys)


def test_a_refusal_arrives_even_if_the_server_does_not_read_the_request(server):
    with pytest.raises(RequestError):
        Client(server.url, "f").sample(["x" * (32 << 20)])


def test_hetero_data_keeps_what_the_server_knows():
    batch = next(iter(BatchStream(Path(__file__).parent / "format-1" / "out" / "hetero")))
    batch["target_known"] = np.array([[True, False], [True, True]])
    [known] = ToHeteroData()(batch).target_known_dict.values()
    assert known.tolist() == batch["target_known"].tolist()


def test_it_waits_for_a_server_to_be_ready_but_not_for_ever(server):
    server.script = [(503, b""), (503, b"")]
    Client(server.url, "f").wait_until_ready()
    assert server.script == []
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = Client(f"http://127.0.0.1:{silent.getsockname()[1]}", "f", timeout=0.05)
        with pytest.raises(SourceError, match="does not answer: timed out"):
            client.sample([1])
        with pytest.raises(TimeoutError, match="not ready within 0 s"):
            client.wait_until_ready(0)
