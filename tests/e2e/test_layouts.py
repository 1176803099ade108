"""Files as users really have them, through the real CLI."""

import bz2
import gzip
import json
import lzma
import os
import random
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import ERRSIFT, Json, Server, cli, cli_json, need

LOG = (
    "2026-03-01 10:00:00,100 [main] INFO  shop.App - the ERROR page is ready\n"
    "2026-03-01 10:01:00,200 [web-1] ERROR shop.Cart - could not price basket 17\n"
    "java.lang.IllegalStateException: 没有价格\n"
    "\tat shop.Cart.price(Cart.java:41)\n"
    "2026-03-01 10:02:00,300 [web-2] WARN  shop.Stock - only 3 left\n"
    "2026-03-01 10:03:00,400 [web-1] WARN  shop.Stock - only 2 left\n"
)


def essence(answer: Json) -> list[tuple[str, ...]]:
    keys = ("template", "count", "firstSeen", "lastSeen")
    return [tuple(category[key] for key in keys) for category in answer["categories"]]


def zstd(data: bytes) -> bytes:
    return subprocess.run([need("zstd")], input=data, capture_output=True, check=True).stdout


def each_line(wrap: Callable[[str], str]) -> bytes:
    return "".join(wrap(line) + "\n" for line in LOG.splitlines()).encode()


@pytest.fixture(scope="module")
def clean() -> list[tuple[str, ...]]:
    answer = cli_json("cluster", "-", stdin=LOG.encode())
    assert (answer["totalCount"], answer["skippedCount"]) == ("3", "1")
    assert [row[1] for row in essence(answer)] == ["2", "1"]
    return essence(answer)


COMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": zstd,
}

SAVED = {
    "crlf": LOG.replace("\n", "\r\n").encode(),
    "cr": LOG.replace("\n", "\r").encode(),
    "bom": LOG.encode("utf-8-sig"),
    "powershell": LOG.replace("\n", "\r\n").encode("utf-16"),
    "no last newline": LOG.rstrip().encode(),
    "blank lines": LOG.replace("\n2026", "\n\n2026").encode(),
    "colours": LOG.replace("WARN ", "\x1b[33mWARN\x1b[0m ").encode(),
    "banner": ("*** Shop 2.1 ***\nExported on Sunday\n\n" + LOG).encode(),
    "hole": bytes(100_000) + LOG.encode(),
    "kubectl": each_line(lambda line: f"[pod/shop-5f7/shop] {line}"),
    "compose": each_line(lambda line: f"\x1b[36mshop-1  |\x1b[0m {line}"),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_gives_the_same_however_it_was_saved(
    how: str, clean: object, tmp_path: Path
) -> None:
    (tmp_path / "log").write_bytes(SAVED[how])
    assert essence(cli_json("cluster", tmp_path / "log")) == clean


def test_other_encodings_are_named(clean: object) -> None:
    assert essence(cli_json("cluster", "-", "--encoding", "GBK", stdin=LOG.encode("gbk"))) == clean
    assert b"unknown encoding" in cli("cluster", "-", "--encoding", "runes", code=2).stderr
    assert b"--encoding" in cli("cluster", "-", stdin=LOG.encode("utf-16-le"), code=1).stderr


@pytest.mark.parametrize("name", COMPRESSORS)
def test_compressed_input_is_read_whole_or_refused(name: str, clean: object) -> None:
    compress = COMPRESSORS[name]
    joined = compress(LOG.encode()[:100]) + compress(LOG.encode()[100:])
    assert essence(cli_json("cluster", "-", stdin=joined)) == clean
    assert cli_json("cluster", "-", stdin=compress(b""))["categories"] == []

    rng = random.Random(1)
    whole = compress("".join(f"ERROR {rng.random()}\n" for _ in range(20_000)).encode())
    middle = len(whole) // 2
    flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]
    for damaged in (whole[:middle], whole[:-2], whole[:12], flipped, whole + b"more text\n"):
        done = cli("cluster", "-", stdin=damaged, code=1)
        assert f"{name} data is truncated or corrupt".encode() in done.stderr
        assert done.stdout == b""


def test_a_binary_file_is_named_and_skipped_only_in_a_folder(tmp_path: Path) -> None:
    (tmp_path / "old").mkdir()
    (tmp_path / "app.log").write_text(LOG)
    (tmp_path / "old/app.log.1.gz").write_bytes(gzip.compress(LOG.encode()))
    (tmp_path / ".hidden").write_text(LOG)
    (tmp_path / "dump").write_bytes(random.Random(1).randbytes(5000))
    assert b"dump: is binary" in cli("cluster", tmp_path / "dump", code=1).stderr
    done = cli("cluster", tmp_path, "--json")
    assert json.loads(done.stdout)["totalCount"] == "6"
    assert b"dump: is binary" in done.stderr


def test_the_layout_is_shown_and_can_be_chosen() -> None:
    assert b"layout log4j" in cli("cluster", "-", stdin=LOG.encode()).stderr
    assert cli_json("cluster", "-", "--layout", "plain", stdin=LOG.encode())["totalCount"] == "5"
    assert b"log4j" in cli("cluster", "-", "--layout", "log5j", code=2).stderr


def test_times_with_no_zone_are_the_senders() -> None:
    text = LOG.encode()
    local = cli_json("cluster", "-", stdin=text, env={"TZ": "Asia/Shanghai"})
    named = cli_json("cluster", "-", "--timezone", "Asia/Shanghai", stdin=text)
    assert essence(local) == essence(named)
    assert essence(named)[0][2].startswith("2026-03-01T02:02:00")


def test_a_date_with_no_year_is_placed_by_the_files_time(tmp_path: Path) -> None:
    log = tmp_path / "syslog"
    log.write_text("Dec 31 23:59:00 elm cron[1]: late\nJan  1 00:01:00 elm cron[1]: late\n")
    os.utime(log, (1_704_070_800, 1_704_070_800))  # 2024-01-01T01:00:00Z
    [(_, _, first, last)] = essence(cli_json("cluster", log))
    assert (first, last) == ("2023-12-31T23:59:00Z", "2024-01-01T00:01:00Z")


def test_a_server_reads_every_chunk_of_a_csv_file(server: Server, tmp_path: Path) -> None:
    rows = 'warn,"no stock\nerror,for item 7"\n' * 100_000
    (tmp_path / "export.csv").write_text("level,message\n" + rows)
    cli("ingest", tmp_path / "export.csv", "--server", server.address)
    answer = cli_json("cluster", "--server", server.address)
    assert [row[1] for row in essence(answer)] == ["100000"]


@pytest.mark.release_only
def test_a_line_with_no_end_is_counted_once_in_little_memory() -> None:
    command = [ERRSIFT, "cluster", "-", "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin is not None and process.stdout is not None
        for _ in range(300):
            process.stdin.write(b"endless " * (1 << 17))
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.stdin.write(b"\nthe next line\n")
        process.stdin.close()
        assert json.load(process.stdout)["totalCount"] == "2"
    assert int(status.split("VmHWM:")[1].split()[0]) < 128 << 10
