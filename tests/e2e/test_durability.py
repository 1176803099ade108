"""The promises of docs/durability.md, against the real server."""

import os
import random
import shutil
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import pytest
import stored_formats
from harness import Server, cli, missing, need, wait_for
from traffic import RECORDS_PER_BATCH, Traffic, batch, categories, force_snapshot, total

NewServer = Callable[..., Server]


def files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.threads
def test_counts_are_exact_after_kills_during_ingest(server: Server) -> None:
    rounds = int(os.environ.get("ERRSIFT_KILL_ROUNDS", 8))
    rng = random.Random(7733)
    with Traffic([server.address]) as traffic:
        for _ in range(rounds):
            wait_for(traffic.progress(), "ingest to go on")
            time.sleep(rng.uniform(0, 0.2))
            server.kill()
            server.start()
    traffic.check(server.client)
    server.kill()
    traffic.check(server.start().client)
    print(f"{rounds} kills, {traffic.acknowledged} batches, {traffic.duplicates} of them repeats")


def test_retries_count_once_in_any_order_across_restarts(server: Server) -> None:
    def repeats(*sequences: int) -> list[bool]:
        return [server.client.call("IngestLogs", **batch("p", n))["duplicate"] for n in sequences]

    assert repeats(7, 2, 4, 2) == [False, False, False, True]
    server.kill()
    server.start()
    assert repeats(4, 3, 7, 0) == [True, False, True, False]
    filler = force_snapshot(server.client)
    server.stop()
    with closing(sqlite3.connect(server.data_dir / "journal.db")) as store:
        # Only the snapshot still knows of the five batches above.
        assert store.execute("SELECT * FROM errsift_blocks WHERE position <= 5").fetchall() == []
    server.start()
    assert repeats(0, 1, 2, 3, 4, 5, 7) == [True, False, True, True, True, False, True]
    assert total(server.client) == filler + 7 * RECORDS_PER_BATCH


def test_no_batch_is_acknowledged_unless_the_disk_confirms_it(server: Server) -> None:
    server.client.call("IngestLogs", **batch("p", 0))
    server.kill()
    syncs = "fsync,fdatasync"
    server.prefix = [need("strace"), "-Dfqq", f"--trace={syncs}", f"--inject={syncs}:error=EIO"]
    assert server.start().client.refusal("IngestLogs", **batch("p", 1))[0] == "UNAVAILABLE"
    assert total(server.client) == RECORDS_PER_BATCH
    server.kill()
    server.prefix = []
    server.start().client.call("IngestLogs", **batch("p", 1))
    assert total(server.client) == 2 * RECORDS_PER_BATCH


def test_a_full_disk_refuses_batches_answers_queries_and_recovers(new_server: NewServer) -> None:
    if os.geteuid() != 0:
        missing("root, to mount a small disk")
    server = new_server()
    server.data_dir.mkdir()
    mount = 'mount -t tmpfs -o size=16m tmpfs "$0" && exec "$@"'
    server.prefix = [need("unshare"), "--mount", "sh", "-c", mount, str(server.data_dir)]
    client = server.start().client
    assert server.process is not None
    disk = Path(f"/proc/{server.process.pid}/root{server.data_dir}")
    client.call("IngestLogs", **batch("p", 0))
    with suppress(OSError):
        (disk / "ballast").write_bytes(bytes(16 << 20))

    for tenant in "shop", "new":
        code, message = client.refusal("IngestLogs", **batch("p", 1, tenant))
        assert code == "UNAVAILABLE" and "disk is full" in message
    assert total(client) == RECORDS_PER_BATCH
    assert [t["name"] for t in client.call("ListTenants")["tenants"]] == ["shop"]
    assert client.refusal("BackUp")[0] == "UNAVAILABLE"

    (disk / "ballast").unlink()
    assert not client.call("IngestLogs", **batch("p", 1))["duplicate"]
    assert total(client) == 2 * RECORDS_PER_BATCH
    after_crash = new_server()
    shutil.copytree(disk, after_crash.data_dir)
    assert total(after_crash.start().client) == 2 * RECORDS_PER_BATCH


