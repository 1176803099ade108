"""Root-cause search through the real programs: from files, and on a server."""

import gzip
import json
import random
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import Json, Server, cli, cli_json, wait_for

HEADER = "time,caller,callee,requests,errors,latency_ms\n"
# Caller, callee, requests, usual latency, and latency once the bank is slow.
EDGES = [
    ("", "web", 1000, 100, 300),
    ("web", "cart", 1000, 30, 30),
    ("web", "pay", 500, 60, 460),
    ("pay", "bank", 500, 40, 440),
]
ONSET, END = 36, 40


def rows() -> list[str]:
    noise = random.Random(7733)
    return [
        f"2026-03-01T10:{minute:02}:00Z,{caller},{callee},{requests + noise.randint(-9, 9)},0,"
        f"{(slow if minute >= ONSET else usual) * noise.uniform(0.98, 1.02):.2f}\n"
        for minute in range(END)
        for caller, callee, requests, usual, slow in EDGES
    ]


@pytest.fixture
def calls(tmp_path: Path) -> Path:
    path = tmp_path / "calls.csv"
    path.write_text(HEADER + "".join(rows()))
    return path


@pytest.fixture
def logs(tmp_path: Path) -> Path:
    records = [(minute, "card expired") for minute in range(END)]
    records += [(ONSET + i % 4, f"lock wait timed out after {i}ms") for i in range(60)]
    path = tmp_path / "logs.jsonl"
    with path.open("w") as file:
        for minute, message in records:
            time = f"2026-03-01T10:{minute:02}:30Z"
            record = {"time": time, "level": "ERROR", "service": "bank", "message": message}
            print(json.dumps(record), file=file)
    return path


def call(**fields: object) -> Json:
    return {"time": "2026-03-01T10:00:00Z", "callee": "web", "requests": 1, **fields}


@pytest.mark.parametrize("profile", ["default", "paper"])
def test_names_the_cause_with_its_new_errors(calls: Path, logs: Path, profile: str) -> None:
    answer = cli_json(
        *("rootcause", "--calls", calls, "--logs", logs, "--profile", profile),
        *("--entry", "web", "--at", "2026-03-01T10:40:00Z"),
    )
    best = answer["candidates"][0]
    assert (best["service"], best["anomaly"]) == ("bank", "ANOMALY_PERFORMANCE")
    assert best["chain"] == ["bank", "pay", "web"]
    assert best["evidence"][0]["series"][-1]["time"] == "2026-03-01T10:39:00Z"
    [category] = best["categories"]
    assert (category["count"], category["isNew"]) == ("60", True)
    assert category["template"].startswith("lock wait timed out")
    assert category["id"] in {c["id"] for c in cli_json("cluster", logs)["categories"]}


def test_prints_a_tree(calls: Path) -> None:
    text = cli("rootcause", "--calls", calls).stdout.decode()
    assert "web\n└─ pay\n   └─ bank  [1] performance\n" in text
    assert "[1] bank: performance anomaly since 10:36" in text


def test_finds_nothing_before_the_fault(calls: Path) -> None:
    before = ("rootcause", "--calls", calls, "--at", "2026-03-01 10:36")
    assert b"no anomaly found" in cli(*before).stdout
    assert cli_json(*before)["candidates"] == []


def test_reads_the_file_however_it_was_saved(calls: Path) -> None:
    text = calls.read_text()
    expected = cli_json("rootcause", "--calls", calls)
    spreadsheet = text.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    for saved in (
        text.encode("utf-16"),
        spreadsheet.encode("utf-8-sig"),
        gzip.compress(text.encode()),
    ):
        assert cli_json("rootcause", "--calls", "-", stdin=saved) == expected


def test_says_what_is_wrong(calls: Path, tmp_path: Path) -> None:
    unknown = cli("rootcause", "--calls", calls, "--entry", "kart", code=1)
    assert b"nearest names are: cart, " in unknown.stderr
    assert b"--calls FILE or --server" in cli("rootcause", code=2).stderr
    (tmp_path / "old.log").write_text("[ERROR][2020-01-01 10:00:00][pay] declined\n")
    unused = cli("rootcause", "--calls", calls, "--logs", tmp_path / "old.log")
    assert b"logs were not used" in unused.stderr


def test_a_server_gives_the_same_answer_after_a_crash_and_a_restart(
    server: Server, calls: Path, logs: Path
) -> None:
    expected = cli_json("rootcause", "--calls", calls, "--logs", logs)
    shuffled = rows()
    random.Random(1).shuffle(shuffled)
    for half in shuffled[::2], shuffled[1::2]:
        text = HEADER + "".join(half)
        cli("ingest-calls", "-", "--server", server.address, stdin=text.encode())
    cli("ingest", logs, "--server", server.address)
    for end in server.kill, server.stop:
        end()
        server.start()
        assert cli_json("rootcause", "--server", server.address) == expected
    other = cli("rootcause", "--server", server.address, "--tenant", "other", code=1)
    assert b"no calls yet" in other.stderr


def test_a_retried_batch_counts_once(server: Server) -> None:
    batch = [call(time=f"2026-03-01T10:0{minute}:00Z", requests=70) for minute in range(6)]
    for duplicate in False, True:
        reply = server.client.call("IngestCalls", calls=batch, producerId="p", sequence=0)
        assert reply == {"acceptedCount": "6", "duplicate": duplicate}
    [edge] = server.client.call("LocateRootCause")["edges"]
    assert edge["observed"]["requestsPerMinute"] == 70


def test_a_bad_batch_or_file_stores_nothing(server: Server, calls: Path) -> None:
    refusals: list[tuple[Json, str]] = [
        ({"calls": [call(), call(latencyMs="NaN")]}, "calls[1]: latency_ms is nan"),
        ({"calls": [call(errors=2)]}, "calls[0]: errors is 2"),
        ({"calls": [call(callee="x" * 257)]}, "the limit is 256"),
        ({"calls": [call()], "business": [{"service": "web", "value": -1}]}, "business[0]"),
        ({"calls": [call()], "producerId": "p"}, "needs a sequence"),
    ]
    for request, cause in refusals:
        code, message = server.client.refusal("IngestCalls", **request)
        assert code == "INVALID_ARGUMENT" and cause in message
    calls.write_text(calls.read_text() + "2026-03-01T10:40:00Z,web,pay,-5,0,1\n")
    refused = cli("ingest-calls", calls, "--server", server.address, code=1)
    assert b"calls.csv:162: requests is -5" in refused.stderr
    assert "no calls yet" in server.client.refusal("LocateRootCause")[1]


def test_calls_expire(new_server: Callable[..., Server], calls: Path) -> None:
    server = new_server(config="defaults:\n  retention: 2s\n").start()
    cli("ingest-calls", calls, "--server", server.address)
    ask = ("rootcause", "--server", server.address)
    wait_for(lambda: b"no calls yet" in cli(*ask, code=None).stderr, "the calls to expire")
