"""What changed, as docs/changes.md promises it: diff, marks and watching."""

import json
import subprocess
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import pytest
from harness import ERRSIFT, Client, Json, Server, cli, cli_json
from incidents import STEADY, record, send_errors, send_history, triage


def changes(reply: Json) -> dict[str, str]:
    """Each changed category's first word, with the change's kind and the part that it is in."""
    found = {}
    for category in reply.get("categories", []):
        if change := category.get("change"):
            kind = change["kind"].removeprefix("CHANGE_KIND_").lower()
            parts = filter(None, [kind, change.get("service"), change.get("code")])
            found[category["template"].split()[0]] = " ".join(parts)
    return found


def log(path: Path, hour: int, minutes: int, per_minute: dict[str, int]) -> Path:
    """A message may start with its service and a colon."""
    with path.open("w") as out:
        for minute in range(minutes):
            for text, rate in per_minute.items():
                service, _, message = text.rpartition(": ")
                for n in range(rate):
                    time = f"2026-03-01 {hour}:{minute:02}:{n * 60 // rate:02}"
                    out.write(f"[ERROR][{time}][{service or 'pay'}] {message}\n")
    return path


def steady(
    message: str, minutes: Iterable[int], rate: int = 10, service: str = "pay"
) -> list[Json]:
    return [record(message, ago, service) for ago in minutes for _ in range(rate)]


def ingest(client: Client, records: list[Json]) -> None:
    client.call("IngestLogs", tenant="shop", records=records)


def recent(client: Client, method: str = "ClusterWindow", **more: object) -> dict[str, str]:
    return changes(client.call(method, tenant="shop", window={"last": "900s"}, **more))


def test_diff_names_each_kind_of_change_between_files_of_unequal_length(tmp_path: Path) -> None:
    same = {"card declined": 20, "upstream answered with status 404": 30}
    before = {**same, "disk is full": 5, "cache miss": 40, "lock held": 9, "mail: smtp down": 9}
    after = {**same, "disk is full": 50, "cache miss": 2, "ledger does not balance": 1}
    after["upstream answered with status 503"] = 3
    files = log(tmp_path / "before", 10, 60, before), log(tmp_path / "after", 11, 10, after)
    reply = cli_json("diff", *files)
    assert list(changes(reply).items()) == [
        ("upstream", "new 503"),
        ("ledger", "new"),
        ("disk", "spiking"),
        ("smtp", "silent mail"),
        ("lock", "gone"),
        ("cache", "falling"),
    ]
    assert (reply["totalCount"], reply["baselineCount"]) == ("1060", "6780")
    assert (reply["unchangedCount"], reply["silentServices"]) == ("1", ["mail"])
    top = cli_json("diff", *files, "--top", 1)
    assert (len(top["categories"]), top["remainderCount"]) == (1, "730")
    assert changes(cli_json("diff", *files, "--text", "DISK")) == {"disk": "spiking"}


def test_diff_is_a_deploy_gate(tmp_path: Path) -> None:
    before = log(tmp_path / "before", 10, 30, {"no cart for user ann": 5, "card declined": 5})
    variant = log(tmp_path / "variant", 11, 5, {"no cart for user bo": 5, "card declined": 50})
    broken = log(tmp_path / "broken", 11, 5, {"card declined": 5, "card expired": 1})
    assert b"1 spiking" in cli("diff", before, variant, "--fail-on", "new").stdout
    cli("diff", before, variant, "--fail-on", "new,spiking", code=1)
    done = cli("diff", before, broken, "--fail-on", "new", code=1)
    assert b"card expired" in done.stdout and b"--fail-on: 1 new" in done.stderr
    cli("diff", before, broken, "--fail-on", "newish", code=2)
    assert b"history" in cli("diff", broken, "--fail-on", "new", code=1).stderr


