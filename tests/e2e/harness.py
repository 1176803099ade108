"""Runs the real programs, and calls the API as any gRPC client would."""

import functools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import grpc
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("ERRSIFT_BIN", ROOT / "build/release/bin")).resolve()
ERRSIFT = str(BIN / "errsift")
ERRSIFTD = str(BIN / "errsiftd")

Json = dict[str, Any]

# An idle channel would read its socket only every 5 s, and each server's stop would wait for that.
os.environ.setdefault("GRPC_CLIENT_CHANNEL_BACKUP_POLL_INTERVAL_MS", "20")


def missing(what: str) -> NoReturn:
    """Skips a test that lacks something, except in CI, where that is a failure."""
    if os.environ.get("CI"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}")


def need(tool: str) -> str:
    """The path of a test tool."""
    path = shutil.which(tool)
    if path is None:
        missing(tool)
    return path


_held_ports: list[socket.socket] = []


def reserve_port() -> int:
    """A loopback port for a server to listen on, which no other test gets while that is down."""
    held = socket.socket()
    held.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    held.bind(("127.0.0.1", 0))
    _held_ports.append(held)
    return int(held.getsockname()[1])


def wait_for(condition: Callable[[], Any], what: str, seconds: float = 30) -> Any:
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def cli(
    *args: object, stdin: bytes | None = None, code: int | None = 0, env: Json | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs errsift in UTC and checks its exit code, unless `code` is None."""
    done = subprocess.run(
        [ERRSIFT, *map(str, args)],
        input=stdin,
        stdin=subprocess.DEVNULL if stdin is None else None,
        capture_output=True,
        env={**os.environ, "TZ": "UTC", **(env or {})},
        timeout=240,
    )
    assert code is None or done.returncode == code, done.stderr.decode(errors="replace")
    return done


def cli_json(*args: object, stdin: bytes | None = None, env: Json | None = None) -> Json:
    answer: Json = json.loads(cli(*args, "--json", stdin=stdin, env=env).stdout)
    return answer


def counts(answer: Json) -> dict[str, int]:
    """Each category's count by its template."""
    return {c["template"]: int(c["count"]) for c in answer["categories"]}


@functools.cache
def _pool() -> Any:
    protos = sorted(map(str, (ROOT / "proto/errsift/v1").glob("*.proto")))
    with tempfile.NamedTemporaryFile() as out:
        command = ["protoc", f"-I{ROOT / 'proto'}", "--include_imports", f"-o{out.name}"]
        subprocess.run([*command, *protos], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(out.read())
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        pool.Add(file)
    return pool


def api_methods() -> dict[str, Any]:
    """The descriptors of errsift.v1.Errsift's methods, by name."""
    return {m.name: m for m in _pool().FindServiceByName("errsift.v1.Errsift").methods}


@functools.cache
def message_class(descriptor: Any) -> Any:
    return message_factory.MessageFactory(_pool()).GetPrototype(descriptor)


class Client:
    """Requests and replies are dicts in proto3's JSON form, but for `chunk`, which takes bytes.

    A request may also be its encoded bytes. Failures raise grpc.RpcError.
    """

    def __init__(self, address: str, token: str = "", credentials: Any = None) -> None:
        options = [
            ("grpc.enable_http_proxy", 0),
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 200),
        ]
        if credentials is None:
            self.channel = grpc.insecure_channel(address, options)
        else:
            self.channel = grpc.secure_channel(address, credentials, options)
        self.metadata = [("authorization", f"Bearer {token}")] if token else []

    @staticmethod
    def encode(method: str, request: Json | bytes) -> bytes:
        if isinstance(request, bytes):
            return request
        message = message_class(api_methods()[method].input_type)()
        json_format.ParseDict({k: v for k, v in request.items() if k != "chunk"}, message)
        if "chunk" in request:
            message.chunk = request["chunk"]
        return bytes(message.SerializeToString())

    def raw(self, method: str, requests: Iterable[Json | bytes], **options: Any) -> Any:
        """The call itself, which yields reply messages and can be cancelled."""
        reply_class = message_class(api_methods()[method].output_type)
        call = self.channel.stream_stream(
            f"/errsift.v1.Errsift/{method}", response_deserializer=reply_class.FromString
        )
        options = {"timeout": 120, "metadata": self.metadata, **options}
        return call((self.encode(method, request) for request in requests), **options)

    def stream(
        self, method: str, requests: Iterable[Json | bytes], **options: Any
    ) -> Iterator[Json]:
        for reply in self.raw(method, requests, **options):
            yield json_format.MessageToDict(reply, including_default_value_fields=True)

    def call(self, method: str, **request: Any) -> Json:
        """Sends one request, and merges the replies."""
        merged = message_class(api_methods()[method].output_type)()
        for reply in self.raw(method, [request]):
            merged.MergeFrom(reply)
        return dict(json_format.MessageToDict(merged, including_default_value_fields=True))

    def refusal(self, method: str, **request: Any) -> tuple[str, str]:
        """The status name and message of a request that must fail."""
        with pytest.raises(grpc.RpcError) as caught:
            self.call(method, **request)
        return caught.value.code().name, caught.value.details()


class Server:
    """An errsiftd on free loopback ports, which it keeps across restarts.

    It stores its data in `folder`/data unless the arguments say otherwise. `prefix` is a command to
    run it under.
    """

    def __init__(
        self, folder: Path, *args: object, config: str = "", prefix: Sequence[str] = ()
    ) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir = folder / "data"
        self.config_path = folder / "errsift.yaml"
        self.config_path.write_text(config)
        self.log_path = folder / "errsiftd.log"
        self.args = list(map(str, args))
        self.prefix = list(prefix)
        self.address = f"127.0.0.1:{reserve_port()}"
        self.http_address = f"127.0.0.1:{reserve_port()}"
        self.process: subprocess.Popen[bytes] | None = None
        self._client: Client | None = None

    def command(self) -> list[str]:
        command = [*self.prefix, ERRSIFTD, "--config", str(self.config_path), *self.args]
        if not {"--data-dir", "--journal", "--in-memory"} & set(self.args):
            command += ["--data-dir", str(self.data_dir)]
        for flag, address in ("--listen", self.address), ("--http-listen", self.http_address):
            if flag not in self.args:
                command += [flag, address]
        return command

    def log(self) -> str:
        """What the latest run has logged."""
        return self.log_path.read_text(errors="replace")

    def start(self) -> "Server":
        with self.log_path.open("wb") as log:
            process = self.process = subprocess.Popen(self.command(), stdout=log, stderr=log)
        wait_for(lambda: "] ready\n" in self.log() or process.poll() is not None, "errsiftd", 60)
        assert process.poll() is None, self.log()
        ports = dict(re.findall(r"listening for (gRPC|HTTP) on (\S+)", self.log()))
        self.address = ports["gRPC"]
        self.http_address = ports.get("HTTP", self.http_address)
        self._client = None
        return self

    def failed_start(self) -> str:
        """What a start that must fail prints."""
        done = subprocess.run(self.command(), capture_output=True, text=True, timeout=60)
        assert done.returncode in (1, 2), done.stderr
        return done.stderr

    @property
    def client(self) -> Client:
        self._client = self._client or Client(self.address)
        return self._client

    def reload(self, config: str) -> bool:
        """Sends SIGHUP with a new config, and returns whether the server took it."""
        assert self.process is not None
        seen = len(self.log())
        self.config_path.write_text(config)
        self.process.send_signal(signal.SIGHUP)
        pattern = re.compile("reloaded the config|keeping the old config")
        found = wait_for(lambda: pattern.search(self.log(), seen), "the reload")
        return bool(found[0].startswith("reloaded"))

    def peak_memory(self) -> int:
        """In bytes."""
        assert self.process is not None
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024

    def stop(self) -> None:
        """Sends SIGTERM, which must end it cleanly. A sanitizer's report would not."""
        process, self.process = self.process, None
        if process is None:
            return
        process.terminate()
        try:
            assert process.wait(60) == 0, self.log()
        finally:
            process.kill()

    def kill(self) -> None:
        process, self.process = self.process, None
        if process is not None:
            process.kill()
            process.wait()
