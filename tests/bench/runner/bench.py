"""What the sections share: the programs, the inputs, the peer and the repeating of runs."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from .processes import BenchError, Command, Run, Server, run, serve

# A measurement is the fastest of three runs, or of fewer once they have taken this many seconds.
ENOUGH_SECONDS = 2.0


@dataclass(frozen=True)
class Input:
    path: Path
    records: int | None  # None for real logs

    @property
    def size(self) -> int:
        return self.path.stat().st_size

    def warm(self) -> None:
        """Brings it back into the page cache, from which some machines drop idle files."""
        run(["wc", "-l", self.path])


def fastest(measure: Callable[[], Run]) -> Run:
    runs = [measure()]
    while len(runs) < 3 and sum(each.seconds for each in runs) < ENOUGH_SECONDS:
        runs.append(measure())
    return min(runs, key=lambda each: each.seconds)


def expect_count(found: object, expected: int | None) -> None:
    if expected is not None and int(str(found)) != expected:
        raise BenchError(f"errsift counted {found} records of {expected}")


@dataclass
class Bench:
    programs: Path
    scratch: Path
    scale: float
    peer_query: Path | None
    real_logs: Path | None
    _inputs: dict[str, Input] = field(default_factory=dict)
    _peer_runs: dict[Path, Run] = field(default_factory=dict)

    @property
    def cli(self) -> Path:
        return self.programs / "errsift"

    def generate(self, name: str, *flags: object) -> Input:
        """The generator's output for these flags, made once and left in the page cache."""
        if name not in self._inputs:
            path, counts = self.scratch / f"{name}.log", self.scratch / "counts"
            with path.open("wb") as out:
                command = [self.programs / "errsift-workload", "--counts", counts, *flags]
                subprocess.run([str(word) for word in command], stdout=out, check=True)
            records = sum(int(line.split()[1]) for line in counts.read_text().splitlines())
            self._keep(name, Input(path, records))
        return self._inputs[name]

    def workload(self, content: str, megabytes: float = 1000, layout: str = "bracket") -> Input:
        flags = ["--content", content, "--layout", layout, "--megabytes", megabytes * self.scale]
        return self.generate(f"{content}-{layout}-{megabytes}", *flags)

    def main_inputs(self) -> dict[str, Input]:
        inputs = {"long lines": self.workload("long"), "short lines": self.workload("short")}
        if self.real_logs is None:
            return inputs
        if "real" not in self._inputs:
            files = sorted(path for path in self.real_logs.iterdir() if path.is_file())
            text = b"".join(path.read_bytes().removesuffix(b"\n") + b"\n" for path in files)
            path = self.scratch / "real.log"
            with path.open("wb") as out:
                out.writelines([text] * max(1, round(1e9 * self.scale / len(text))))
            self._keep("real", Input(path, None))
        return {**inputs, "real logs": self._inputs["real"]}

    def _keep(self, name: str, source: Input) -> None:
        run(["sync", source.path])  # or writing it back would slow the next measurement
        self._inputs[name] = source

    def peer(self, source: Input) -> Run | None:
        if self.peer_query is not None and source.path not in self._peer_runs:
            source.warm()
            self._peer_runs[source.path] = fastest(
                lambda: run(["duckdb", "-bail"], {"LOG": str(source.path)}, self.peer_query)
            )
        return self._peer_runs.get(source.path)

    def peer_speed(self, source: Input) -> float | None:
        """In bytes per second."""
        peer = self.peer(source)
        return source.size / peer.seconds if peer else None

    def cluster_once(self, source: Input, *flags: object, simd: str = "") -> Run:
        command = [self.cli, "cluster", source.path, "--levels", "all", "--json", *flags]
        done = run(command, {"ERRSIFT_SIMD": simd} if simd else {})
        expect_count(done.json()["totalCount"], source.records)
        return done

    def cluster(self, source: Input, *flags: object, simd: str = "") -> Run:
        source.warm()
        return fastest(lambda: self.cluster_once(source, *flags, simd=simd))

    @contextmanager
    def data_folder(self) -> Iterator[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        yield folder
        shutil.rmtree(folder)

    @contextmanager
    def server(self, *, durable: bool = True) -> Iterator[Server]:
        """An empty server with the default settings, but for counting every level."""
        config = self.scratch / "server.yaml"
        config.write_text("defaults: {levels: all}\n")
        with self.data_folder() as folder:
            store = ["--data-dir", folder] if durable else ["--in-memory"]
            with serve(self.programs / "errsiftd", "--config", config, *store) as server:
                yield server

    def load(self, server: Server, mode: str, *flags: object) -> Command:
        address = server.http if "http" in mode else server.grpc
        return [self.programs / "errsift-load", "--server", address, "--mode", mode, *flags]

    def ask(self, server: Server) -> Run:
        return run([self.cli, "cluster", "--server", server.grpc, "--json"])