def test_files_with_no_times_are_compared_by_volume(tmp_path: Path) -> None:
    usual = "card declined\n" * 100 + "cache miss\n" * 50
    (tmp_path / "before").write_text(usual * 10 + "disk is full\n" * 100)
    (tmp_path / "after").write_text(usual + "disk is full\n" * 100)
    reply = cli_json("diff", tmp_path / "before", tmp_path / "after")
    assert (reply["basis"], changes(reply)) == ("BASIS_VOLUME", {"disk": "spiking"})


def test_a_window_is_marked_against_its_history_across_a_restart(server: Server) -> None:
    hours = range(120)
    usual = ["upstream answered with status 404", "disk is full", "lock held", "cache miss"]
    ingest(server.client, [one for message in usual for one in steady(message, hours)])
    ingest(server.client, steady("quota reached", range(10, 120)))
    ingest(server.client, steady("smtp down", range(10, 120), service="mail"))
    ingest(server.client, steady("upstream answered with status 503", range(3)))
    ingest(server.client, steady("lock held", range(3), service="cart"))
    ingest(server.client, steady("disk is full", range(3), 60) + [record("ledger is off")])
    expected = {
        "upstream": "new 503",
        "lock": "new cart",
        "disk": "spiking",
        "ledger": "new",
        "quota": "gone",
        "smtp": "silent mail",
    }
    assert recent(server.client) == recent(server.client, "CompareWindows") == expected
    assert recent(server.client, filter={"services": ["mail"]}) == {"smtp": "silent mail"}
    server.kill()
    assert recent(server.start().client) == expected


def test_first_minutes_and_new_variants_are_not_new(server: Server) -> None:
    ingest(server.client, steady("no cart for user ann", range(4)) + [record("disk is full")])
    assert recent(server.client) == {}
    ingest(server.client, steady("no cart for user ann", range(4, 120)))
    ingest(server.client, steady("no cart for user bo", [0], 5))
    assert recent(server.client) == {"disk": "new"}


def test_releases_and_tenants_as_baselines(server: Server) -> None:
    old = [{**one, "release": "1.0"} for one in steady(STEADY, range(30))]
    canary = [{**one, "release": "1.1"} for one in old + steady("ledger is off", range(30))]
    ingest(server.client, old + canary)
    ask = ["diff", "--server", server.address, "--tenant", "shop"]
    reply = cli_json(*ask, "--release", "1.1", "--baseline-release", "1.0")
    assert changes(reply) == {"ledger": "new"}
    assert reply["categories"][0]["firstRelease"] == "1.1"
    server.client.call("IngestLogs", tenant="staging", records=old)
    assert changes(cli_json(*ask, "--baseline-tenant", "staging"))["ledger"] == "new"


@pytest.mark.threads
def test_watchers_hear_a_change_start_and_end(server: Server) -> None:
    send_history(server.client)
    send_errors(server.client, "ledger")
    replies = server.client.stream("WatchChanges", [{"tenant": "shop"}])
    events = (event for reply in replies for event in reply["events"])

    def hear() -> tuple[str, bool]:
        event = next(events)
        return event["category"]["template"].split()[0], event["ended"]

    assert hear() == ("ledger", False)
    send_errors(server.client, "queue")
    assert hear() == ("queue", False)
    triage(server.client, "ledger", mute={})
    assert hear() == ("ledger", True)


def test_the_watch_command_outlives_a_restart_and_repeats_nothing(server: Server) -> None:
    send_history(server.client)
    send_errors(server.client, "ledger")
    command = [ERRSIFT, "watch", "--server", server.address, "--tenant", "shop", "--json"]
    watch = subprocess.Popen(command, stdout=subprocess.PIPE)
    assert watch.stdout is not None
    try:
        with closing(watch.stdout) as lines:
            assert json.loads(lines.readline())["category"]["template"].startswith("ledger")
            server.stop()
            send_errors(server.start().client, "queue")
            assert json.loads(lines.readline())["category"]["template"].startswith("queue")
    finally:
        watch.kill()
        watch.wait()
