"""What errsift refuses, and what it takes within its memory."""

import itertools
import queue
import random
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

import grpc
import pytest
from harness import ERRSIFT, Client, Json, Server, cli, cli_json, counts, need, wait_for

NewServer = Callable[..., Server]

MIB = 1 << 20


def free_text(count: int) -> Iterator[str]:
    """Lines of made-up words that have next to nothing in common."""
    chance = random.Random(1)
    syllables = [c + v for c in "bdgklmnprst" for v in "aeiou"]
    words = ["".join(chance.choices(syllables, k=3)) for _ in range(20_000)]
    return (" ".join(chance.choices(words, k=6)) for _ in range(count))


def test_a_batch_may_hold_32_mib_and_no_more(server: Server) -> None:
    chunk = (b"disk is full" + b" " * 1011 + b"\n") * (32 * 1024)
    assert server.client.call("IngestLogs", chunk=chunk)["acceptedCount"] == str(32 * 1024)
    status, message = server.client.refusal("IngestLogs", chunk=chunk + b"x")
    assert (status, "32 MiB" in message) == ("RESOURCE_EXHAUSTED", True)


def test_a_long_record_is_cut_marked_and_counted_once(server: Server) -> None:
    long = "huge dump " + "word " * 300_000
    ack = server.client.call("IngestLogs", lines=[long], records=[{"message": long}])
    assert (ack["acceptedCount"], ack["cutCount"]) == ("2", "2")
    category = server.client.call("ClusterWindow")["categories"][0]
    assert server.client.call("ShowCategory", id=category["id"])["samples"][0]["cut"]


@pytest.mark.parametrize("compression", [grpc.Compression.Gzip, grpc.Compression.Deflate])
def test_compressed_requests_are_read_up_to_the_same_limit(
    server: Server, compression: grpc.Compression
) -> None:
    (ack,) = server.client.stream(
        "IngestLogs", [{"lines": ["disk is full"] * 500}], compression=compression
    )
    assert ack["acceptedCount"] == "500"
    with pytest.raises(grpc.RpcError, match="decompressed.*limit of 36 MiB"):
        list(
            server.client.raw("IngestLogs", [{"chunk": b"a" * (40 * MIB)}], compression=compression)
        )


def test_a_stray_byte_is_found_at_any_place_in_a_line(server: Server) -> None:
    for size in (1, 7, 8, 9, 21):
        for place in range(size):
            line = b"a" * place + b"\x80" + b"a" * (size - place - 1)
            with pytest.raises(grpc.RpcError, match="not UTF-8"):
                list(server.client.raw("IngestLogs", [bytes([0x12, size]) + line]))


@pytest.mark.parametrize(
    ("sent", "cause"),
    [(b"\x12\x02\xff\xfe", "not UTF-8"), (b"\x12\x00" * 1_100_000, "1000000 entries")],
    ids=["encoding", "entries"],
)
def test_unreadable_requests_name_their_fault(server: Server, sent: bytes, cause: str) -> None:
    with pytest.raises(grpc.RpcError, match=cause):
        list(server.client.raw("IngestLogs", [sent]))


def test_the_tenant_limit_is_named_and_a_deletion_makes_room(new_server: NewServer) -> None:
    client = new_server(config="limits: {tenants: 1}").start().client
    client.call("IngestLogs", tenant="a", lines=["x"])
    assert "limits.tenants" in client.refusal("IngestLogs", tenant="b", lines=["x"])[1]
    client.call("DeleteTenant", tenant="a")
    client.call("IngestLogs", tenant="b", lines=["x"])


def test_the_stream_limit_is_named_and_a_closed_stream_makes_room(new_server: NewServer) -> None:
    server = new_server(config="limits: {streams: 1}").start()
    pending: queue.Queue[Json | None] = queue.Queue()
    pending.put({})
    held = server.client.raw("IngestLogs", iter(pending.get, None))
    next(held)
    assert "limits.streams" in server.client.refusal("ClusterWindow")[1]
    held.cancel()
    pending.put(None)
    wait_for(lambda: cli("cluster", "--server", server.address, code=None).returncode == 0, "room")


def test_the_rate_limit_is_per_tenant_and_the_cli_waits_it_out(new_server: NewServer) -> None:
    server = new_server(config="limits: {tenant_bytes_per_second: 1MiB}").start()
    chunk = b"disk is full\n" * 160_000
    with pytest.raises(grpc.RpcError, match="limits.tenant_bytes_per_second"):
        list(server.client.raw("IngestLogs", [{"tenant": "loud", "chunk": chunk}] * 8))
    cli("ingest", "-", "--server", server.address, stdin=chunk + chunk[:390_000])
    assert server.client.call("ClusterWindow")["totalCount"] == "190000"


@pytest.mark.threads
def test_back_pressure_drops_nothing(new_server: NewServer) -> None:
    server = new_server(config="limits: {bytes_in_flight: 1KiB}").start()
    calls = [
        server.client.raw("IngestLogs", [{"chunk": b"disk is full\n" * 100}] * 30) for _ in range(8)
    ]
    assert [len(list(call)) for call in calls] == [30] * 8
    assert server.client.call("ClusterWindow")["totalCount"] == "24000"


@pytest.mark.release_only
def test_a_large_answer_comes_in_pages_and_stalled_readers_hold_nobody_up(server: Server) -> None:
    server.client.call("IngestLogs", lines=[line * 8 for line in free_text(8000)])
    stalled = [Client(server.address).raw("ClusterWindow", [{}]) for _ in range(40)]
    for call in stalled:
        next(call)
    pages = list(server.client.raw("ClusterWindow", [{}]))
    assert len(pages) > 4
    assert sum(c.count for page in pages for c in page.categories) == 8000
    assert (
        len(cli_json("cluster", "--server", server.address)["categories"])
        == pages[0].category_count
    )


@pytest.mark.threads
def test_at_the_budget_variants_are_folded_and_keep_their_category(new_server: NewServer) -> None:
    server = new_server(config="defaults: {memory_budget: 1MiB}").start()
    names = (
        "".join(name) for name in itertools.product("bdgklmnprst", "aeiou", "lmnrs", "aeiou", "jqz")
    )
    lines = [f"login failed for user {name}" for name in names]
    for at in range(0, len(lines), 100):
        server.client.call("IngestLogs", lines=lines[at : at + 100])
    assert counts(server.client.call("ClusterWindow")) == {"login failed for user <*>": len(lines)}
    assert len(set(server.client.call("MatchLogs", lines=lines)["categoryIds"])) == 1
    assert int(server.client.call("ListTenants")["tenants"][0]["memoryBytes"]) <= MIB


@pytest.mark.release_only
def test_a_million_unique_lines_are_all_counted_in_256_mib(tmp_path: Path) -> None:
    path = tmp_path / "unique.log"
    path.write_text("\n".join(free_text(1_000_000)))
    command = [need("time"), "--format=%M", ERRSIFT, "cluster", str(path)]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    lines = done.stdout.splitlines()
    assert lines[0].startswith("1,000,000 records")
    assert "overflow" in lines[3]
    assert int(done.stderr.split()[-1]) * 1024 < 256 * MIB
