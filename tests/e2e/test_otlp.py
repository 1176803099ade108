"""OTLP logs and traces, from the real OpenTelemetry SDK and by the letter of the specification."""

import gzip
import json
import os
import random
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
import pytest
from harness import ROOT, Json, Server, cli_json, counts, missing, need
from web import JSON, fetch

NewServer = Callable[..., Server]

EXAMPLE = ROOT / "examples/opentelemetry"
EXPORT_LOGS = "/opentelemetry.proto.collector.logs.v1.LogsService/Export"
PROTOBUF = {"Content-Type": "application/x-protobuf"}
START_NS = 1_772_359_200 * 10**9  # 2026-03-01T10:00:00Z


def run_sdk(server: Server, protocol: str, compression: str, *args: object) -> str:
    if not (EXAMPLE / "node_modules").exists():
        missing(f"npm ci in {EXAMPLE}")
    address = server.address if protocol == "grpc" else server.http_address
    env = {
        "PATH": os.environ["PATH"],
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://{address}",
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
        "OTEL_EXPORTER_OTLP_COMPRESSION": compression,
        "OTEL_EXPORTER_OTLP_HEADERS": "X-Scope-OrgID=shop",
    }
    done = subprocess.run(
        [need("node"), *map(str, args)], env=env, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def attributes(pairs: dict[str, str]) -> list[Json]:
    return [{"key": key, "value": {"stringValue": text}} for key, text in pairs.items()]


def logs(*records: Json) -> Json:
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(records)}]}]}


def said(text: str, **fields: Any) -> Json:
    return {"body": {"stringValue": text}, **fields}


def field(number: int, content: bytes) -> bytes:
    """A length-delimited protobuf field."""
    size, encoded = len(content), bytes([number << 3 | 2])
    while size > 127:
        size, encoded = size >> 7, encoded + bytes([size & 127 | 128])
    return encoded + bytes([size]) + content


def binary_logs(body: bytes) -> bytes:
    """A request with one record, whose body is this encoded AnyValue."""
    return field(1, field(2, field(2, field(5, body))))


@pytest.mark.parametrize(
    ("protocol", "compression"),
    [("grpc", "gzip"), ("http/protobuf", "none"), ("http/json", "gzip")],
)
def test_the_sdk_sends_logs(server: Server, protocol: str, compression: str) -> None:
    trace_id = run_sdk(server, protocol, compression, ROOT / "tests/e2e/otel_logs.mjs")
    answer = server.client.call("ClusterWindow", tenant="shop")
    assert (answer["totalCount"], answer["skippedCount"]) == ("6", "1")
    timeouts, *others = answer["categories"]
    assert (timeouts["template"], timeouts["count"]) == ("timeout after <*>", "2")
    assert timeouts["firstSeen"] == "2026-03-01T10:00:00Z"
    assert sorted(category["sample"].split("\n    at ")[0] for category in others) == [
        "charge failed\nTypeError: card is undefined",
        "charge failed: IOError: disk full",
        "queue is stuck",
        "磁盘已满 \ufffd",
    ]
    sample = server.client.call("ShowCategory", tenant="shop", id=timeouts["id"])["samples"][0]
    kept = [sample[name] for name in ("service", "release", "level", "traceId")]
    assert kept == ["pay", "2.4.1", "LEVEL_FATAL", trace_id]


@pytest.mark.parametrize(
    ("protocol", "compression", "fault", "chain", "anomaly"),
    [
        ("grpc", "none", "errors", ["payment", "checkout", "web"], "RELIABILITY"),
        ("http/json", "none", "errors", ["checkout", "web"], "RELIABILITY"),
        ("http/protobuf", "gzip", "slow", ["inventory", "checkout", "web"], "PERFORMANCE"),
    ],
)
@pytest.mark.release_only
def test_a_fault_in_the_live_shop_is_located(
    server: Server, protocol: str, compression: str, fault: str, chain: list[str], anomaly: str
) -> None:
    run_sdk(server, protocol, compression, EXAMPLE / "shop.js", chain[0], fault)
    best = cli_json("rootcause", "--server", server.address, "--tenant", "shop")["candidates"][0]
    assert (best["chain"], best["anomaly"]) == (chain, f"ANOMALY_{anomaly}")
    if fault == "errors":
        assert "pool is exhausted" in best["categories"][0]["template"]


