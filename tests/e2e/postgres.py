"""A throw-away PostgreSQL server on a free loopback port."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import reserve_port

NOBODY = 65534
PASSWORD = "open-sesame-4711"


def postgres_bin() -> Path | None:
    """The folder of the server's programs, which Debian keeps off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    return found[-1].parent if found else None


def unprivileged(*command: str | Path) -> list[str]:
    """PostgreSQL refuses to run as root. The command also ends with the process that starts it."""
    user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if os.geteuid() == 0 else []
    return ["setpriv", *user, "--pdeathsig=QUIT", *map(str, command)]


@contextlib.contextmanager
def unprivileged_folder() -> Iterator[Path]:
    """A scratch folder that `unprivileged` commands can reach and write, unlike pytest's."""
    with tempfile.TemporaryDirectory(prefix="errsift-pg-") as folder:
        if os.geteuid() == 0:
            shutil.chown(folder, NOBODY, NOBODY)
        yield Path(folder)


class Postgres:
    """Over TCP it takes only TLS, and the password of a user with no special rights."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self._programs = programs
        self._folder = folder
        self._databases = 0
        self.certificate = folder / "data/server.crt"
        self.port = reserve_port()
        self._run(programs / "initdb", *"-D data -U admin -E UTF8 --no-locale --no-sync".split())
        self._run(
            *"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(),
            *"-subj /CN=127.0.0.1 -keyout data/server.key -out data/server.crt".split(),
        )
        (folder / "data/pg_hba.conf").write_text(
            "local all admin trust\nhostssl all errsift 127.0.0.1/32 scram-sha-256\n"
        )
        self.start()
        self.sql(f"CREATE ROLE errsift LOGIN PASSWORD '{PASSWORD}'")

    def start(self) -> None:
        settings = ["-D", "data", "-h", "127.0.0.1", "-p", str(self.port), "-k", str(self._folder)]
        with (self._folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                unprivileged(self._programs / "postgres", *settings, "--ssl=on"),
                cwd=self._folder,
                stderr=log,
            )
        ready = [str(self._programs / "pg_isready"), "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        while subprocess.run(ready, check=False).returncode != 0:
            assert self._process.poll() is None, (self._folder / "log").read_text()
            time.sleep(0.02)

    def stop(self) -> None:
        """Stops as in a crash."""
        self._process.send_signal(signal.SIGQUIT)
        self._process.wait()

    def sql(self, statement: str, database: str = "postgres") -> str:
        where = f"host={self._folder} port={self.port} user=admin dbname={database}"
        return self._run(self._programs / "psql", "-XAt", "-c", statement, where).strip()

    def new_url(self) -> str:
        """The URL of a new, empty database."""
        self._databases += 1
        name = f"journal{self._databases}"
        self.sql(f"CREATE DATABASE {name} OWNER errsift")
        return f"postgresql://errsift:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def _run(self, *command: str | Path) -> str:
        done = subprocess.run(
            unprivileged(*command), cwd=self._folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout
