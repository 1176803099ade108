"""Calls a server's HTTP port."""

import contextlib
import http.client
import json
import socket
import ssl
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from harness import Json, Server

Headers = dict[str, str]

API = "/errsift.v1.Errsift/"
JSON = {"Content-Type": "application/json"}


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self) -> Json:
        answer: Json = json.loads(self.body)
        return answer


@contextlib.contextmanager
def opened(
    server: Server,
    path: str,
    body: Json | bytes | Iterable[bytes] | None = None,
    headers: Headers | None = None,
    tls: ssl.SSLContext | None = None,
) -> Iterator[http.client.HTTPResponse]:
    """The response to a GET, or with a body to a POST. A dict is sent as JSON."""
    connection = (
        http.client.HTTPSConnection(server.http_address, timeout=60, context=tls)
        if tls
        else http.client.HTTPConnection(server.http_address, timeout=60)
    )
    if isinstance(body, dict):
        body, headers = json.dumps(body).encode(), {**JSON, **(headers or {})}
    with contextlib.closing(connection):
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        with connection.getresponse() as response:
            yield response


def fetch(
    server: Server,
    path: str,
    body: Json | bytes | Iterable[bytes] | None = None,
    headers: Headers | None = None,
    tls: ssl.SSLContext | None = None,
) -> Reply:
    with opened(server, path, body, headers, tls) as response:
        return Reply(response.status, response.headers, response.read())


def connect(server: Server, sent: bytes) -> socket.socket:
    """A bare connection on which these bytes have been sent."""
    host, port = server.http_address.split(":")
    connection = socket.create_connection((host, int(port)), timeout=30)
    connection.sendall(sent)
    return connection


def read_all(connection: socket.socket) -> bytes:
    """What comes until the server closes the connection."""
    with connection, connection.makefile("rb") as stream:
        return stream.read()
