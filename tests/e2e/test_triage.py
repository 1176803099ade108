"""Triage, as docs/changes.md promises it."""

from datetime import UTC, datetime, timedelta

import pytest
from harness import Client, Json, Server, cli, cli_json, wait_for
from incidents import record
from traffic import force_snapshot


def send(client: Client, *messages: str, ago: int = 0, release: str = "") -> None:
    records = [{**record(message, ago), "release": release} for message in messages]
    client.call("IngestLogs", records=records)


def listed(client: Client) -> dict[str, Json]:
    return {c["template"]: c for c in client.call("ClusterWindow")["categories"]}


def state(client: Client, template: str) -> str:
    name: str = listed(client)[template].get("triage", {}).get("state", "")
    return name.removeprefix("TRIAGE_STATE_").removeprefix("UNSPECIFIED").lower()


def decide(client: Client, template: str, **decision: object) -> None:
    client.call("TriageCategory", id=listed(client)[template]["id"], **decision)


def test_only_another_release_makes_a_regression(server: Server) -> None:
    client = server.client
    send(client, "disk is full", ago=30, release="1.0")
    decide(client, "disk is full", resolve=True)
    send(client, "disk is full", release="1.0")
    send(client, "disk is full", ago=40)  # late, from before the fix
    assert state(client, "disk is full") == "resolved"
    send(client, "disk is full", release="1.1")
    assert state(client, "disk is full") == "regressed"
    assert listed(client)["disk is full"]["change"]["kind"] == "CHANGE_KIND_REGRESSED"
    decide(client, "disk is full", reopen=True)
    assert state(client, "disk is full") == ""


def test_a_mute_ends_at_its_time_or_rate(server: Server) -> None:
    client = server.client
    send(client, "disk is full", "lock held", "cache miss", ago=5)
    decide(client, "disk is full", mute={})
    decide(client, "lock held", mute={"records_per_minute": 20})
    end = datetime.now(UTC) + timedelta(seconds=3)
    decide(client, "cache miss", mute={"end_time": f"{end:%FT%T.%f}Z"})
    send(client, *["disk is full", "lock held"] * 19)
    assert state(client, "lock held") == "muted"
    send(client, *["disk is full", "lock held"] * 40)
    wait_for(lambda: state(client, "cache miss") == "", "the mute's end")
    assert datetime.now(UTC) >= end - timedelta(milliseconds=1)
    assert (state(client, "disk is full"), state(client, "lock held")) == ("muted", "")


def test_merges_and_texts_last_through_crashes_and_snapshots(server: Server) -> None:
    send(server.client, "disk is full", "disk is full", "no space left", "lock held")
    ids = {template: c["id"] for template, c in listed(server.client).items()}
    ask = ["triage", ids["disk is full"], "--server", server.address]
    texts = ["--name", "Storage", "--owner", "infra", "--note", "password=hunter2 did not help"]
    cli(*ask, "--merge", ids["no space left"], *texts)
    for restart in range(2):
        server.kill()
        found = listed(server.start().client)
        assert {t: c["count"] for t, c in found.items()} == {"disk is full": "3", "lock held": "1"}
        triage = found["disk is full"]["triage"]
        assert (triage["name"], triage["owner"], triage["merged"]) == ("Storage", "infra", True)
        assert triage["note"].endswith("did not help") and "hunter2" not in triage["note"]
        assert b"Storage" in cli("cluster", "--server", server.address).stdout
        shown = server.client.call("ShowCategory", id=ids["no space left"])
        assert shown["category"]["count"] == "3"
        if restart == 0:
            force_snapshot(server.client)
    assert cli_json(*ask, "--unmerge")["category"]["count"] == "2"
    assert {template: c["id"] for template, c in listed(server.client).items()} == ids


def test_triage_follows_the_clustering_through_a_merge_and_a_split(server: Server) -> None:
    client = server.client
    send(client, "no cart for user ann", ago=5)
    decide(client, "no cart for user ann", owner="carts", mute={})
    send(client, "no cart for user bo")
    assert state(client, "no cart for user <*>") == "muted"
    decide(client, "no cart for user <*>", note="seen")
    assert server.reload("defaults: {grouping: {keep_words: [ann, bo]}}")
    wait_for(lambda: len(listed(client)) == 2, "the split")
    for category in listed(client).values():
        assert (category["triage"]["owner"], category["triage"]["note"]) == ("carts", "seen")


@pytest.mark.parametrize(
    ("decision", "code", "cause"),
    [
        ({"id": "0123456789abcdef", "resolve": True}, "NOT_FOUND", "0123456789abcdef"),
        ({"name": "two\nlines"}, "INVALID_ARGUMENT", "line break"),
        ({"note": "x" * 4001}, "INVALID_ARGUMENT", "4000 bytes"),
        ({"mute": {"end_time": "2001-01-01T00:00:00Z"}}, "INVALID_ARGUMENT", "has passed"),
    ],
)
def test_a_bad_decision_changes_nothing(
    server: Server, decision: Json, code: str, cause: str
) -> None:
    send(server.client, "disk is full")
    request = {"id": listed(server.client)["disk is full"]["id"], "owner": "infra", **decision}
    refused = server.client.refusal("TriageCategory", **request)
    assert refused[0] == code and cause in refused[1]
    assert "triage" not in listed(server.client)["disk is full"]