@pytest.mark.threads
def test_spans_in_any_order_and_repeated_give_the_same_durable_calls(server: Server) -> None:
    database = {"db.system.name": "postgresql", "db.namespace": "orders"}
    steps = [("web", 2, 90, {}), ("web", 3, 80, {}), ("pay", 2, 70, {}), ("pay", 3, 50, database)]
    requests = []
    for trace in range(16):
        start = START_NS + trace * 30 * 10**9
        for depth, (service, kind, duration_ms, named) in enumerate(steps):
            span = {
                "traceId": f"{trace + 1:032X}",
                "spanId": f"{depth + 1:016x}",
                "parentSpanId": f"{depth:016x}" if depth else "",
                "kind": kind,
                "startTimeUnixNano": str(start),
                "endTimeUnixNano": start + duration_ms * 10**6,
                "attributes": attributes(named),
            }
            resource = {"attributes": attributes({"service.name": service})}
            spans = {"resource": resource, "scopeSpans": [{"spans": [span]}]}
            requests.append({"resourceSpans": [spans]})
    requests += requests[::3]
    random.Random(7733).shuffle(requests)
    for request in requests:
        assert fetch(server, "/v1/traces", request).json() == {}
    server.kill()
    edges = server.start().client.call("LocateRootCause")["edges"]
    assert {(edge["caller"], edge["callee"]): edge["baseline"] for edge in edges} == {
        pair: {"requestsPerMinute": 2, "errorRate": 0, "latencyMs": latency}
        for pair, latency in [
            (("", "web"), 90),
            (("web", "pay"), 80),
            (("pay", "postgresql/orders"), 50),
        ]
    }


def test_what_cannot_be_taken_is_a_partial_success(server: Server) -> None:
    assert fetch(server, "/v1/logs", {}).json() == {}
    assert fetch(server, "/v1/logs", logs(said("fine", severityNumber=9))).json() == {}
    partly = fetch(server, "/v1/logs", logs(said("disk is full"), {"severityNumber": 17}))
    assert (partly.status, partly.json()["partialSuccess"]["rejectedLogRecords"]) == (200, "1")
    warning = fetch(server, "/v1/logs", logs(said("word " * 300_000))).json()["partialSuccess"]
    assert (int(warning.get("rejectedLogRecords", 0)), warning["errorMessage"]) == (
        0,
        "records cut at 1 MiB: 1",
    )
    totals = server.client.call("ClusterWindow")["totals"]
    assert [totals[name] for name in ("counted", "skipped", "refused")] == ["2", "1", "1"]
    nameless = {"resourceSpans": [{"scopeSpans": [{"spans": [{"kind": 2}]}]}]}
    assert fetch(server, "/v1/traces", nameless).json()["partialSuccess"]["rejectedSpans"] == "1"


def test_a_collectors_raw_lines_and_faulty_text_are_read(server: Server) -> None:
    line = "[ERROR][2026-03-01 10:00:00][pay] disk is full"
    observed = str(START_NS + 3600 * 10**9)
    sent = logs(said(line, observedTimeUnixNano=observed, aFieldOfTheFuture=[{"x": None}]))
    assert fetch(server, "/v1/logs", sent).json() == {}
    (category,) = server.client.call("ClusterWindow")["categories"]
    assert (category["template"], category["firstSeen"]) == ("disk is full", "2026-03-01T10:00:00Z")
    assert category["services"] == [{"value": "pay", "count": "1"}]

    reply = fetch(server, "/v1/logs", binary_logs(field(1, b"caf\xe9 is closed")), PROTOBUF)
    assert (reply.headers["Content-Type"], reply.body) == ("application/x-protobuf", b"")
    latin = json.dumps(logs(said("café is closed")), ensure_ascii=False).encode("latin-1")
    assert fetch(server, "/v1/logs", latin, JSON).json() == {}
    assert sorted(counts(server.client.call("ClusterWindow")).values()) == [1, 2]


