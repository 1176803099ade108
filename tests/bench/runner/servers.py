"""The sections that time a server, with the sender on the same machine."""

import itertools
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from .bench import Bench, Input, expect_count, fastest
from .files import MOST_MIB
from .processes import BenchError, Run, Server, background, run, serve
from .results import Row

DAY_MINUTES = 24 * 60
WINDOW_RECORDS = 45_000_000


def ingest(bench: Bench) -> Iterator[Row]:
    """`errsift ingest FILE` into a durable server"""

    def send(source: Input, *, durable: bool) -> tuple[Run, float, float]:
        with bench.server(durable=durable) as server:
            runs = []

            def once() -> Run:
                runs.append(run([bench.cli, "ingest", source.path, "--server", server.grpc]))
                return runs[-1]

            source.warm()
            best = fastest(once)
            cpu_seconds = server.cpu_seconds() / len(runs)
            sent = source.records and source.records * len(runs)
            expect_count(bench.ask(server).json()["totalCount"], sent)
            return best, cpu_seconds, server.peak_mib()

    for name, source in bench.main_inputs().items():
        timed, cpu_seconds, peak_mib = send(source, durable=True)
        in_memory = send(source, durable=False)[0]
        yield (
            Row(name)
            .speed(
                source.size / timed.seconds, bench.peer_speed(source), 4 if source.records else 3
            )
            .add("× `--in-memory`", in_memory.seconds / timed.seconds, least=0.8)
            .add("server CPU s/GB", cpu_seconds / source.size * 1e9)
            .add("server MiB", peak_mib, most=MOST_MIB)
        )


