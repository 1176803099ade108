"""The promises of docs/cluster.md, against real nodes on one PostgreSQL server."""

import json
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing

import pytest
from harness import ERRSIFTD, Server, cli, missing, need, wait_for
from incidents import alerts_config, send_errors, send_history, triage
from postgres import PASSWORD, Postgres, postgres_bin, unprivileged_folder
from receivers import Webhook
from stored_formats import calls
from traffic import RECORDS_PER_BATCH, Traffic, batch, categories, force_snapshot, total

NewServer = Callable[..., Server]


@pytest.fixture(scope="module")
def postgres() -> Iterator[Postgres]:
    need("openssl")
    programs = postgres_bin()
    if programs is None:
        return missing("the PostgreSQL server")
    with unprivileged_folder() as folder:
        server = Postgres(programs, folder)
        yield server
        server.stop()


@pytest.fixture
def url(postgres: Postgres) -> str:
    return postgres.new_url()


@pytest.fixture
def nodes(new_server: NewServer, url: str) -> list[Server]:
    return [new_server("--journal", url).start() for _ in range(2)]


def test_a_batch_counts_once_and_is_seen_at_once_through_any_node(nodes: list[Server]) -> None:
    for sequence in range(20):
        one, other = nodes[sequence % 2].client, nodes[1 - sequence % 2].client
        assert not one.call("IngestLogs", **batch("p", sequence))["duplicate"]
        assert total(other) == (sequence + 1) * RECORDS_PER_BATCH
        assert other.call("IngestLogs", **batch("p", sequence))["duplicate"]
    first, second = (node.client.call("ClusterWindow", tenant="shop") for node in nodes)
    assert first == second
    assert int(first["totalCount"]) == 20 * RECORDS_PER_BATCH


def test_an_empty_node_joins_from_a_snapshot(
    nodes: list[Server], new_server: NewServer, postgres: Postgres, url: str
) -> None:
    client = nodes[0].client
    client.call("IngestLogs", **batch("p", 0))
    sent = RECORDS_PER_BATCH + force_snapshot(client) + force_snapshot(client)
    trimmed = "SELECT count(*) = 0 FROM errsift_blocks WHERE position = 1"
    wait_for(lambda: postgres.sql(trimmed, url.rpartition("/")[2]) == "t", "the log's trimming")
    joiner = new_server("--journal", url).start().client
    assert joiner.call("IngestLogs", **batch("p", 0))["duplicate"]
    assert total(joiner) == sent
    assert joiner.call("ClusterWindow", tenant="shop") == client.call(
        "ClusterWindow", tenant="shop"
    )


@pytest.mark.threads
def test_nodes_and_the_database_restart_during_ingest(
    nodes: list[Server], postgres: Postgres, server: Server
) -> None:
    with Traffic([node.address for node in nodes]) as traffic:
        for node in nodes:
            wait_for(traffic.progress(50), "ingest")
            node.stop()
            wait_for(traffic.progress(50), "ingest through the other node")
            node.start()
        postgres.stop()
        assert nodes[0].client.refusal("ClusterWindow", tenant="shop")[0] == "UNAVAILABLE"
        postgres.start()
        wait_for(traffic.progress(50), "ingest after the database's crash")
    list(server.client.raw("IngestLogs", traffic.batches()))
    for node in nodes:
        traffic.check(node.client)
        assert categories(node.client) == categories(server.client)
        assert PASSWORD not in node.log()


def test_a_deletion_reaches_every_node(nodes: list[Server]) -> None:
    for sequence, node in enumerate(nodes):
        node.client.call("IngestLogs", **batch("p", sequence))
    cli("tenants", "delete", "shop", "--server", nodes[0].address)
    # The other node may still take the templates for known.
    assert not nodes[1].client.call("IngestLogs", **batch("p", 1))["duplicate"]
    assert [total(node.client) for node in nodes] == [RECORDS_PER_BATCH] * 2
    assert len(categories(nodes[0].client)) == 5
    cli("tenants", "delete", "shop", "--server", nodes[1].address)
    assert total(nodes[0].client) == 0
    assert nodes[0].client.call("ListTenants")["tenants"] == []


def test_settings_and_calls_reach_every_node(nodes: list[Server]) -> None:
    def counts_info(node: Server) -> bool:
        line = "[INFO][2026-03-01 10:00:00][pay] warming up"
        return int(node.client.call("IngestLogs", tenant="shop", lines=[line])["acceptedCount"]) > 0

    assert [counts_info(node) for node in nodes] == [False, False]
    assert nodes[0].reload("defaults: {levels: all}")
    wait_for(lambda: counts_info(nodes[1]), "the settings")
    nodes[0].client.call("IngestCalls", **calls("shop"))
    assert nodes[1].client.call("IngestCalls", **calls("shop"))["duplicate"]
    assert (
        nodes[1].client.call("LocateRootCause", tenant="shop")["candidates"][0]["service"] == "db"
    )


