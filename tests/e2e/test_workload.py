"""The generator's kinds come back as categories, whatever the order, threads or layout."""

import random
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from harness import BIN, Server, cli, cli_json, counts

KINDS = 270


def generate(folder: Path, records: int, *flags: str) -> tuple[Path, list[str]]:
    """A log, and the true kind of each record."""
    log, labels = folder / "workload.log", folder / "labels"
    command = [str(BIN / "errsift-workload"), f"--records={records}", f"--labels={labels}", *flags]
    log.write_bytes(subprocess.check_output(command))
    return log, labels.read_text().split()


def test_the_workload_is_as_published_and_seeded(tmp_path: Path) -> None:
    log, kinds = generate(tmp_path, 10_000)
    text = log.read_bytes()
    assert len(text) / 10_000 == pytest.approx(2200, rel=0.03)
    top = sum(count for _, count in Counter(kinds[KINDS:]).most_common(15))
    assert top / (10_000 - KINDS) == pytest.approx(0.74, abs=0.015)
    assert generate(tmp_path, 10_000)[0].read_bytes() == text
    assert generate(tmp_path, 10_000, "--seed=2")[0].read_bytes() != text


@pytest.mark.release_only
@pytest.mark.parametrize(
    ("content", "layout"),
    [
        ("long", "bracket"),
        ("long", "json"),
        ("short", "bracket"),
        ("short", "csv"),
        ("cjk", "logfmt"),
        ("stack", "log4j"),
        ("stack", "cri"),
    ],
)
def test_each_kind_is_one_category(tmp_path: Path, content: str, layout: str) -> None:
    log, kinds = generate(tmp_path, 4000, f"--content={content}", f"--layout={layout}")
    ids = cli("label", log).stdout.decode().split()
    assert len(set(zip(kinds, ids, strict=True))) == len(set(ids)) == KINDS
    found = {c["id"]: int(c["count"]) for c in cli_json("cluster", log)["categories"]}
    assert found == Counter(ids)


@pytest.mark.threads
@pytest.mark.parametrize("profile", ["default", "paper"])
def test_order_and_threads_change_no_group(tmp_path: Path, profile: str) -> None:
    log, _ = generate(tmp_path, 4000)

    def groups(threads: int) -> list[tuple[str, str, str]]:
        answer = cli_json("cluster", log, "--threads", threads, "--profile", profile)
        assert int(answer["totalCount"]) == 4000
        return [(c["id"], c["template"], c["count"]) for c in answer["categories"]]

    expected = groups(1)
    assert groups(5) == expected
    lines = log.read_bytes().splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    log.write_bytes(b"".join(lines))
    assert groups(3) == expected


@pytest.mark.parametrize("mode", ["lines", "records", "chunk", "otlp", "otlp-http", "http"])
def test_many_streams_give_what_the_file_gives(tmp_path: Path, server: Server, mode: str) -> None:
    log, _ = generate(tmp_path, 3000, "--content=short")
    flags = ["--records=3000", "--content=short", "--batch=70", "--streams=8", "--fresh"]
    address = server.http_address if "http" in mode else server.address
    load = [str(BIN / "errsift-load"), f"--server={address}", f"--mode={mode}", *flags]
    subprocess.run(load, check=True, timeout=120)
    assert counts(server.client.call("ClusterWindow")) == counts(cli_json("cluster", log))