def change_a_sample(store: Path) -> None:
    store.write_bytes(store.read_bytes().replace(b"declined", b"accepted"))


def claim_a_newer_format(store: Path) -> None:
    with closing(sqlite3.connect(store)) as connection, connection:
        connection.execute("UPDATE errsift_store SET version = version + 1")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (change_a_sample, "fails its checksum"),
        (lambda store: os.truncate(store, store.stat().st_size // 2), "is damaged"),
        (lambda store: store.write_text("not a database\n" * 100), "is damaged"),
        (claim_a_newer_format, "written by a newer errsift"),
    ],
    ids=["changed", "cut", "replaced", "newer"],
)
def test_a_bad_store_stops_the_start_untouched(
    server: Server, harm: Callable[[Path], object], cause: str
) -> None:
    server.client.call("IngestLogs", tenant="a-sound-one", lines=["ERROR the oven is cold"])
    list(server.client.raw("IngestLogs", [batch("p", n) for n in range(20)]))
    server.stop()
    # The tenant that loads first has new settings to store.
    server.config_path.write_text("defaults: {levels: all}")
    harm(server.data_dir / "journal.db")
    before = files(server.data_dir)
    assert cause in server.failed_start()
    assert files(server.data_dir) == before


def test_a_second_server_on_the_folder_is_refused(server: Server, new_server: NewServer) -> None:
    assert "in use by another errsiftd" in new_server("--data-dir", server.data_dir).failed_start()
    server.client.call("IngestLogs", **batch("p", 0))
    assert total(server.client) == RECORDS_PER_BATCH


@pytest.mark.threads
def test_a_backup_taken_during_ingest_restores(server: Server, new_server: NewServer) -> None:
    restored = new_server()
    restored.data_dir.mkdir()
    with Traffic([server.address]) as traffic:
        wait_for(traffic.progress(100), "some batches")
        acknowledged = traffic.acknowledged
        cli("backup", restored.data_dir / "journal.db", "--server", server.address)
        wait_for(traffic.progress(50), "batches that the backup lacks")
    client = restored.start().client
    assert acknowledged * RECORDS_PER_BATCH <= total(client) < total(server.client)
    # It also knows which batches it has.
    list(client.raw("IngestLogs", traffic.batches()))
    assert categories(client) == categories(server.client)


def test_a_deleted_tenant_leaves_no_text_on_the_disk(server: Server) -> None:
    def found() -> list[bytes]:
        stored = b"".join(files(server.data_dir).values())
        return [word for word in (b"leaver", b"marzipan", b"declined") if word in stored]

    server.client.call("IngestLogs", tenant="leaver", lines=["ERROR the marzipan has run out"])
    server.client.call("IngestLogs", tenant="stayer", lines=["ERROR the oven is cold"])
    force_snapshot(server.client, "leaver")
    assert len(found()) == 3
    cli("tenants", "delete", "leaver", "--server", server.address)
    assert found() == []
    server.kill()
    client = server.start().client
    assert (total(client, "leaver"), total(client, "stayer")) == (0, 1)


@pytest.mark.parametrize(
    "store", sorted(stored_formats.STORES.glob("*")), ids=lambda s: str(s.name)
)
def test_the_stores_of_all_releases_open(store: Path, new_server: NewServer) -> None:
    stored_formats.check_store(store, new_server(config=stored_formats.CONFIG))


@pytest.mark.release_only
def test_a_store_of_this_build_opens(tmp_path: Path, new_server: NewServer) -> None:
    stored_formats.write_store(tmp_path / "store", tmp_path / "scratch")
    stored_formats.check_store(tmp_path / "store", new_server(config=stored_formats.CONFIG))
