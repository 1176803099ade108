"""The errsift command on files."""

import csv
import fcntl
import io
import os
import pty
import random
import struct
import subprocess
import termios
import unicodedata
from pathlib import Path

import pytest
from harness import ERRSIFT, ERRSIFTD, Server, cli, cli_json, counts

LINES = [
    "[ERROR][2026-03-01 10:00:01][pay] gateway timed out for order 1041",
    "[INFO][2026-03-01 10:00:02][pay] order 1042 was paid",
    "[WARNING][2026-03-01 10:01:30][stock] only 3 items left",
    "[ERROR][2026-03-01 10:02:59][cart] gateway timed out for order 77",
    "[ERROR][2026-03-01 10:05:00][pay] gateway timed out for order 9",
]
TIMED_OUT = "gateway timed out for order <*>"
FEW_LEFT = "only <*> items left"


@pytest.fixture
def log(tmp_path: Path) -> Path:
    path = tmp_path / "app.log"
    path.write_text("\n".join(LINES) + "\n")
    return path


def on_terminal(*args: object, columns: int) -> str:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))
    subprocess.run([ERRSIFT, *map(str, args)], stdout=theirs, check=True)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as screen:
        return (screen.read(1 << 16) or b"").decode().replace("\r\n", "\n")


def test_json_has_the_public_fields(log: Path) -> None:
    answer = cli_json("cluster", log)
    assert (answer["totalCount"], answer["skippedCount"]) == ("4", "1")
    assert list(counts(answer).items()) == [(TIMED_OUT, 3), (FEW_LEFT, 1)]
    first = answer["categories"][0]
    assert first["sample"] == "gateway timed out for order 1041"
    assert first["firstSeen"] == "2026-03-01T10:00:01Z"
    assert first["lastSeen"] == "2026-03-01T10:05:00Z"
    assert first["histogram"] == ["1", "0", "1", "0", "0", "1"]


def test_a_file_a_pipe_and_a_server_agree(log: Path, server: Server) -> None:
    expected = cli_json("cluster", log)["categories"]
    assert cli_json("cluster", "-", stdin=log.read_bytes())["categories"] == expected
    assert cli_json("cluster", stdin=log.read_bytes())["categories"] == expected
    remote = ["--server", server.address, "--tenant", "shop"]
    cli("ingest", log, *remote)
    fields = ("id", "template", "sample", "count", "firstSeen", "lastSeen", "services")
    served = cli_json("cluster", *remote)["categories"]
    assert [[c[f] for f in fields] for c in served] == [[c[f] for f in fields] for c in expected]
    assert cli("label", log, *remote).stdout == cli("label", log).stdout
    assert cli("label", "-", *remote, stdin=b"never seen before\n").stdout == b"?\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--levels", "all"], {TIMED_OUT: 3, FEW_LEFT: 1, "order <*> was paid": 1}),
        (["--levels", "error"], {TIMED_OUT: 3}),
        (
            ["--from", "2026-03-01T10:01:59Z", "--to", "2026-03-01 10:05"],
            {TIMED_OUT: 1, FEW_LEFT: 1},
        ),
        (["--last", "2m", "--to", "2026-03-01T11:06:00+01:00"], {TIMED_OUT: 1}),
        (["--last", "30m"], {}),
        (["--service", "cart", "--service", "stock"], {TIMED_OUT: 1, FEW_LEFT: 1}),
        (["--min-level", "error"], {TIMED_OUT: 3}),
        (["--text", "ITEMS"], {FEW_LEFT: 1}),
        (["--profile", "paper"], {"gateway timed out for order": 3, "only items left": 1}),
    ],
)
def test_options_select(log: Path, options: list[str], expected: dict[str, int]) -> None:
    answer = cli_json("cluster", log, *options)
    assert counts(answer) == expected
    assert int(answer["totalCount"]) == sum(expected.values())


