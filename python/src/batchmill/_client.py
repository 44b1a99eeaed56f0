import http.client
import json
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import quote, urlsplit

from batchmill._batch import Arrays, decode
from batchmill._errors import RequestError, SourceError
from batchmill._source import POLL_SECONDS
from batchmill._values import spell

_NOT_THE_REQUESTS_FAULT = (
    HTTPStatus.UNAUTHORIZED,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.TOO_MANY_REQUESTS,
)


class Client:
    """Asks `batchmill serve` for the subgraphs of nodes or pairs, as batches without labels.

    It keeps its connections open, one for each call that runs at the same time. Threads may share
    it, and it can be forked and pickled.

    Args:
        url: The server's, such as `http://127.0.0.1:8090`.
        feed: The name of a graph feed in the server's job file.
        token: The bearer token. The default is the environment variable `BATCHMILL_TOKEN`.
        timeout: Seconds for which the server may not answer.
    """

    def __init__(
        self, url: str, feed: str, token: str | None = None, *, timeout: float = 10
    ) -> None:
        self._url = urlsplit(url)
        if self._url.username is not None:
            raise ValueError("the url must not hold a user or password; pass token")
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"the url must be like http://127.0.0.1:8090, not {url!r}")
        self._port = self._url.port
        self._feed = feed
        self._timeout = timeout
        # A token that was read from a file often ends with a line break.
        self._token = (os.environ.get("BATCHMILL_TOKEN", "") if token is None else token).strip()
        if not re.fullmatch(r"[ -~]*", self._token):
            raise ValueError("the token may have only printable ASCII characters")
        self._idle = _IdleConnections()

    def sample(
        self,
        nodes: Iterable[Any] | None = None,
        pairs: Iterable[Iterable[Any]] | None = None,
        as_of: Any = None,
        *,
        node_type: str | None = None,
        relation: str | None = None,
        seed: int | None = None,
    ) -> Arrays:
        """One batch, whose `target_known` says which of the nodes the server knows.

        Args:
            nodes: Keys as the input has them, not dense ids.
            pairs: In place of `nodes`, one (source, destination) for each pair: [P, 2].
            as_of: A datetime, which is in UTC unless it has a zone, or a time as the input has it.
            node_type, relation: That of the nodes or pairs, if the feed has several.
            seed: Makes the draws repeatable.

        Raises:
            RequestError: The request is wrong or too large.
            SourceError: The server is away, not ready or overloaded, or refuses the token.
        """
        if nodes is not None and pairs is None:
            entries = [f'"nodes":{_keys(nodes, "nodes")}']
        elif pairs is not None and nodes is None:
            entries = [f'"pairs":[{",".join(map(_pair, _listed(pairs, "pairs")))}]']
        else:
            raise ValueError("give either nodes or pairs")
        options = {"as-of": as_of, "node-type": node_type, "relation": relation, "seed": seed}
        for key, value in options.items():
            if value is not None:
                entries.append(f'"{key}":{_given(value, key)}')
        body = ("{" + ",".join(entries) + "}").encode()
        status, answer = self._call("POST", f"/feeds/{quote(self._feed, safe='')}/sample", body)
        if status == HTTPStatus.OK:
            return decode(answer, f"the answer of {self._url.geturl()}")
        if 400 <= status < 500 and status not in _NOT_THE_REQUESTS_FAULT:
            raise RequestError(_reason(answer))
        raise SourceError(f"{self._url.geturl()} answered {status}: {_reason(answer)}")

    def wait_until_ready(self, timeout: float = 60) -> None:
        """Waits until the server listens, and has read what was there at its start."""
        end = time.monotonic() + timeout
        while True:
            try:
                status, answer = self._call("GET", "/ready", None)
                if status == HTTPStatus.OK:
                    return
                reason = f"it answered {status}: {_reason(answer)}"
            except SourceError as error:
                reason = str(error)
            if time.monotonic() >= end:
                raise TimeoutError(f"the server was not ready within {timeout:g} s; {reason}")
            time.sleep(POLL_SECONDS)

    def _call(self, method: str, path: str, body: bytes | None) -> tuple[int, bytes]:
        try:
            if (kept := self._idle.take()) is not None:
                try:
                    return self._exchange(kept, method, path, body)
                except TimeoutError:
                    raise
                except OSError:
                    pass  # The server has closed it meanwhile. Asking again changes nothing there.
            return self._exchange(self._connect(), method, path, body)
        except (OSError, http.client.HTTPException) as error:
            raise SourceError(f"{self._url.geturl()} does not answer: {error}") from None

    def _connect(self) -> http.client.HTTPConnection:
        is_secure = self._url.scheme == "https"
        kind = http.client.HTTPSConnection if is_secure else http.client.HTTPConnection
        port = self._port or kind.default_port
        return kind(self._url.hostname or "", port, timeout=self._timeout)

    def _exchange(
        self, connection: http.client.HTTPConnection, method: str, path: str, body: bytes | None
    ) -> tuple[int, bytes]:
        headers = {} if body is None else {"Content-Type": "application/json"}
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            if connection.sock is None:
                connection.connect()
            # The server answers a request that is far too large without reading it to its end.
            with suppress(BrokenPipeError, ConnectionResetError):
                connection.request(method, self._url.path.rstrip("/") + path, body, headers)
            response = connection.getresponse()
            answer = response.read()
        except BaseException:
            connection.close()
            raise
        if not response.will_close:
            self._idle.put(connection)
        return response.status, answer

    def close(self) -> None:
        """Closes the open connections. A later call opens a new one."""
        while (connection := self._idle.take()) is not None:
            connection.close()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({self._url.geturl()!r}, {self._feed!r})"


class _IdleConnections:
    """The open connections that no call is using. Another process gets none of them."""

    def __init__(self) -> None:
        self._owner = os.getpid()
        self._connections: list[http.client.HTTPConnection] = []

    def take(self) -> http.client.HTTPConnection | None:
        if self._owner != os.getpid():
            self._connections, self._owner = [], os.getpid()
        try:
            return self._connections.pop()
        except IndexError:
            return None

    def put(self, connection: http.client.HTTPConnection) -> None:
        self._connections.append(connection)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _IdleConnections, ()

    def __del__(self) -> None:
        for connection in self._connections:
            connection.close()


def _listed(values: Any, name: str) -> list[Any]:
    listed = values.to_pylist() if hasattr(values, "to_pylist") else values
    if hasattr(listed, "itertuples"):
        listed = listed.itertuples(index=False)
    elif hasattr(listed, "tolist"):
        listed = listed.tolist()
    if isinstance(listed, (str, bytes)) or not isinstance(listed, Iterable):
        raise TypeError(f"{name} must be a list, not {values!r}")
    return list(listed)


def _keys(keys: Any, name: str) -> str:
    return "[" + ",".join(_given(key, "a node") for key in _listed(keys, name)) + "]"


def _pair(pair: Any) -> str:
    ends = _listed(pair, "each pair")
    if len(ends) != 2:
        raise ValueError(f"each pair must have 2 nodes, not {len(ends)}; transpose an edge_index")
    return _keys(ends, "each pair")


def _given(value: Any, name: str) -> str:
    if (text := spell(value)) == "null":
        raise ValueError(f"{name} is {value!r}, a missing value")
    return text


def _reason(answer: bytes) -> str:
    """The server's message, or the start of whatever a proxy has sent in its place."""
    try:
        return str(json.loads(answer)["error"])
    except (ValueError, KeyError, TypeError):
        return answer[:200].decode(errors="replace").strip() or "no reason was given"
