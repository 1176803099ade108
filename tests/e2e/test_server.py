"""errsiftd's API, config and life cycle."""

import json
import queue
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from harness import ROOT, Json, Server, cli, cli_json, counts, need, wait_for

NewServer = Callable[..., Server]

LINE = "[ERROR][2026-03-01 10:00:00][pay] timeout after 30ms"


def grpcurl(server: Server, *args: str, data: Json | None = None) -> str:
    options = [] if data is None else ["-d", json.dumps(data)]
    command = [need("grpcurl"), "-plaintext", *options, server.address, *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_grpcurl_drives_the_api_by_reflection(server: Server) -> None:
    assert "errsift.v1.Errsift" in grpcurl(server, "list").split()
    assert "SERVING" in grpcurl(server, "grpc.health.v1.Health/Check").split('"')
    batch = {"tenant": "shop", "lines": [LINE]}
    grpcurl(server, "errsift.v1.Errsift/IngestLogs", data=batch)
    answer = json.loads(
        grpcurl(server, "errsift.v1.Errsift/ClusterWindow", data={"tenant": "shop"})
    )
    (category,) = answer["categories"]
    assert (category["template"], category["count"]) == ("timeout after <*>", "1")
    assert category["id"] in grpcurl(server, "errsift.v1.Errsift/MatchLogs", data=batch)


def test_lines_records_and_chunks_meet_in_one_category(server: Server) -> None:
    batch = {
        "lines": [LINE, '{"level":"error","message":"timeout after 2ms"}', "timeout after 9ms"],
        "records": [
            {"message": "timeout after 5ms", "release": "v2"},
            {"message": "x", "level": "LEVEL_INFO"},
        ],
        "chunk": f"{LINE}\n{LINE}".encode(),
    }
    ack = server.client.call("IngestLogs", service="web", **batch)
    assert (ack["acceptedCount"], ack["skippedCount"]) == ("6", "1")
    (category,) = server.client.call("ClusterWindow")["categories"]
    assert category["services"] == [{"value": "pay", "count": "3"}, {"value": "web", "count": "3"}]
    matches = server.client.call("MatchLogs", **batch)
    assert matches["categoryIds"] == [category["id"]] * 4 + ["-"] + [category["id"]] * 2
    assert matches["templates"] == {category["id"]: "timeout after <*>"}


def test_tenants_are_apart_and_asking_makes_none(server: Server) -> None:
    server.client.call("IngestLogs", tenant="shop", lines=[LINE])
    list(
        server.client.stream(
            "IngestLogs", [{"lines": [LINE, LINE]}], metadata=[("x-scope-orgid", "ads")]
        )
    )
    assert server.client.call("ClusterWindow", tenant="typo")["categories"] == []
    listed = cli_json("tenants", "--server", server.address)["tenants"]
    assert [(t["name"], t["totals"]["received"]) for t in listed] == [("ads", "2"), ("shop", "1")]
    cli("tenants", "delete", "ads", "--server", server.address)
    assert server.client.call("ClusterWindow", tenant="ads")["totalCount"] == "0"
    assert server.client.call("ClusterWindow", tenant="shop")["totalCount"] == "1"
    cli("tenants", "delete", "ads", "--server", server.address, code=1)


@pytest.mark.parametrize(
    ("method", "sent", "status", "cause"),
    [
        ("IngestLogs", {"tenant": "../etc"}, "INVALID_ARGUMENT", "tenant name"),
        ("IngestLogs", {"producer_id": "p"}, "INVALID_ARGUMENT", "needs a sequence"),
        ("IngestLogs", {"lines": [LINE], "layout": "nope"}, "INVALID_ARGUMENT", "nope"),
        ("IngestLogs", {"timezone": "Mars/Olympus"}, "INVALID_ARGUMENT", "Mars/Olympus"),
        (
            "ClusterWindow",
            {"window": {"start": "2026-03-02T00:00:00Z", "end": "2026-03-01T00:00:00Z"}},
            "INVALID_ARGUMENT",
            "reversed",
        ),
        ("ClusterWindow", {"max_bins": 9999}, "INVALID_ARGUMENT", "max_bins"),
        ("ShowCategory", {"id": "abcd"}, "NOT_FOUND", "abcd"),
        ("DeleteTenant", {}, "INVALID_ARGUMENT", "name the tenant"),
    ],
)
def test_bad_requests_name_their_fault(
    server: Server, method: str, sent: Json, status: str, cause: str
) -> None:
    name, message = server.client.refusal(method, **sent)
    assert (name, cause in message) == (status, True), message
    assert server.client.call("ClusterWindow")["totals"]["received"] == "0"


@pytest.mark.threads
@pytest.mark.parametrize("store", [[], ["--in-memory"]])
def test_many_streams_count_exactly_while_queries_and_reloads_run(
    new_server: NewServer, store: list[str]
) -> None:
    server = new_server(*store).start()
    client = server.client

    def send(number: int) -> list[str]:
        batches = [
            {
                "producer_id": f"p{number // 2}",
                "sequence": i,
                "lines": [LINE, f"worker {i} is stuck"],
            }
            for i in range(40)
        ]
        return [ack["sequence"] for ack in client.stream("IngestLogs", batches)]

    with ThreadPoolExecutor(12) as pool:
        streams = [pool.submit(send, number) for number in range(12)]
        totals = []
        while not all(stream.done() for stream in streams):
            answer = client.call("ClusterWindow")
            totals.append(int(answer["totalCount"]))
            assert totals[-1] == sum(counts(answer).values())
            assert server.reload(f"defaults: {{retention: {len(totals)}d}}")
    assert totals == sorted(totals)
    assert all(stream.result() == [str(i) for i in range(40)] for stream in streams)
    assert counts(client.call("ClusterWindow")) == {
        "timeout after <*>": 240,
        "worker <*> is stuck": 240,
    }


@pytest.mark.threads
def test_a_stop_ends_open_streams_with_a_retryable_status(server: Server) -> None:
    pending: queue.Queue[Json | None] = queue.Queue()
    pending.put({"lines": [LINE]})
    call = server.client.raw("IngestLogs", iter(pending.get, None))
    assert next(call).accepted_count == 1
    server.stop()
    with pytest.raises(grpc.RpcError) as caught:
        next(call)
    pending.put(None)
    assert caught.value.code() == grpc.StatusCode.UNAVAILABLE
    assert server.start().client.call("ClusterWindow")["totalCount"] == "1"


def test_a_second_server_cannot_share_the_port(server: Server, new_server: NewServer) -> None:
    assert "cannot listen" in new_server("--listen", server.address).failed_start()


@pytest.mark.parametrize(
    ("config", "where"),
    [
        ("limits: {}\nlistne: x\n", "errsift.yaml:2: listne: unknown key"),
        ("tenants:\n  shop:\n    profile: fancy\n", "errsift.yaml:3: tenants.shop.profile"),
        (
            "defaults:\n  grouping:\n    rules:\n      - match: '(a'\n        replace: b\n",
            "errsift.yaml:4",
        ),
        ("defaults:\n  memory_budget: lots\n", "errsift.yaml:2: defaults.memory_budget"),
        ("tokens:\n  - sha256: plain\n", "errsift.yaml:2"),
        ("defaults: [\n", "not valid YAML"),
    ],
)
def test_a_bad_config_stops_the_start_and_says_where(
    new_server: NewServer, config: str, where: str
) -> None:
    assert where in new_server(config=config).failed_start()


def test_the_example_config_is_valid(new_server: NewServer) -> None:
    server = new_server(config=(ROOT / "config/errsift.example.yaml").read_text()).start()
    assert server.client.call("IngestLogs", lines=[LINE])["acceptedCount"] == "1"


def test_settings_can_differ_by_tenant(new_server: NewServer) -> None:
    config = """
        defaults: {levels: fatal}
        tenants: {shop: {levels: all, profile: paper, timezone: Asia/Tokyo}}"""
    client = new_server(config=config).start().client
    assert client.call("IngestLogs", lines=[LINE])["skippedCount"] == "1"
    client.call(
        "IngestLogs", tenant="shop", lines=["[INFO][2026-03-01 10:00:00][pay] error,pid:32"]
    )
    (category,) = client.call("ClusterWindow", tenant="shop")["categories"]
    assert (category["template"], category["firstSeen"]) == ("error pid", "2026-03-01T01:00:00Z")


def test_reloaded_rules_regroup_what_is_stored_and_a_bad_reload_changes_nothing(
    server: Server,
) -> None:
    lines = ["could not open the invoice", "could not open the receipt"]
    server.client.call("IngestLogs", lines=lines)
    old_ids = server.client.call("MatchLogs", lines=lines)["categoryIds"]
    assert len(set(old_ids)) == 2

    assert server.reload(
        "defaults: {grouping: {rules: [{match: invoice|receipt, replace: document}]}}"
    )
    assert not server.reload("defaults: {grouping: {rules: [{match: '(', replace: x}]}}")
    server.client.call("IngestLogs", lines=lines)
    assert counts(server.client.call("ClusterWindow")) == {"could not open the document": 4}
    for old_id in old_ids:
        assert server.client.call("ShowCategory", id=old_id)["category"]["count"] == "4"

    server.stop()
    server.config_path.write_text("")
    server.start().client.call("IngestLogs", lines=lines)
    assert sorted(counts(server.client.call("ClusterWindow")).values()) == [1, 5]


def test_an_idle_tenants_counts_expire_and_are_accounted_for(new_server: NewServer) -> None:
    server = new_server(config="defaults: {retention: 1s}").start()
    server.client.call("IngestLogs", lines=[LINE, LINE, "[INFO][2026-03-01 10:00:00][pay] fine"])
    wait_for(lambda: not server.client.call("ClusterWindow")["categories"], "expiry")
    server.stop()
    totals = server.start().client.call("ClusterWindow")["totals"]
    assert [totals[name] for name in ("received", "counted", "skipped", "expired")] == [
        "3",
        "0",
        "1",
        "2",
    ]


def test_every_kind_in_one_large_batch_keeps_a_first_and_a_recent_sample(server: Server) -> None:
    kinds = [f"{a} {b} failed" for a in "abcdefghij" for b in ("read", "write", "open", "close")]
    lines = [
        f"[ERROR][2026-03-01 10:{n // 10:02}:{n % 10:02}][pay] stage_{kind} {n:0200}"
        for n in range(600)
        for kind in kinds
    ]
    server.client.call("IngestLogs", lines=lines)
    for category in server.client.call("ClusterWindow")["categories"]:
        samples = server.client.call("ShowCategory", id=category["id"])["samples"]
        assert samples[0]["time"] == "2026-03-01T10:00:00Z"
        assert samples[-1]["time"] >= "2026-03-01T10:58"
