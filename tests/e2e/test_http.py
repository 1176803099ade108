"""The HTTP port: /v1/ingest, the API as JSON, and what it does with bad or stalled clients."""

import gzip
import json
import re
import subprocess
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ROOT, Server, cli_json, counts, need
from web import API, JSON, connect, fetch, read_all

NewServer = Callable[..., Server]

LINE = b"[ERROR][2026-03-01 10:00:00][pay] timeout after 30ms\n"
GZIP = {"Content-Encoding": "gzip"}
POST = b"POST /v1/ingest HTTP/1.1\r\nHost: localhost\r\n"


def statuses(responses: bytes) -> list[int]:
    return [int(status) for status in re.findall(rb"HTTP/1.1 (\d+)", responses)]


def test_a_file_sent_by_curl_gives_what_the_cli_finds_in_it(server: Server) -> None:
    path = ROOT / "examples/shop.log"
    url = f"http://{server.http_address}/v1/ingest?tenant=shop"
    command = [need("curl"), "--noproxy", "*", "--fail-with-body", "--data-binary", f"@{path}", url]
    ack = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    local = cli_json("cluster", path)
    assert ack["acceptedCount"] == local["totalCount"]
    assert counts(fetch(server, API + "ClusterWindow", {"tenant": "shop"}).json()) == counts(local)


