"""`errsift ingest` on input that keeps coming, against a real server."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from harness import ERRSIFT, Server, cli, wait_for


def total(server: Server) -> int:
    categories = server.client.call("ClusterWindow")["categories"]
    return sum(int(category["count"]) for category in categories)


def append(log: Path, first: int, last: int) -> None:
    with log.open("a") as file:
        file.writelines(
            f'{{"level":"error","msg":"order {n} failed"}}\n' for n in range(first, last)
        )


@contextlib.contextmanager
def ingesting(server: Server, home: Path, *args: object) -> Iterator[subprocess.Popen[bytes]]:
    """Kills the process at the end, as a crash would."""
    command = [ERRSIFT, "ingest", *map(str, args), "--server", server.address]
    environment = {**os.environ, "XDG_STATE_HOME": str(home / "state")}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def test_each_line_counts_once_through_crashes_and_rotation(server: Server, tmp_path: Path) -> None:
    log = tmp_path / "app.log"
    append(log, 0, 150_000)
    with ingesting(server, tmp_path, log, "--follow"):
        wait_for(lambda: total(server) > 0, "the first batch")
    append(log, 150_000, 150_010)
    log.rename(tmp_path / "app.log.1")
    append(log, 150_010, 150_020)

    with ingesting(server, tmp_path, log, "--follow") as follower:
        wait_for(lambda: total(server) >= 150_020, "the rotated file")
        server.kill()
        log.write_text("")
        append(log, 150_020, 150_025)
        server.start()
        wait_for(lambda: total(server) >= 150_025, "the truncated file")
        follower.terminate()
        assert follower.wait(30) == 0
    assert total(server) == 150_025


def test_a_slow_pipe_is_sent_before_it_ends(server: Server, tmp_path: Path) -> None:
    with ingesting(server, tmp_path, "-") as process:
        assert process.stdin is not None
        for count in (1, 2):
            process.stdin.write(b"[ERROR][2026-03-01 10:00:00][pay] card declined\n")
            process.stdin.flush()
            wait_for(lambda count=count: total(server) == count, "the line")  # type: ignore[misc]
        process.stdin.close()
        assert process.wait(30) == 0


def test_what_cannot_be_followed_is_refused(server: Server, tmp_path: Path) -> None:
    (tmp_path / "wide.log").write_text("ERROR disk full\n", encoding="utf-16")
    state = {"XDG_STATE_HOME": str(tmp_path / "state")}
    for name, cause in (("absent.log", b"No such file"), ("wide.log", b"UTF-16")):
        command = ("ingest", tmp_path / name, "--follow", "--server", server.address)
        assert cause in cli(*command, env=state, code=1).stderr