def test_top_still_counts_the_rest(log: Path) -> None:
    answer = cli_json("cluster", log, "--top", 1)
    assert (counts(answer), answer["remainderCount"], answer["totalCount"]) == (
        {TIMED_OUT: 3},
        "1",
        "4",
    )


def test_times_with_no_zone_are_the_senders(log: Path, server: Server) -> None:
    tokyo = {"TZ": "Asia/Tokyo"}
    cli("ingest", log, "--server", server.address, env=tokyo)
    for answer in (
        cli_json("cluster", log, env=tokyo),
        cli_json("cluster", log, env={"TZ": "JST-9"}),
        cli_json("cluster", log, "--timezone", "+09:00"),
        cli_json("cluster", "--server", server.address),
    ):
        assert answer["categories"][0]["firstSeen"] == "2026-03-01T01:00:01Z"


@pytest.mark.threads
def test_label_and_grep_keep_the_order_of_a_file_of_many_chunks(tmp_path: Path) -> None:
    rng = random.Random(1)
    kinds = [rng.choice(["the disk is full", "the login was refused"]) for _ in range(4000)]
    lines = [f"{kind} at {n} {'7' * 1000}" for n, kind in enumerate(kinds)]
    path = tmp_path / "long.log"
    path.write_text("\n".join(lines))
    labels = cli("label", path, "--threads", 3).stdout.decode().split()
    assert [label == labels[0] for label in labels] == [kind == kinds[0] for kind in kinds]
    found = cli("grep", labels[0], path, "--threads", 3).stdout.decode().splitlines()
    assert found == [line for line in lines if line.startswith(kinds[0])]


def test_label_grep_and_show_agree_with_cluster(log: Path) -> None:
    big, small = (c["id"] for c in cli_json("cluster", log)["categories"])
    labels = [big, "-", small, big, big]
    assert cli("label", log).stdout.decode().split() == labels
    assert cli("label", "-", stdin=log.read_bytes()).stdout.decode().split() == labels
    assert cli("grep", big[:8], log).stdout.decode().splitlines() == [LINES[0], *LINES[3:]]
    shown = cli_json("show", big, log)
    assert shown["category"]["services"] == [
        {"value": "pay", "count": "2"},
        {"value": "cart", "count": "1"},
    ]
    assert [s["message"].split()[-1] for s in shown["samples"]] == ["1041", "77", "9"]
    assert b"estimated from 3 samples" in cli("show", big, log).stdout


def test_show_tells_one_dead_host_from_forty_and_counts_codes_exactly(tmp_path: Path) -> None:
    chance = random.Random(1)
    path = tmp_path / "hosts.log"
    with path.open("w") as out:
        for i in range(3000):
            print(f"replica 10.0.0.7 is behind by {i} rows", file=out)
            print(
                f"upstream 10.0.1.{chance.randrange(40)} answered with status {503 - (i % 3 == 0)}",
                file=out,
            )
    shown = {
        c["template"].split()[0]: cli_json("show", c["id"], path)
        for c in cli_json("cluster", path)["categories"]
    }
    assert [v["value"] for v in shown["replica"]["slots"][0]["estimatedValues"]] == ["10.0.0.7"]
    assert shown["upstream"]["slots"][0]["distinctCount"] > 10
    assert shown["upstream"]["category"]["codes"] == [
        {"value": "503", "count": "2000"},
        {"value": "502", "count": "1000"},
    ]


def test_explain_shows_the_steps_and_hides_secrets() -> None:
    line = LINES[0] + " password=made-up-Secret1"
    answer = cli_json("explain", line)
    assert answer["steps"][0]["name"] == "layout"
    assert answer["template"].startswith(TIMED_OUT)
    assert "gateway" in [feature["word"] for feature in answer["features"]]
    assert b"Secret" not in cli("explain", line).stdout