def test_every_framing_and_compression_gives_the_same_records(server: Server) -> None:
    text = LINE * 3000
    for name, body, headers in [
        ("plain", text, {}),
        ("saved on Windows", b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n").rstrip(), {}),
        ("chunked inside a line", iter([text[:7], text[7:99_999], text[99_999:]]), {}),
        ("gzip", gzip.compress(text), GZIP),
        ("a gzip file", gzip.compress(text), {}),
        ("joined gzip files", gzip.compress(text[:70]) + gzip.compress(text[70:]), GZIP),
        ("deflate", zlib.compress(text), {"Content-Encoding": "deflate"}),
    ]:
        assert fetch(server, "/v1/ingest", body, headers).json()["acceptedCount"] == "3000", name
    assert counts(server.client.call("ClusterWindow")) == {"timeout after <*>": 21_000}


def test_what_shippers_wrap_around_a_line_is_taken_off(server: Server) -> None:
    lines = [LINE.decode().strip(), "[INFO][2026-03-01 10:00:01][pay] no error"]
    late = "2026-03-01T11:00:00.000681Z"
    fluent_bit = [{"timestamp": late, "log": line} for line in lines]
    vector = [
        {"file": "/a.log", "host": "h", "message": line, "source_type": "file", "timestamp": late}
        for line in lines
    ]
    for events in fluent_bit, vector:
        for body in "\n".join(map(json.dumps, events)), json.dumps(events):
            ack = fetch(server, "/v1/ingest", body.encode(), JSON).json()
            assert (ack["acceptedCount"], ack["skippedCount"]) == ("1", "1"), body
    (category,) = server.client.call("ClusterWindow")["categories"]
    assert category["template"] == "timeout after <*>"
    assert category["services"] == [{"value": "pay", "count": "4"}]


def test_the_query_describes_the_batch_and_makes_a_retry_harmless(server: Server) -> None:
    path = "/v1/ingest?service=my%20app&release=v2&timezone=+08:00&producer_id=cron&sequence=7"
    body = b"2026-03-01 10:00:00 ERROR disk is full"
    headers = {"X-Scope-OrgID": "ops"}
    acks = [fetch(server, path, body, headers).json() for _ in range(2)]
    assert [ack["duplicate"] for ack in acks] == [False, True]
    (category,) = server.client.call("ClusterWindow", tenant="ops")["categories"]
    assert category["firstSeen"] == "2026-03-01T02:00:00Z"
    assert category["services"] == [{"value": "my app", "count": "1"}]
    (sample,) = server.client.call("ShowCategory", tenant="ops", id=category["id"])["samples"]
    assert sample["release"] == "v2"


def test_bad_requests_name_their_fault_and_count_nothing(server: Server) -> None:
    packed = gzip.compress(LINE * 1000)
    deep = b'{"window":' + b"[" * 100_000
    for path, body, headers, status, cause in [
        ("/v1/ingest?tennant=a", LINE, {}, 400, "tennant"),
        ("/v1/ingest?tenant=a&tenant=b", LINE, {}, 400, "twice"),
        ("/v1/ingest?sequence=-1", LINE, {}, 400, "whole number"),
        ("/v1/ingest?layout=nope", LINE, {}, 400, "nope"),
        ("/v1/ingest", packed[:-30], GZIP, 400, "cut short"),
        ("/v1/ingest", packed[:-1], GZIP, 400, "cut short"),
        ("/v1/ingest", packed + LINE, GZIP, 400, "damaged"),
        ("/v1/ingest", LINE, GZIP, 400, "damaged"),
        ("/v1/ingest", gzip.compress(b"a" * (37 << 20), 1), GZIP, 413, "decompressed"),
        ("/v1/ingest", b"", {"Content-Length": str(37 << 20)}, 413, "36 MiB"),
        ("/v1/ingest", LINE, {"Content-Encoding": "zstd"}, 415, "zstd"),
        ("/v1/ingest", LINE, {"Content-Type": "application/msgpack"}, 415, "json_lines"),
        ("/v1/ingest", LINE.decode().encode("utf-16"), {}, 415, "UTF-16"),
        ("/v1/ingest", bytes(range(256)) * 9, {}, 415, "binary"),
        ("/v1/ingest", LINE, {"X-Padding": "a" * 40_000}, 431, "32 KiB"),
        ("/v1/ingest", None, {}, 405, "POST"),
        ("/v1/nothing", LINE, {}, 404, "/routes"),
        (API + "IngestLogs", b'{"line":["x"]}', JSON, 400, "line"),
        (API + "IngestLogs", b'{"lines":["x"]}', {}, 415, "application/json"),
        (API + "ClusterWindow", deep, JSON, 400, "in JSON"),
        (API + "ShowCategory", b'{"id":"abcd"}', JSON, 404, "abcd"),
    ]:
        reply = fetch(server, path, body, headers)
        assert (reply.status, cause in reply.json()["message"]) == (status, True), reply.body
    assert server.client.call("ClusterWindow")["totals"]["received"] == "0"


def test_one_connection_carries_pipelined_requests_and_ends_at_a_broken_one(server: Server) -> None:
    sized = POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n%s" % (len(LINE), LINE)
    chunked = POST + b"Transfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n" % (len(LINE), LINE)
    sent = sized + chunked + b"0\r\n\r\n" + chunked + b"oops\r\n" + sized
    assert statuses(read_all(connect(server, sent))) == [100, 200, 200, 400]
    assert server.client.call("ClusterWindow")["totalCount"] == "2"


@pytest.mark.threads
def test_stalled_clients_hold_nobody_up_and_are_sent_away(new_server: NewServer) -> None:
    server = new_server(config="http: {timeout: 1s}\nlimits: {bytes_in_flight: 1KiB}").start()
    silent = [connect(server, sent) for sent in (b"", POST) * 20]
    halfway = [connect(server, POST + b"Content-Length: 9999999\r\n\r\n" + LINE) for _ in range(20)]
    assert fetch(server, "/v1/ingest", LINE).status == 200
    assert [read_all(connection) for connection in silent] == [b""] * 40
    assert [statuses(read_all(connection)) for connection in halfway] == [[503]] * 20
    assert server.client.call("ClusterWindow")["totalCount"] == "1"


@pytest.mark.threads
def test_back_pressure_drops_nothing(new_server: NewServer) -> None:
    server = new_server(config="limits: {bytes_in_flight: 1KiB}").start()
    with ThreadPoolExecutor(8) as pool:
        replies = pool.map(lambda _: fetch(server, "/v1/ingest", LINE * 100), range(80))
        assert {reply.status for reply in replies} == {200}
    assert server.client.call("ClusterWindow")["totalCount"] == "8000"


@pytest.mark.threads
def test_a_stop_tells_a_sender_in_mid_request_to_retry(server: Server) -> None:
    sender = connect(server, POST + b"Expect: 100-continue\r\nContent-Length: 99\r\n\r\n")
    assert statuses(sender.recv(100)) == [100]
    server.stop()
    assert statuses(read_all(sender)) == [503]
