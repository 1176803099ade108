"""A small site on one machine: hosts in network namespaces, and PostgreSQL under Patroni.

Run it under ISOLATE. That puts the caller, the switch and etcd in a network of their own, so the
machine's is never touched, and whatever is left running ends with the caller.
"""

import contextlib
import json
import os
import signal
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from postgres import PASSWORD, unprivileged

ISOLATE = [
    *"env ERRSIFT_ISOLATED=1 unshare --net --mount --pid --fork --kill-child --mount-proc".split(),
    *["sh", "-c", '"$@"; exit', "sh"],  # process 1, which reaps the children of killed servers
]
TOOLS = ["etcd", "ip", "nft", "patroni", "setpriv", "unshare"]

MEMBERS = ["db1", "db2", "db3"]
NODES = ["node1", "node2", "node3"]
ADDRESS = {host: f"10.77.0.{n}" for n, host in enumerate(["switch", *MEMBERS, *NODES], start=1)}
JOURNAL_URL = (
    f"postgresql://errsift:{PASSWORD}@{','.join(ADDRESS[member] for member in MEMBERS)}/postgres"
)


def isolated() -> bool:
    return "ERRSIFT_ISOLATED" in os.environ


def on_host(host: str) -> list[str]:
    """The prefix that runs a command there."""
    return ["ip", "netns", "exec", host]


def _run(command: str, stdin: str = "") -> str:
    return subprocess.run(
        command.split(), input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout


def build_network() -> None:
    assert isolated()
    _run("mount -t tmpfs tmpfs /run")
    _run("mount -t tmpfs tmpfs /dev/shm")
    _run("ip link set lo up")
    _run("ip link add switch up type bridge")
    _run(f"ip address add {ADDRESS['switch']}/24 dev switch")
    for host in MEMBERS + NODES:
        _run(f"ip netns add {host}")
        _run(f"ip link add {host} up master switch type veth peer name eth0 netns {host}")
        _run(f"ip -n {host} address add {ADDRESS[host]}/24 dev eth0")
        _run(f"ip -n {host} link set eth0 up")
        _run(f"ip -n {host} link set lo up")


def deafen(host: str, to: Iterable[str]) -> None:
    """Silently drops what reaches `host` from those hosts. What it sends still arrives."""
    sources = ", ".join(ADDRESS[other] for other in to if other != host)
    _run(
        f"ip netns exec {host} nft -f -",
        "table ip cut { chain input { type filter hook input priority 0;"
        f" ip saddr {{ {sources} }} drop; }}; }}\n",
    )


def cut(host: str, others: list[str]) -> None:
    """Drops packets both ways. The switch keeps no rules, so it still hears `host`."""
    deafen(host, others)
    for other in set(others) - {host, "switch"}:
        deafen(other, [host])


def mend_links() -> None:
    for host in MEMBERS + NODES:
        _run(f"ip netns exec {host} nft flush ruleset")


def pull_plug(host: str) -> None:
    """Kills every process on the host."""
    while pids := _run(f"ip netns pids {host}").split():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


class PatroniCluster:
    """Three members with one synchronous standby, set up as docs/cluster.md says."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self._programs = programs
        self._folder = folder
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        url = f"http://{ADDRESS['switch']}:2379"
        self._spawn("etcd", ["etcd", "--listen-client-urls", url, "--advertise-client-urls", url])
        self._await("etcd", lambda: _get(f"{url}/health") is not None)
        for member in MEMBERS:
            self.start(member)
        self.await_health()

    def start(self, member: str) -> None:
        config = self._folder / f"{member}.yaml"
        config.write_text(json.dumps(self._config(member)))
        if member in self._processes:
            self._processes[member].wait()
        self._spawn(member, on_host(member) + unprivileged("patroni", config))

    def __enter__(self) -> "PatroniCluster":
        return self

    def __exit__(self, *_: object) -> None:
        for member in MEMBERS:
            pull_plug(member)
        for process in self._processes.values():
            process.kill()
            process.wait()

    def primary(self) -> str | None:
        return self._first("primary")

    def synchronous_standby(self) -> str | None:
        return self._first("synchronous")

    def await_failover(self, old: str) -> None:
        others = [member for member in MEMBERS if member != old]
        self._await("a new primary", lambda: self._first("primary", others) is not None)

    def await_health(self) -> None:
        def healthy() -> bool:
            primary = self.primary()
            state = _get(f"http://{ADDRESS[primary]}:8008/patroni") if primary else None
            streams = [s for s in (state or {}).get("replication", []) if s["state"] == "streaming"]
            return len(streams) == len(MEMBERS) - 1 and self.synchronous_standby() is not None

        self._await("a primary with two standbys", healthy)

    def _first(self, role: str, among: Iterable[str] = MEMBERS) -> str | None:
        return next((m for m in among if _get(f"http://{ADDRESS[m]}:8008/{role}")), None)

    def _await(self, what: str, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not holds():
            if time.monotonic() > deadline:
                logs = [f"{log}:\n{log.read_text()[-3000:]}" for log in self._folder.glob("*.log")]
                raise TimeoutError("\n".join([f"waited in vain for {what}", *logs]))
            time.sleep(0.2)

    def _spawn(self, name: str, command: list[str]) -> None:
        with (self._folder / f"{name}.log").open("ab") as log:
            self._processes[name] = subprocess.Popen(
                command,
                cwd=self._folder,
                stdout=log,
                stderr=log,
                env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "HOME": str(self._folder)},
            )

    def _config(self, member: str) -> dict[str, Any]:
        address = ADDRESS[member]
        login = {"username": "errsift", "password": PASSWORD}
        return {
            "scope": "errsift",
            "name": member,
            "etcd3": {"host": f"{ADDRESS['switch']}:2379"},
            "restapi": {"listen": f"{address}:8008", "connect_address": f"{address}:8008"},
            "bootstrap": {
                "initdb": ["no-sync", "no-locale", "data-checksums", {"encoding": "UTF8"}],
                "dcs": {
                    # Far shorter than in production, so that a failover takes seconds.
                    "ttl": 7,
                    "loop_wait": 1,
                    "retry_timeout": 3,
                    "synchronous_mode": True,
                    "synchronous_mode_strict": True,
                    "postgresql": {
                        "use_pg_rewind": True,
                        "parameters": {"wal_sender_timeout": "4s", "wal_receiver_timeout": "4s"},
                    },
                },
            },
            "postgresql": {
                "bin_dir": str(self._programs),
                "data_dir": str(self._folder / member),
                "pgpass": str(self._folder / f"{member}.pgpass"),
                "listen": f"{address}:5432",
                "connect_address": f"{address}:5432",
                "authentication": {
                    "superuser": login,
                    "replication": {**login, "username": "replicator"},
                },
                "basebackup": ["no-sync", {"checkpoint": "fast"}],
                "pg_hba": ["host all,replication all samenet md5"],
                "parameters": {
                    "unix_socket_directories": "",
                    "shared_buffers": "32MB",
                    "wal_retrieve_retry_interval": "500ms",
                },
            },
        }


def _get(url: str) -> dict[str, Any] | None:
    """The JSON of a successful answer."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(url, timeout=0.5) as response:
            return dict(json.load(response))
    except (OSError, ValueError):
        return None