@pytest.mark.parametrize("columns", [80, 140])
def test_the_table_fits_the_terminal_and_escapes_controls(tmp_path: Path, columns: int) -> None:
    path = tmp_path / "odd.log"
    path.write_text(
        "bell \x07 title \x1b]0;x\x07 flip \u202e c1 \x9b\n"
        + "数据库连接失败，请稍后重试" * 20
        + "\n"
    )
    table = on_terminal("cluster", path, columns=columns)
    for line in table.splitlines():
        assert sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line) <= columns, line
    assert "…" in table
    odd = cli("label", path).stdout.split()[0].decode()
    for screen in (
        table,
        on_terminal("show", odd, path, columns=columns),
        on_terminal("grep", odd, path, columns=columns),
    ):
        assert "bell" in screen
        assert not set(screen) & set("\x07\x1b\u202e\x9b")


def test_csv_cells_stay_text() -> None:
    text = cli("cluster", "-", "--csv", stdin=b'=cmd|"calc", said the log\n').stdout.decode()
    (row,) = csv.DictReader(io.StringIO(text))
    assert (row["count"], row["sample"]) == ("1", '\'=cmd|"calc", said the log')


@pytest.mark.parametrize(
    ("content", "total"),
    [(b"", 0), (b"\n\n", 0), (b"bad \xff\xfe bytes\nnul \x00 inside\nlast", 3)],
)
def test_odd_bytes_are_ordinary_input(content: bytes, total: int, server: Server) -> None:
    assert cli_json("cluster", "-", stdin=content)["totalCount"] == str(total)
    cli("ingest", "-", "--server", server.address, stdin=content)
    assert cli_json("cluster", "--server", server.address)["totalCount"] == str(total)


@pytest.mark.parametrize(
    ("args", "code", "cause"),
    [
        (["cluster", "no-such.log"], 1, "no-such.log"),
        (["cluster", "LOG", "--config", "no-such.yaml"], 1, "no-such.yaml"),
        (["cluster", "--server", "CLOSED"], 1, "cannot reach"),
        (["ingest", "LOG", "--server", "CLOSED"], 1, "cannot reach"),
        (["show", "abcdef", "LOG"], 1, "no category has the id abcdef"),
        (["cluster", "LOG", "--from", "2026-03-02", "--to", "2026-03-01"], 2, "reversed"),
        (["cluster", "LOG", "--from", "yesterday-ish"], 2, "--from"),
        (["cluster", "LOG", "--last", "soon"], 2, "--last"),
        (["cluster", "LOG", "--threads", "0"], 2, "--threads"),
        (["cluster", "LOG", "--levels", "loud"], 2, "--levels"),
        (["cluster", "LOG", "--layout", "nope"], 2, "nope"),
        (["cluster", "LOG", "--timezone", "../../etc/passwd"], 2, "time zone"),
        (["cluster", "LOG", "--nonsense"], 2, "--nonsense"),
        (["cluster", "LOG", "--server", "CLOSED"], 2, "not both"),
        (["cluster", "--server", "CLOSED", "--profile", "paper"], 2, "tenant's settings"),
        (["cluster"], 2, "name the log files"),
        (["ingest", "LOG"], 2, "--server"),
    ],
)
def test_bad_input_gets_one_line(
    log: Path, closed_address: str, args: list[str], code: int, cause: str
) -> None:
    done = cli(*({"LOG": log, "CLOSED": closed_address}.get(arg, arg) for arg in args), code=code)
    (line,) = done.stderr.decode().splitlines()
    assert cause in line
    assert done.stdout == b""


@pytest.mark.parametrize("program", [ERRSIFT, ERRSIFTD])
def test_no_library_is_loaded_from_the_current_folder(program: str, tmp_path: Path) -> None:
    (tmp_path / "libz.so.1").write_text("not a library")
    subprocess.run([program, "--version"], cwd=tmp_path, check=True, capture_output=True)


def test_a_full_output_is_a_failure(log: Path) -> None:
    with open("/dev/full", "w") as full:
        done = subprocess.run([ERRSIFT, "cluster", log], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert b"cannot write the output" in done.stderr
