"""The C++ client library, through its glog example, and the Python example."""

import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import BIN, ROOT, Server, counts, need, wait_for

GLOG_SERVICE = BIN.parent / "test-bin/glog_service"
LINES = b"".join(b"order %d was lost\n" % number for number in range(1000, 3000))


def run_service(address: str, lines: bytes) -> tuple[str, list[str]]:
    """The example's account of its records, and the library's reports."""
    done = subprocess.run([GLOG_SERVICE, address], input=lines, capture_output=True, check=True)
    log = done.stderr.decode(errors="replace").splitlines()
    return done.stdout.decode().strip(), [line for line in log if line.startswith("errsift: ")]


@pytest.mark.threads
def test_glog_records_arrive_with_their_service_and_release(server: Server) -> None:
    account = run_service(server.address, LINES + b"not \xff UTF-8\n")
    assert account == ("2001 sent, 0 pending, 0 dropped", [])
    answer = server.client.call("ClusterWindow", filter={"releases": ["1.4.2"]})
    assert answer["totalCount"] == "2001"
    largest = answer["categories"][0]
    assert (largest["template"], largest["level"]) == ("order <*> was lost", "LEVEL_ERROR")
    assert largest["services"] == [{"value": "checkout", "count": "2000"}]


@pytest.mark.threads
def test_records_count_once_across_a_crash(server: Server) -> None:
    command = [str(GLOG_SERVICE), server.address]
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=null) as service:
        assert service.stdin is not None
        service.stdin.write(LINES * 3)
        wait_for(lambda: server.client.call("ClusterWindow")["categories"], "the first batch")
        server.kill()
        service.stdin.write(LINES * 3)
        server.start()
        assert service.communicate()[0] == b"12000 sent, 0 pending, 0 dropped\n"
    assert service.returncode == 0
    assert counts(server.client.call("ClusterWindow")) == {"order <*> was lost": 12000}


@pytest.mark.release_only
def test_with_no_server_the_buffer_is_bounded_and_every_drop_is_reported(
    closed_address: str,
) -> None:
    account, reports = run_service(closed_address, (b"x" * 9999 + b"\n") * 3000)
    sent, pending, dropped = (int(part.split()[0]) for part in account.split(", "))
    assert (sent, pending + dropped) == (0, 3000)
    assert 15 << 20 < pending * 10_000 <= 16 << 20
    assert sum(int(report.split()[2]) for report in reports) == 3000
    assert f"errsift: dropped {dropped} log records: the buffer was full" in reports


def test_a_refusal_that_would_come_again_is_reported(new_server: Callable[..., Server]) -> None:
    config = f"tokens: [{{sha256: {'ab' * 32}, scopes: [ingest], tenants: [default]}}]"
    account, (report,) = run_service(new_server(config=config).start().address, b"one line\n")
    assert account == "0 sent, 0 pending, 1 dropped"
    assert "needs a token" in report


def test_the_python_example(server: Server, tmp_path: Path) -> None:
    plugin = f"--plugin=protoc-gen-grpc={need('grpc_python_plugin')}"
    outputs = [f"--python_out={tmp_path}", f"--grpc_out={tmp_path}"]
    protos = (ROOT / "proto/errsift/v1").glob("*.proto")
    subprocess.run(["protoc", "-I", ROOT / "proto", plugin, *outputs, *protos], check=True)
    done = subprocess.run(
        [sys.executable, ROOT / "examples/python/send_logs.py", server.address],
        input=LINES + b"disk full\n",
        env={**os.environ, "PYTHONPATH": str(tmp_path), "no_proxy": "127.0.0.1"},
        capture_output=True,
        check=True,
    )
    assert done.stdout == b"2000 'order <*> was lost'\n1 'disk full'\n"