def test_rules_and_triage_reach_every_node(nodes: list[Server]) -> None:
    one, other = (node.client for node in nodes)
    lines = ["could not open the invoice", "could not open the receipt"]
    other.call("IngestLogs", tenant="shop", lines=lines)
    triage(one, "could not open the invoice", owner="ann", mute={})
    found = other.call("ClusterWindow", tenant="shop")["categories"]
    assert {c.get("triage", {}).get("owner") for c in found} == {"ann", None}

    assert nodes[0].reload(
        "defaults: {grouping: {rules: [{match: invoice|receipt, replace: pdf}]}}"
    )
    wait_for(lambda: len(categories(other)) == 1, "the rules")
    other.call("IngestLogs", tenant="shop", lines=lines)
    assert categories(one) == categories(other)
    (merged,) = categories(other)
    assert (merged["template"], merged["count"]) == ("could not open the pdf", "4")
    assert merged["triage"]["owner"] == "ann"


@pytest.mark.threads
def test_a_webhook_fires_from_one_node_and_another_goes_on(new_server: NewServer, url: str) -> None:
    with closing(Webhook()) as hook:
        configs = [alerts_config({"webhook": hook.url}, labels={"node": n}) for n in range(2)]
        nodes = [new_server("--journal", url, config=config).start() for config in configs]
        for node in nodes:
            send_history(node.client)
        for n, error in enumerate(["ledger", "queue"]):
            send_errors(nodes[n].client, error)
            hook.await_alerts(n + 1)
        leader = int(hook.alerts()[0]["labels"]["node"])
        nodes[leader].stop()
        triage(nodes[1 - leader].client, "ledger", mute={})
        hook.await_alerts(3)
        assert hook.heard() == [("firing", "ledger"), ("firing", "queue"), ("resolved", "ledger")]
        assert [int(a["labels"]["node"]) for a in hook.alerts()] == [leader, leader, 1 - leader]


def test_a_store_moves_into_a_cluster_and_out_again(
    server: Server, new_server: NewServer, url: str
) -> None:
    def run_import() -> subprocess.CompletedProcess[str]:
        command = [ERRSIFTD, "--import", str(server.data_dir), "--journal", url]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    for tenant in "shop", "other":
        server.client.call("IngestLogs", **batch("p", 0, tenant))
    before = server.client.call("ClusterWindow", tenant="shop")
    server.stop()
    assert run_import().returncode == 0
    node = new_server("--journal", url).start()
    assert node.client.call("ClusterWindow", tenant="shop") == before
    assert node.client.call("IngestLogs", **batch("p", 0, "other"))["duplicate"]
    refused = run_import()
    assert refused.returncode == 1 and "already has a tenant" in refused.stderr

    restored = new_server()
    restored.data_dir.mkdir()
    cli("backup", restored.data_dir / "journal.db", "--server", node.address)
    assert restored.start().client.call("ClusterWindow", tenant="shop") == before


def test_a_tenant_can_have_its_own_database(
    new_server: NewServer, postgres: Postgres, url: str
) -> None:
    own = postgres.new_url()
    node = new_server(
        "--journal", url, config=json.dumps({"tenant_journals": {"big": own}})
    ).start()
    for tenant in "shop", "big":
        node.client.call("IngestLogs", **batch("p", 0, tenant))
    names = "SELECT name FROM errsift_tenants"
    assert [postgres.sql(names, u.rpartition("/")[2]) for u in (url, own)] == ["shop", "big"]


def test_tls_is_verified_and_libpq_finds_the_password(
    new_server: NewServer, postgres: Postgres, url: str
) -> None:
    def node(host: str, password: str) -> Server:
        bare = url.replace(f":{PASSWORD}@127.0.0.1", f"@{host}")
        tls = f"hostaddr=127.0.0.1&sslmode=verify-full&sslrootcert={postgres.certificate}"
        return new_server("--journal", f"{bare}?{tls}", prefix=["env", f"PGPASSWORD={password}"])

    node("127.0.0.1", PASSWORD).start().client.call("IngestLogs", **batch("p", 0))
    for host, password, cause in [
        ("impostor.invalid", PASSWORD, "does not match host name"),
        ("127.0.0.1", "guesswork", "password authentication failed"),
    ]:
        log = first_complaint(node(host, password))
        assert cause in log and password not in log


def first_complaint(node: Server) -> str:
    """What a node logs before it waits for its database."""
    with subprocess.Popen(node.command(), stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr is not None
        line = process.stderr.readline()
        process.terminate()
        return line + process.stderr.read()
