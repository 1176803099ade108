"""The portal in Chromium. Each test prepares a server for a scenario in server/portal/tests."""

import contextlib
import csv
import hashlib
import io
import ipaddress
import json
import os
import shutil
import signal
import subprocess
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from harness import ERRSIFT, ROOT, Client, Json, Server, cli, missing, need, wait_for

pytestmark = pytest.mark.release_only

PORTAL = ROOT / "server/portal"
Play = Callable[..., None]

# 35 records in 20 minutes, long ago.
OLD_LINES = [
    f"[{level}][2020-03-01 10:{minute:02}:30][{service}] {message.format(minute + 30)}"
    for level, service, message, minutes in [
        ("ERROR", "pay", "timeout after {}ms", range(20)),
        ("ERROR", "store", "disk is full", range(10)),
        ("WARNING", "pay", "card was declined", range(15, 20)),
    ]
    for minute in minutes
]


@pytest.fixture(scope="module")
def play() -> Iterator[Play]:
    """Plays a scenario, given its name, the portal's URL and its own arguments."""
    if not (PORTAL / "node_modules/playwright-core").exists():
        missing("`npm ci` in server/portal")
    with subprocess.Popen(
        [need("npm"), "run", "--silent", "--no-update-notifier", "scenarios"],
        cwd=PORTAL,
        env={**os.environ, "CHROMIUM": need("chromium")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as player:

        def run(*arguments: object) -> None:
            assert player.stdout is not None
            print(json.dumps(list(map(str, arguments))), file=player.stdin, flush=True)
            if fault := json.loads(player.stdout.readline()):
                pytest.fail(fault)

        yield run


def url_of(server: Server) -> str:
    return f"http://{server.http_address}/"


@pytest.fixture
def old_logs(server: Server) -> Server:
    server.client.call("IngestLogs", lines=OLD_LINES)
    return server


def test_empty_server_shows_a_command_that_fills_it(play: Play, server: Server) -> None:
    need("curl")
    play("firstLogs", url_of(server))


def test_zoom_filters_keyboard_and_themes(play: Play, old_logs: Server) -> None:
    play("oldLogs", url_of(old_logs))


def test_errors_say_what_to_do(play: Play, old_logs: Server) -> None:
    play("failures", url_of(old_logs))


def test_behind_a_path_prefix(play: Play, old_logs: Server) -> None:
    play("pathPrefix", url_of(old_logs))


def test_markup_and_formulas_stay_text(play: Play, server: Server, tmp_path: Path) -> None:
    markup = "<img src=x onerror=alert(document)><b>bold</b>"
    formulas = ["=SUM(first,second)", "+plus sign", '-minus "quoted"\nsecond line', "@mention"]
    records: list[Json] = [{"message": text, "level": "LEVEL_ERROR"} for text in formulas]
    records.append({"message": f"cannot render {markup}", "service": markup, "release": markup})
    server.client.call("IngestLogs", records=records)
    play("markup", url_of(server), markup, tmp_path / "export.csv")

    def rows(data: bytes) -> list[list[str]]:
        return sorted(csv.reader(io.StringIO(data.decode(), newline="")))

    exported = rows((tmp_path / "export.csv").read_bytes())
    assert {"'" + text for text in formulas} <= {row[-1] for row in exported}
    assert exported == rows(cli("cluster", "--server", server.address, "--csv").stdout)


def test_stack_trace_and_breakdowns(play: Play, server: Server) -> None:
    frames = "".join(f"\n\tat shop.Cart.step{n}(Cart.java:{n})" for n in range(1, 21))
    cause = "\nCaused by: java.io.IOException: pipe closed\n\tat shop.Wire.send(Wire.java:9)"
    records = [
        {"message": f"checkout failed with status {code}{frames}{cause}", "service": service}
        for service, code in [("cart", 503)] * 3 + [("web", 404)]
    ]
    server.client.call("IngestLogs", records=records)
    play("stackTrace", url_of(server))


def test_triage_reaches_the_server(play: Play, old_logs: Server) -> None:
    play("triage", url_of(old_logs))
    triage = old_logs.client.call("ClusterWindow")["categories"][0]["triage"]
    assert (triage["state"], triage["owner"]) == ("TRIAGE_STATE_MUTED", "payments team")
    assert triage["mute"]["recordsPerMinute"] == "500"


def test_from_an_incident_to_its_cause(play: Play, server: Server) -> None:
    cli("demo", "--server", server.address)
    play("incident", url_of(server))


def test_tokens(play: Play, new_server: Callable[..., Server]) -> None:
    grants = [
        {
            "name": scope,
            "sha256": hashlib.sha256(f"may-{scope}".encode()).hexdigest(),
            "scopes": [scope],
            "tenants": ["default"],
        }
        for scope in ("ingest", "read")
    ]
    server = new_server(config=json.dumps({"tokens": grants})).start()
    Client(server.address, "may-ingest").call("IngestLogs", lines=OLD_LINES)
    play("tokens", url_of(server), "may-read")


def test_ten_thousand_categories(play: Play, server: Server) -> None:
    play("manyCategories", url_of(server))


class Opened:
    """A running `errsift cluster --open`, whose browser only notes its argument."""

    def __init__(self, process: subprocess.Popen[str], noted: Path) -> None:
        assert process.stdout is not None
        self.process = process
        self.url = process.stdout.readline().strip()
        self.page = wait_for(lambda: noted.exists() and noted.read_text().strip(), "the browser")
        self.token = urlsplit(self.url).fragment.removeprefix("token=")

    def status(self, token: str) -> int | None:
        """Of a query; None if nothing listens."""
        request = urllib.request.Request(
            f"http://{urlsplit(self.url).netloc}/errsift.v1.Errsift/ClusterWindow",
            b"{}",
            {"Content-Type": "application/json", "Authorization": f"Bearer {token}"},
        )
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
                request
            ) as reply:
                return int(reply.status)
        except urllib.error.HTTPError as error:
            return error.code
        except OSError:
            return None


def noting_browser(folder: Path) -> Json:
    browser = folder / "browser"
    browser.write_text('#!/bin/sh\necho "$1" > "$0.noted"\n')
    browser.chmod(0o755)
    return {"BROWSER": f"{folder}/absent:{browser}", "TMPDIR": str(folder)}


@contextlib.contextmanager
def opened(folder: Path, *options: object) -> Iterator[Opened]:
    (folder / "old.log").write_text("\n".join([*OLD_LINES, "[INFO][2020-03-01 10:00:00][pay] up"]))
    command = [ERRSIFT, "cluster", str(folder / "old.log"), "--open", *map(str, options)]
    env = {**os.environ, **noting_browser(folder)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield Opened(process, folder / "browser.noted")
        finally:
            process.kill()


def test_open_shows_a_file_under_its_rules(play: Play, tmp_path: Path) -> None:
    config = tmp_path / "errsift.yaml"
    config.write_text(
        f"data_dir: {tmp_path}/data\ndefaults: {{redaction: {{patterns: [declined]}}}}\n"
        "tenants: {shop: {levels: fatal}}"
    )
    options = ["--config", config, "--tenant", "shop", "--levels", "all", "--service", "pay"]
    with opened(tmp_path, *options) as run:
        play("openedFile", run.page, "26 records in 3 categories", "declined")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_open_is_private_and_ends_with_the_cli(tmp_path: Path, stop: signal.Signals) -> None:
    with opened(tmp_path) as run:
        assert (run.status(run.token), run.status("guess")) == (200, 401)
        # Every user can read a program's arguments.
        page = Path(urlsplit(run.page).path)
        assert run.token not in run.page and page.stat().st_mode & 0o077 == 0
        run.process.send_signal(stop)
        code = run.process.wait(30)
        wait_for(lambda: run.status(run.token) is None, "the server to end")
        assert stop == signal.SIGKILL or (code == 0 and not page.exists())


def test_open_with_a_server(new_server: Callable[..., Server], tmp_path: Path) -> None:
    # The usual ports, on a loopback address of this process's own.
    host = ipaddress.ip_address("127.128.0.0") + os.getpid()
    new_server("--listen", f"{host}:7733", "--http-listen", f"{host}:7734").start()
    env = noting_browser(tmp_path)
    done = cli("cluster", "--server", f"{host}:7733", "--open", "--text", "a&b c", env=env)
    assert done.stdout.decode() == f"http://{host}:7734/?tenant=default&last=all&q=a%26b%20c\n"
    noted = tmp_path / "browser.noted"
    wait_for(lambda: noted.exists() and noted.read_bytes() == done.stdout, "the browser")

    done = cli("cluster", "--server", new_server().start().address, "--open", env=env, code=1)
    assert b"--http-listen" in done.stderr


def test_open_says_why_it_cannot(tmp_path: Path) -> None:
    env = noting_browser(tmp_path)
    assert (
        b"absent.log" in cli("cluster", tmp_path / "absent.log", "--open", env=env, code=1).stderr
    )
    cli("cluster", "-", "--open", "--json", env=env, code=2)

    command = [shutil.copy(ERRSIFT, tmp_path), "cluster", "-", "--open"]
    alone = subprocess.run(
        command, input=b"", capture_output=True, env={**env, "PATH": str(tmp_path)}
    )
    assert alone.returncode == 1 and b"needs errsiftd" in alone.stderr
