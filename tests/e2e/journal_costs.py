"""Measures what the journal costs on the published workload, in batches of 1 MiB.

Usage: /usr/bin/python3 tests/e2e/journal_costs.py
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from harness import BIN, Json, Server
from postgres import Postgres, postgres_bin, unprivileged_folder
from traffic import total

BATCH_RECORDS = 476
RECORDS = 45_000_000
SECONDS = 2


def send(server: Server) -> Json:
    """The start of the published window, as fast as the server takes it."""
    flags = {"server": server.address, "records": RECORDS, "batch": BATCH_RECORDS}
    command = [f"--{k}={v}" for k, v in flags.items()] + [f"--seconds={SECONDS}", "--streams=2"]
    return dict(json.loads(subprocess.check_output([BIN / "errsift-load", *command])))


def cpu_seconds(server: Server) -> float:
    assert server.process is not None
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure_embedded(folder: Path) -> None:
    best = {"memory": 0.0, "durable": 0.0}
    for run, kind in enumerate(list(best) * 4):
        server = Server(folder / f"run{run}", *(["--in-memory"] if kind == "memory" else []))
        sent = send(server.start())
        server.stop()
        best[kind] = max(best[kind], sent["bytes"] / sent["seconds"] / 1e6)
    memory, durable = best.values()
    print(f"best of 4: in memory {memory:.0f} MB/s, durable {durable:.0f}: {durable / memory:.0%}")


def measure_cluster(folder: Path, postgres: Postgres) -> None:
    url = postgres.new_url()
    writer, follower = (Server(folder / n, "--journal", url).start() for n in ("one", "two"))

    def meters() -> dict[str, float]:
        total(follower.client, "default")
        logged = postgres.sql("SELECT logged FROM errsift_tenants", url.rpartition("/")[2])
        return {
            "journal bytes": int(logged),
            "WAL bytes": int(postgres.sql("SELECT pg_current_wal_lsn() - '0/0'")),
            "CPU microseconds on the node that receives it": cpu_seconds(writer) * 1e6,
            "CPU microseconds on a node that follows": cpu_seconds(follower) * 1e6,
        }

    send(writer)  # the templates and their first samples are stored only once
    before = meters()
    sent = send(writer)
    after = meters()
    batches = sent["records"] / BATCH_RECORDS
    print(f"on PostgreSQL: {sent['bytes'] / sent['seconds'] / 1e6:.0f} MB/s")
    print(f"a batch of {sent['bytes'] / batches:.0f} bytes takes:")
    for name, value in after.items():
        print(f"  {(value - before[name]) / batches:.0f} {name}")
    writer.stop()
    follower.stop()


if __name__ == "__main__":
    programs = postgres_bin() or sys.exit("needs the PostgreSQL server")
    with unprivileged_folder() as scratch:
        measure_embedded(scratch)
        database = Postgres(programs, scratch)
        measure_cluster(scratch, database)
        database.stop()
