"""Measures what the journal costs, for docs/durability.md and docs/cluster.md.

Usage: /usr/bin/python3 tests/e2e/journal_costs.py [batch] [start]
"""

import ctypes
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import BIN, Json, Server, cli
from postgres import Postgres, postgres_bin, unprivileged_folder
from traffic import batch, total

# The start of the published window, in batches of 1 MiB.
PUBLISHED = {"records": 45_000_000, "batch": 476, "streams": 2}
LARGE_TENANTS = {
    "270 kinds over 14 days": {"content": "short", "minutes": 20160, "records": 5_000_000},
    "a million different messages": {"content": "unique", "records": 1_000_000},
}


def send(server: Server, **flags: object) -> Json:
    command = [f"--{k}={v}" for k, v in {"server": server.address, **flags}.items()]
    return dict(json.loads(subprocess.check_output([BIN / "errsift-load", "--fresh", *command])))


def cpu_seconds(server: Server) -> float:
    assert server.process is not None
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock)) == 0
    return time.clock_gettime(clock.value)


def seconds(work: Callable[[], object]) -> str:
    start = time.monotonic()
    work()
    return f"{time.monotonic() - start:.2f} s"


def measure_batch(folder: Path, postgres: Postgres) -> None:
    url = postgres.new_url()
    writer, follower = (Server(folder / n, "--journal", url).start() for n in ("one", "two"))

    def meters() -> dict[str, float]:
        total(follower.client, "default")
        logged = postgres.sql("SELECT logged FROM errsift_tenants", url.rpartition("/")[2])
        return {
            "journal bytes": int(logged),
            "WAL bytes, snapshots included": int(postgres.sql("SELECT pg_current_wal_lsn()-'0/0'")),
            "CPU microseconds on the node that receives it": cpu_seconds(writer) * 1e6,
            "CPU microseconds on a node that follows": cpu_seconds(follower) * 1e6,
        }

    send(writer, **PUBLISHED, seconds=1)  # templates and their first samples are stored only once
    before = meters()
    sent = send(writer, **PUBLISHED, seconds=10)
    after = meters()
    batches = sent["records"] / PUBLISHED["batch"]
    print(f"{sent['bytes'] / 1e9:.1f} GB; a batch of {sent['bytes'] / batches:.0f} bytes takes:")
    for name, value in after.items():
        print(f"  {(value - before[name]) / batches:.0f} {name}")
    writer.stop()
    follower.stop()


def measure_start(folder: Path, postgres: Postgres, workload: Json) -> None:
    server = Server(folder / "embedded").start()
    sent = send(server, **workload, batch=5000)["records"]
    server.client.call("IngestLogs", **batch("p", 0))
    server.kill()
    size = sum(path.stat().st_size for path in server.data_dir.iterdir())
    print(f"  a store of {size / 1e6:.0f} MB, ready after kill -9 in {seconds(server.start)}")
    assert total(server.client, "default") == sent
    deletion = seconds(lambda: cli("tenants", "delete", "shop", "--server", server.address))
    print(f"  deleting a tenant beside it: {deletion}")
    server.stop()

    url = postgres.new_url()
    subprocess.run([BIN / "errsiftd", "--import", server.data_dir, "--journal", url], check=True)
    node = Server(folder / "node", "--journal", url).start()
    joining = seconds(lambda: node.client.call("IngestLogs", **batch("p", 0, "default")))
    print(f"  an empty node's first acknowledgement: {joining}")
    node.stop()


def main(sections: list[str]) -> None:
    programs = postgres_bin() or sys.exit("needs the PostgreSQL server")
    with unprivileged_folder() as scratch:
        database = Postgres(programs, scratch)
        if "batch" in sections:
            measure_batch(scratch, database)
        if "start" in sections:
            for name, workload in LARGE_TENANTS.items():
                print(name)
                measure_start(scratch / name, database, workload)
        database.stop()


if __name__ == "__main__":
    main(sys.argv[1:] or ["batch", "start"])