def test_bad_data_gets_a_status_in_its_own_encoding_and_is_not_retried(server: Server) -> None:
    nested = field(1, b"x")
    for _ in range(60):
        nested = field(5, field(1, nested))
    whole = gzip.compress(binary_logs(field(1, b"x")) * 1000)
    for body, headers, status, cause in [
        (b"\x0a\x05\x12", PROTOBUF, 400, b"malformed"),
        (binary_logs(nested), PROTOBUF, 400, b"nested over 100"),
        (whole[:-8], {**PROTOBUF, "Content-Encoding": "gzip"}, 400, b"cut short"),
        (b'{"a":' * 101 + b"1" + b"}" * 101, JSON, 400, b"nested over 100"),
        (b'{"resourceLogs":[', JSON, 400, b"not OTLP JSON"),
        (logs(said("x", traceId="W47/95gDgQPSabYzgT/GDA==")), JSON, 400, b"traceId must be"),
        (logs(said("x", timeUnixNano=-1)), JSON, 400, b"timeUnixNano must be"),
    ]:
        reply = fetch(server, "/v1/logs", body, headers)
        assert (reply.status, cause in reply.body) == (status, True), reply.body
        assert reply.headers["Content-Type"] == headers["Content-Type"]
    assert fetch(server, "/v1/logs", b"{}", {"Content-Type": "text/plain"}).status == 415
    assert server.client.call("ClusterWindow")["totals"]["received"] == "0"


@pytest.mark.release_only
def test_a_small_request_cannot_unfold_into_gigabytes(server: Server) -> None:
    reply = fetch(server, "/v1/logs", field(1, field(2, field(2, b"") * 16_000_000)), PROTOBUF)
    assert (reply.status, b"384 MiB" in reply.body) == (413, True)
    assert server.peak_memory() < 600 << 20


def test_a_throttled_sender_is_told_when_to_retry(new_server: NewServer) -> None:
    server = new_server(config="limits: {tenant_bytes_per_second: 1KiB}").start()
    batch = binary_logs(field(1, b"disk is full")) * 10_000
    assert fetch(server, "/v1/logs", batch, PROTOBUF).status == 200
    reply = fetch(server, "/v1/logs", batch, PROTOBUF)
    assert (reply.status, int(reply.headers["Retry-After"]) > 100) == (429, True)
    with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED") as caught:
        server.client.channel.unary_unary(EXPORT_LOGS)(batch)
    details = dict(caught.value.trailing_metadata())["grpc-status-details-bin"]
    assert b"type.googleapis.com/google.rpc.RetryInfo" in details
    assert server.client.call("ClusterWindow")["totalCount"] == "10000"


@pytest.mark.threads
def test_requests_that_share_a_commit_with_a_repeat_count_once(server: Server) -> None:
    """A repeat spoils the delta that it is in, so each request there is decoded a second time."""
    binary = binary_logs(field(1, b"binary failed"))
    gzipped = {**PROTOBUF, "Content-Encoding": "gzip"}
    export = server.client.channel.unary_unary(EXPORT_LOGS)
    senders: list[Callable[[], object]] = [
        lambda: export(binary, compression=grpc.Compression.Gzip),
        lambda: fetch(server, "/v1/logs", gzip.compress(binary), gzipped),
        lambda: fetch(server, "/v1/logs", logs(said("json was refused"))),
        lambda: fetch(server, "/v1/ingest", gzip.compress(b"text timed out\n")),
    ]
    repeat = {"producer_id": "p", "sequence": 0, "lines": ["the disk is full"]}
    with ThreadPoolExecutor(len(senders)) as pool:
        sending = pool.map(lambda send: [send() for _ in range(40)], senders)
        acks = list(server.client.stream("IngestLogs", [repeat] * 3000))
        list(sending)
    assert sum(not ack["duplicate"] for ack in acks) == 1
    assert counts(server.client.call("ClusterWindow")) == {
        "binary failed": 80,
        "json was refused": 40,
        "text timed out": 40,
        "the disk is full": 1,
    }


def test_colours_in_a_record_do_not_split_its_category(server: Server) -> None:
    bodies = ["the disk is full", "the \x1b[31mdisk\x1b[0m is full"]
    fetch(server, "/v1/logs", logs(*(said(body, severityNumber=17) for body in bodies)))
    assert counts(server.client.call("ClusterWindow")) == {"the disk is full": 2}
