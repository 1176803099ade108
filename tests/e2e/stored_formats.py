"""Writes a store with the built programs, for every later release to open.

Usage: /usr/bin/python3 tests/e2e/stored_formats.py NAME
"""

import gzip
import json
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

from harness import Client, Json, Server, cli, wait_for
from traffic import batch

STORES = Path(__file__).parent / "testdata/stores"

# So that a store's age never expires it.
CONFIG = "defaults: {retention: 36500d, minute_retention: 36500d}"


def calls(tenant: str) -> Json:
    """Half an hour in which the database turns slow."""
    rows = [
        {
            "time": f"2026-03-01T10:{minute:02}:00Z",
            "caller": caller,
            "callee": callee,
            "requests": 600,
            "latency_ms": usual + minute % 3 + (400 if minute >= 25 else 0),
        }
        for minute in range(30)
        for caller, callee, usual in [("", "cart", 60), ("cart", "pay", 40), ("pay", "db", 10)]
    ]
    return {"tenant": tenant, "producer_id": "mesh", "sequence": 1, "calls": rows}


def fill(client: Client, tenant: str) -> None:
    """One entry of every kind."""
    for sequence in 0, 1, 5:
        client.call("IngestLogs", **batch("p", sequence, tenant))
    record = {"time": "2026-03-01T10:26:00Z", "service": "db", "release": "2.1", "trace_id": "4bf9"}
    records = [
        {**record, "level": "LEVEL_FATAL", "message": "replica lags, answering with status=503"},
        {**record, "level": "LEVEL_INFO", "message": "checkpoint complete"},
    ]
    client.call("IngestLogs", tenant=tenant, records=records)
    client.call("IngestCalls", **calls(tenant))
    first, second, third, *_ = client.call("ClusterWindow", tenant=tenant)["categories"]
    texts = {"name": "Payments", "owner": "billing", "note": "known"}
    client.call("TriageCategory", tenant=tenant, id=first["id"], mute={}, **texts)
    client.call("TriageCategory", tenant=tenant, id=second["id"], resolve=True)
    client.call("TriageCategory", tenant=tenant, id=second["id"], merge_ids=[third["id"]])


def compact(server: Server, tenant: str, scratch: Path) -> Path:
    """Returns a backup in which the tenant has a snapshot, and a log after it."""

    def backup_with_snapshot() -> Path | None:
        # Retries lengthen the log without adding to the snapshot.
        list(server.client.raw("IngestLogs", [batch("p", 0, tenant)] * 50))
        backup = scratch / "backup.db"
        backup.unlink(missing_ok=True)
        cli("backup", backup, "--server", server.address)
        with closing(sqlite3.connect(backup)) as store:
            query = "SELECT 1 FROM errsift_tenants WHERE snapshot_position BETWEEN 1 AND position-1"
            return backup if store.execute(query).fetchall() else None

    backup: Path = wait_for(backup_with_snapshot, "a snapshot", 120)
    return backup


def questions(client: Client, tenant: str) -> list[Json]:
    """Requests, each with those parts of its reply that follow from the stored data."""

    def ask(method: str, request: Json, *keep: str) -> Json:
        reply = client.call(method, **request)
        return {"method": method, "request": request, "reply": {key: reply[key] for key in keep}}

    where = {"tenant": tenant}
    overview = ask("ClusterWindow", where, "categories", "totalCount", "totals", "retained")
    for category in overview["reply"]["categories"]:
        category.pop("change", None)  # a judgement, which later releases may improve
    details = [
        ask("ShowCategory", {**where, "id": category["id"]}, "samples", "levels", "releases")
        for category in overview["reply"]["categories"]
    ]
    cause = ask("LocateRootCause", where, "entry", "at", "step", "candidates")
    cause["reply"]["candidates"] = [{"service": c["service"]} for c in cause["reply"]["candidates"]]
    retry = {**where, "producer_id": "p", "sequence": 5, "lines": ["ERROR sent before"]}
    return [overview, *details, cause, ask("IngestLogs", retry, "duplicate")]


def only_like(actual: Any, expected: Any) -> Any:
    """`actual` without the fields that were added since `expected` was recorded."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        return {key: only_like(actual.get(key), value) for key, value in expected.items()}
    if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        return [only_like(*pair) for pair in zip(actual, expected, strict=True)]
    return actual


def write_store(folder: Path, scratch: Path) -> None:
    tenants = ["in-log", "in-snapshot"]
    server = Server(scratch, config=CONFIG).start()
    try:
        for tenant in tenants:
            fill(server.client, tenant)
        backup = compact(server, "in-snapshot", scratch)
        answers = [answer for tenant in tenants for answer in questions(server.client, tenant)]
    finally:
        server.stop()
    folder.mkdir(parents=True)
    (folder / "journal.db.gz").write_bytes(gzip.compress(backup.read_bytes(), mtime=0))
    (folder / "answers.jsonl").write_text("".join(json.dumps(a) + "\n" for a in answers))


def check_store(folder: Path, server: Server) -> None:
    """`server` has CONFIG, and has not been started."""
    server.data_dir.mkdir()
    store = gzip.decompress((folder / "journal.db.gz").read_bytes())
    (server.data_dir / "journal.db").write_bytes(store)
    server.start()
    for line in (folder / "answers.jsonl").read_text().splitlines():
        answer = json.loads(line)
        reply = server.client.call(answer["method"], **answer["request"])
        assert only_like(reply, answer["reply"]) == answer["reply"], answer["request"]


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        write_store(STORES / sys.argv[1], Path(temporary))