def interface_row(bench: Bench, content: str, mode: str, batch: int, streams: int) -> Row:
    source = bench.workload(content)
    # Whole batches only, since the client repeats the ones it prepared.
    records = max(1, (source.records or 0) // batch) * batch
    flags = ["--content", content, "--batch", batch, "--streams", streams, "--records", records]
    flags += ["--seconds", min(1.0, 4 * bench.scale)]

    def send() -> tuple[dict[str, float], float, float]:
        with bench.server() as server:
            sent = run(bench.load(server, mode, *flags)).json()
            cpu_seconds, peak_mib = server.cpu_seconds(), server.peak_mib()
            expect_count(bench.ask(server).json()["totalCount"], sent["records"])
        return sent, cpu_seconds, peak_mib

    # The fastest of two, as a file's time is for runs of this length.
    sent, cpu_seconds, peak_mib = max(
        send(), send(), key=lambda each: each[0]["bytes"] / each[0]["seconds"]
    )
    row = Row(f"{mode}, {batch:,} {content} × {streams}")
    row.speed(
        sent["bytes"] / sent["seconds"], bench.peer_speed(source), 2 if batch >= 100 else None
    )
    row.add("thousand records/s", sent["records"] / sent["seconds"] / 1e3)
    return row.add("server CPU s/GB", cpu_seconds / sent["bytes"] * 1e9).add("server MiB", peak_mib)


def grpc(bench: Bench) -> Iterator[Row]:
    """`IngestLogs`: field, records a batch × streams"""
    for mode in ("lines", "records", "chunk"):
        for batch, streams in itertools.product((1, 100, 10_000), (1, 500)):
            yield interface_row(bench, "short", mode, batch, streams)
        for batch, streams in ((100, 1), (100, 500), (10_000, 1)):
            yield interface_row(bench, "long", mode, batch, streams)


def requests(bench: Bench) -> Iterator[Row]:
    """OTLP and HTTP: records a request × connections, each waiting for its answer"""
    for mode in ("otlp", "otlp-http", "http"):
        for content, batch, streams in (
            ("short", 1, 64),
            ("short", 100, 64),
            ("short", 10_000, 4),
            ("long", 100, 16),
        ):
            yield interface_row(bench, content, mode, batch, streams)


def query_row(bench: Bench, name: str, server: Server, **most: float) -> tuple[Row, float]:
    flags = ["--queries", 200, "--seconds", 8]
    times = [each * 1e3 for each in run(bench.load(server, "query", *flags)).json()["seconds"]]
    median = statistics.median(times)
    row = Row(name).add("median ms", median, most=most.get("median"))
    return row.add("p99 ms", sorted(times)[len(times) * 99 // 100], most=most.get("p99")), median


def fill_fortnight(bench: Bench, folder: Path, workload: list[object], *, aged: bool) -> int:
    """Returns the number of records. In an aged store, all but two days are rolled up to hours."""
    daemon = bench.programs / "errsiftd"
    per_day = max(1000, int(1_500_000 * bench.scale))
    config = bench.scratch / "aging.yaml"
    config.write_text("defaults: {minute_retention: 1s}\n")
    for first_day, days in ((0, 12), (12, 2)):
        aging = aged and first_day == 0
        with serve(
            daemon, "--data-dir", folder, *(["--config", config] if aging else [])
        ) as server:
            span = ["--later", first_day * DAY_MINUTES, "--minutes", days * DAY_MINUTES]
            run(
                bench.load(
                    server, "chunk", *workload, *span, "--records", days * per_day, "--fresh"
                )
            )
            time.sleep(4 if aging else 0)
    return 14 * per_day


def queries(bench: Bench) -> Iterator[Row]:
    """`ClusterWindow` over 14 days of 1,000 categories"""
    workload = ["--content", "short", "--kinds", 1000]
    last_days = [*workload, "--later", 12 * DAY_MINUTES, "--minutes", 2 * DAY_MINUTES]
    for kind in ("aged", "backfilled"):
        with bench.data_folder() as folder:
            records = fill_fortnight(bench, folder, workload, aged=kind == "aged")
            stored_mb = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            start = time.perf_counter()
            with serve(bench.programs / "errsiftd", "--data-dir", folder) as server:
                answer = bench.ask(server)
                started = time.perf_counter() - start
                expect_count(answer.json()["totalCount"], records)
                name = f"{kind}: start to first answer, {records:,} records in {stored_mb:.0f} MB"
                yield Row(name).add("median ms", started * 1e3)
                row, idle = query_row(bench, f"{kind}: idle", server, median=50)
                yield row
                for name, tenant in (("another tenant floods", "flood"), ("own flood", "default")):
                    flood = ["--tenant", tenant, "--records", 10**12, "--batch", 5000]
                    with background(
                        bench.load(server, "chunk", *last_days, *flood, "--streams", 4)
                    ):
                        time.sleep(0.5)
                        row, median = query_row(bench, f"{kind}: {name}", server, p99=200)
                    yield row.add("× idle", median / idle, most=2 if tenant == "flood" else None)


def window(bench: Bench) -> Iterator[Row]:
    """The published window, made while it is sent"""
    records = max(1000, int(WINDOW_RECORDS * bench.scale))
    with bench.server() as server:
        flags = ["--records", records, "--fresh", "--batch", 500, "--streams", 2]
        sent = run(bench.load(server, "chunk", *flags)).json()
        cpu_seconds = server.cpu_seconds()
        answer = bench.ask(server)
        peak_mib = server.peak_mib()
    # Which kind a record is does not depend on its content, so short lines give the true counts.
    counts = bench.scratch / "window.counts"
    generate = [bench.programs / "errsift-workload", "--content", "short", "--records", records]
    run(["sh", "-c", '"$@" >/dev/null', "sh", *generate, "--counts", counts])
    true_counts = sorted(int(line.split()[1]) for line in counts.read_text().splitlines())
    if sorted(int(each["count"]) for each in answer.json()["categories"]) != true_counts:
        raise BenchError("the categories' counts are not those of the generator's kinds")
    yield (
        Row(f"{records:,} records, {sent['bytes'] / 1e9:.0f} GB, {len(true_counts)} exact counts")
        .add("seconds", sent["seconds"])
        .add("server CPU s", cpu_seconds)
        .add("server MiB", peak_mib, most=MOST_MIB)
        .add("query ms", answer.seconds * 1e3)
    )
