"""Runs programs and servers, and measures their time and memory."""

import json
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = Sequence[object]


class BenchError(Exception):
    """A program failed or gave a wrong answer, so its time means nothing."""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mib: float
    output: bytes

    def json(self) -> Any:
        return json.loads(self.output)


def run(command: Command, env: Mapping[str, str] | None = None, stdin: Path | None = None) -> Run:
    """Runs to the end. Output goes to a file, so that no reader competes for the cores."""
    words = [str(word) for word in command]
    with (
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as errors,
        tempfile.NamedTemporaryFile() as peak,
        open(stdin or os.devnull, "rb") as source,
    ):
        start = time.perf_counter()
        # A direct child's peak would start from this interpreter's.
        status = subprocess.call(
            ["/usr/bin/time", "-f", "%M", "-o", peak.name, *words],
            stdin=source,
            stdout=out,
            stderr=errors,
            env={**os.environ, **(env or {})},
        )
        seconds = time.perf_counter() - start
        if status != 0:
            errors.seek(0)
            raise BenchError(f"{' '.join(words)}: {errors.read(600).decode(errors='replace')}")
        out.seek(0)
        return Run(seconds, int(peak.read()) / 1024, out.read())


@contextmanager
def background(command: Command) -> Iterator[subprocess.Popen[bytes]]:
    """Keeps a program running for the length of the block."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([str(word) for word in command], stdout=log, stderr=log)
        try:
            yield process
        finally:
            ended_early = process.poll() is not None
            process.terminate()
            process.wait()
            if ended_early:
                log.seek(0)
                raise BenchError(
                    f"{command[0]} ended: {log.read()[-600:].decode(errors='replace')}"
                )


@dataclass(frozen=True)
class Server:
    pid: int
    grpc: str
    http: str

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_mib(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


@contextmanager
def reserved_port() -> Iterator[int]:
    """A loopback port that a server can listen on, and that no other socket is given meanwhile."""
    with socket.socket() as held:
        held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def serve(program: Path, *flags: object) -> Iterator[Server]:
    """Starts errsiftd on free loopback ports, and waits until it listens."""
    with ExitStack() as stack:
        ports = [stack.enter_context(reserved_port()) for _ in range(2)]
        grpc, http = (f"127.0.0.1:{port}" for port in ports)
        command = [program, "--listen", grpc, "--http-listen", http, *flags]
        process = stack.enter_context(background(command))
        deadline = time.monotonic() + 60
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", ports[0])) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError("errsiftd did not start")
            time.sleep(0.002)
        yield Server(process.pid, grpc, http)
