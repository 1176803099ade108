"""The benchmark's command line."""

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from . import files, report, servers
from .bench import Bench
from .processes import BenchError, run
from .results import Row

ROOT = Path(__file__).resolve().parents[3]

# A section's docstring is its title.
SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    section.__name__: section
    for section in (
        files.cluster,
        servers.ingest,
        files.layouts,
        files.contents,
        files.sources,
        files.variants,
        files.commands,
        servers.grpc,
        servers.requests,
        servers.queries,
        servers.window,
    )
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Times errsift's programs in ERRSIFT_BIN (default: build/release/bin).",
        epilog="Exits with 1 if a program fails or miscounts. A missed target is only marked.",
    )
    names = f"all, or any of {', '.join(SECTIONS)} (default: all but window)"
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=names)
    parser.add_argument("--peer", type=Path, metavar="SQL", help="DuckDB's query; it reads $LOG")
    parser.add_argument("--real-logs", type=Path, metavar="DIR", help="log files to repeat to 1 GB")
    parser.add_argument("--scale", type=float, default=1, help="multiplies all sizes (default: 1)")
    parser.add_argument("--update-docs", action="store_true", help="rewrite docs/benchmarks.*")
    arguments = parser.parse_args()
    if arguments.sections == ["all"]:
        arguments.sections = list(SECTIONS)
    arguments.sections = arguments.sections or [name for name in SECTIONS if name != "window"]
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section is called {min(unknown)}")
    if arguments.scale <= 0:
        parser.error("--scale must be above 0")
    if arguments.peer and not (arguments.peer.is_file() and shutil.which("duckdb")):
        parser.error("--peer needs a file, and duckdb on the PATH (conda-forge: duckdb-cli)")
    if arguments.real_logs and not any(arguments.real_logs.glob("*")):
        parser.error(f"{arguments.real_logs} holds no files")
    if arguments.update_docs and not (arguments.peer and arguments.scale == 1):
        parser.error("--update-docs needs --peer and the full scale")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    programs = Path(os.environ.get("ERRSIFT_BIN", ROOT / "build/release/bin"))
    if not (programs / "errsift-load").is_file():
        print(f"{programs} has no errsift-load: build first, or set ERRSIFT_BIN", file=sys.stderr)
        return 1
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # for 500 connections

    blocks: dict[str, str] = {}
    failed = False
    with tempfile.TemporaryDirectory(prefix="errsift-bench-") as scratch:
        bench = Bench(programs, Path(scratch), arguments.scale, arguments.peer, arguments.real_logs)
        for name in arguments.sections:
            start = time.monotonic()
            rows: list[Row] = []
            try:
                rows.extend(SECTIONS[name](bench))
            except BenchError as error:
                failed = True
                print(f"{name} failed: {error}", file=sys.stderr)
            else:
                blocks[name] = report.section_text(str(SECTIONS[name].__doc__), rows)
            print(report.section_text(str(SECTIONS[name].__doc__), rows), flush=True)
            missed = sum(row.misses for row in rows)
            print(f"{name}: {time.monotonic() - start:.0f} s, {missed} missed\n", file=sys.stderr)

    if arguments.update_docs:
        version = run(["duckdb", "--version"]).output.decode().split()[0]
        report.update_docs(
            ROOT / "docs/benchmarks.md", {**blocks, "peer": f"The peer is DuckDB {version}.\n"}
        )
    return int(failed)
