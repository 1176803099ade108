"""The sections that time the CLI on files."""

import json
import random
import shlex
import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .bench import Bench, Input, expect_count, fastest
from .processes import Run, run
from .results import Row

MOST_MIB = 256
LAYOUTS = ("plain", "log4j", "json", "logfmt", "cri", "docker", "syslog", "klog", "csv")

# Rules as operators write them. The workload holds parts of some, and the last one matches.
OPERATOR_RULES = (
    r"tenant-[a-z]+-shard",
    r"(?i)sku_[A-Z]{4,}",
    r"queue \S+ is paused",
    r"bucket=[a-z.-]+",
    r"voucher [A-Z]{8}",
    r"(?:alpha|beta|canary)-pool-\w+",
    r"customer '[^']*'",
    r"订单备注[^，]*",
    r"order_id=\d+ was refunded",
    r"zookeeper session \w+",
)


def file_row(bench: Bench, name: str, source: Input, timed: Run, least: float | None) -> Row:
    return Row(name).speed(source.size / timed.seconds, bench.peer_speed(source), least)


def cluster(bench: Bench) -> Iterator[Row]:
    """`errsift cluster FILE`"""
    for name, source in bench.main_inputs().items():
        timed = bench.cluster(source)
        floor = fastest(partial(run, ["wc", "-l", source.path]))
        peer = bench.peer(source)
        row = file_row(bench, name, source, timed, 12 if source.records else 8)
        row.add("peak MiB", timed.peak_mib, most=MOST_MIB)
        row.add("peer GB/s", source.size / peer.seconds / 1e9 if peer else None)
        row.add("peer MiB", peer.peak_mib if peer else None)
        yield row.add("`wc -l` GB/s", source.size / floor.seconds / 1e9)


def layouts(bench: Bench) -> Iterator[Row]:
    """Other layouts"""
    cases = [("short", layout) for layout in LAYOUTS] + [("long", "json"), ("long", "cri")]
    for content, layout in cases:
        source = bench.workload(content, 200, layout)
        timed = bench.cluster(source)
        row = file_row(bench, f"{layout}, {content} lines", source, timed, 2)
        yield row.add("peak MiB", timed.peak_mib, most=MOST_MIB)


def contents(bench: Bench) -> Iterator[Row]:
    """Other contents, and the paper profile"""
    for name, source, flags, least in (
        ("stack traces", bench.workload("stack", 200, "log4j"), [], 2),
        ("Chinese text", bench.workload("cjk", 200), [], 2),
        ("all messages unique", bench.workload("unique", 30), [], None),
        ("paper profile, long lines", bench.workload("long"), ["--profile", "paper"], 1),
        ("paper profile, short lines", bench.workload("short"), ["--profile", "paper"], 1),
    ):
        timed = bench.cluster(source, *flags)
        yield file_row(bench, name, source, timed, least).add("peak MiB", timed.peak_mib)


def sources(bench: Bench) -> Iterator[Row]:
    """Pipes and compressed files, in uncompressed bytes"""
    source = bench.workload("short", 200)

    def shell(script: str, *words: object) -> Run:
        line = script.format(*(shlex.quote(str(word)) for word in words))
        return fastest(lambda: run(["sh", "-c", line]))

    piped = shell("cat {} | {} cluster - --json", source.path, bench.cli)
    expect_count(piped.json()["totalCount"], source.records)
    yield file_row(bench, "pipe", source, piped, 2)
    for tool, suffix in (("gzip", ".gz"), ("zstd", ".zst")):
        run([tool, "-1", "-k", "-f", source.path])
        packed = Input(Path(f"{source.path}{suffix}"), source.records)
        row = file_row(bench, tool, source, bench.cluster(packed), None)
        alone = shell("{} -t {}", tool, packed.path)
        yield row.add("decompressing alone, GB/s", source.size / alone.seconds / 1e9)


def variants(bench: Bench) -> Iterator[Row]:
    """Operator rules, AVX2 and input size"""
    config = bench.scratch / "rules.yaml"
    rules = [{"match": rule, "replace": "value"} for rule in OPERATOR_RULES]
    config.write_text(json.dumps({"defaults": {"grouping": {"rules": rules}}}, ensure_ascii=False))
    for content in ("long", "short"):
        source = bench.workload(content)
        plain = bench.cluster(source)
        # The difference is smaller than the machine's drift, so the runs take turns.
        once = partial(bench.cluster_once, source)
        with_rules = statistics.median(
            once("--config", config).seconds / once().seconds for _ in range(9)
        )
        tenth = bench.cluster(bench.workload(content, 100))
        row = (
            Row(f"{content} lines")
            .add("time with ten rules, ×", with_rules, most=1.2)
            .add("time for 10 × the input, ×", plain.seconds / tenth.seconds, most=11)
            .add("memory for it, ×", plain.peak_mib / tenth.peak_mib)
        )
        # Without this, every run takes the AVX2 path.
        if "avx512_vbmi2" in Path("/proc/cpuinfo").read_text():
            avx2 = bench.cluster(source, simd="avx2")
            row.add("speed on AVX2, ×", plain.seconds / avx2.seconds, least=0.5)
        yield row


def write_calls(path: Path, services: int, minutes: int) -> None:
    """A tree of services, whose last one slows its callers down in the last three minutes."""
    noise = random.Random(1)
    slowed = {((services >> up) or 1) for up in range(services.bit_length())}
    with path.open("w") as out:
        out.write("time,caller,callee,requests,errors,latency_ms\n")
        for minute in range(minutes):
            time = f"2026-03-01T{minute // 60:02}:{minute % 60:02}:00Z"
            for callee in range(1, services + 1):
                caller = f"s{callee // 2}" if callee > 1 else ""
                delay = 400 if callee in slowed and minute >= minutes - 3 else 0
                latency = noise.gauss(50, 2) + delay
                out.write(f"{time},{caller},s{callee},{noise.randint(950, 1050)},0,{latency:.1f}\n")


def commands(bench: Bench) -> Iterator[Row]:
    """Other commands, from start to exit"""

    def row(name: str, *words: object, runs: int = 3, most: float | None = None) -> Row:
        times = [run([bench.cli, *words]).seconds for _ in range(runs)]
        return Row(name).add("median ms", statistics.median(times) * 1e3, most=most)

    for content in ("short", "long"):
        small = bench.generate(f"small-{content}", "--content", content, "--records", 1000)
        yield row(f"`cluster`, 1,000 {content} lines", "cluster", small.path, runs=21, most=30)
    first, second = bench.workload("short", 100), bench.workload("short", 200)
    size = f"{second.size / 1e6:.0f} MB of short lines"
    yield row(f"`cluster`, {size}", "cluster", second.path)
    yield row("`label`, the same", "label", second.path)
    largest = bench.cluster(second).json()["categories"][0]["id"]
    yield row("`show`, the same", "show", largest, second.path)
    yield row("`diff`, the same and half as much", "diff", first.path, second.path)
    calls = bench.scratch / "calls.csv"
    write_calls(calls, services=1000, minutes=120)
    question = ["--calls", calls, "--entry", "s1", "--at", "2026-03-01T02:00:00Z"]
    yield row("`rootcause`, 1,000 services for two hours", "rootcause", *question)
