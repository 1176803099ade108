import contextlib
import itertools
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from harness import Server


@pytest.fixture
def new_server(tmp_path: Path) -> Iterator[Callable[..., Server]]:
    """Makes servers, not yet started, from Server's arguments. Each must stop cleanly."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:

        def make(*args: object, **options: Any) -> Server:
            server = Server(tmp_path / f"server{next(numbers)}", *args, **options)
            stack.callback(server.stop)
            return server

        yield make


@pytest.fixture
def server(new_server: Callable[..., Server]) -> Server:
    """A running server with the default config."""
    return new_server().start()


@pytest.fixture
def closed_address() -> Iterator[str]:
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
