"""Three nodes on three database members under Patroni, with hosts killed and links cut.

ERRSIFT_FAULT_ROUNDS=N runs every fault N times, in a seeded random order, in place of the few that
CI has time for.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Callable

import patroni_lab as lab
import pytest
from harness import Server, missing, need, wait_for
from postgres import postgres_bin, unprivileged_folder
from traffic import Traffic, batch, categories, overview


class Site:
    """Each fault strikes during ingest, and is mended once ingest has got past it."""

    def __init__(
        self, database: lab.PatroniCluster, nodes: dict[str, Server], traffic: Traffic
    ) -> None:
        self.database = database
        self.nodes = nodes
        self.traffic = traffic
        self.rng = random.Random(7733)

    def await_ingest(self) -> None:
        wait_for(self.traffic.progress(60), "ingest to go on", 120)

    def primary(self) -> str:
        self.database.await_health()
        self.await_ingest()
        return str(wait_for(self.database.primary, "the primary"))

    def kill_a_node(self) -> None:
        node = self.nodes[self.rng.choice(lab.NODES)]
        node.kill()
        self.await_ingest()
        node.start()

    def kill_all_nodes(self) -> None:
        for node in self.nodes.values():
            node.kill()
        for node in self.nodes.values():
            node.start()

    def lose_the_answers_to_a_node(self) -> None:
        """Its commits go through, but it never hears so."""
        host = self.rng.choice(lab.NODES)
        lab.deafen(host, lab.MEMBERS)
        assert self.nodes[host].client.refusal("ClusterWindow", tenant="shop")[0] == "UNAVAILABLE"
        self.await_ingest()
        lab.mend_links()

    def kill_the_primary(self) -> None:
        self.kill_member(self.primary())

    def kill_the_synchronous_standby(self) -> None:
        self.database.await_health()
        self.kill_member(wait_for(self.database.synchronous_standby, "the standby"))

    def kill_member(self, member: str) -> None:
        lab.pull_plug(member)
        self.await_ingest()
        self.database.start(member)

    def kill_the_whole_database(self) -> None:
        self.primary()
        for member in lab.MEMBERS:
            lab.pull_plug(member)
        for member in lab.MEMBERS:
            self.database.start(member)

    def cut_the_primary_from_its_peers(self) -> None:
        """The nodes still reach it, and it takes commits that the failover will undo."""
        self.cut_the_primary([])

    def cut_the_primary_from_everyone(self) -> None:
        self.cut_the_primary(lab.NODES)

    def cut_the_primary(self, also_from: list[str]) -> None:
        primary = self.primary()
        lab.cut(primary, ["switch", *lab.MEMBERS, *also_from])
        self.database.await_failover(primary)
        self.await_ingest()
        lab.mend_links()

    def cut_off_both_standbys(self) -> None:
        lab.cut(self.primary(), lab.MEMBERS)
        code, _ = self.nodes["node1"].client.refusal("IngestLogs", **batch("p", 0, "other"))
        assert code == "UNAVAILABLE" and overview(self.nodes["node2"].client) is None
        lab.mend_links()


SHORT_FORM = [
    Site.kill_a_node,
    Site.lose_the_answers_to_a_node,
    Site.kill_the_primary,
    Site.cut_the_primary_from_its_peers,
]
ALL_FAULTS = [
    *SHORT_FORM,
    Site.kill_all_nodes,
    Site.kill_the_synchronous_standby,
    Site.kill_the_whole_database,
    Site.cut_the_primary_from_everyone,
    Site.cut_off_both_standbys,
]


def run_faults(site: Site) -> None:
    rounds = int(os.environ.get("ERRSIFT_FAULT_ROUNDS", 0))
    faults = ALL_FAULTS * rounds
    site.rng.shuffle(faults)
    site.await_ingest()
    for fault in faults or SHORT_FORM:
        start = time.monotonic()
        fault(site)
        site.await_ingest()
        print(f"{fault.__name__}: {time.monotonic() - start:.0f} s", flush=True)


@pytest.mark.release_only
def test_every_node_ends_with_exactly_what_was_sent(new_server: Callable[..., Server]) -> None:
    programs = postgres_bin()
    if programs is None or os.geteuid() != 0:
        return missing("the PostgreSQL server, and root to make network namespaces")
    for tool in lab.TOOLS:
        need(tool)
    if not lab.isolated():
        subprocess.run([*lab.ISOLATE, sys.executable, "-m", "pytest", "-qs", __file__], check=True)
        return

    lab.build_network()
    with unprivileged_folder() as folder, lab.PatroniCluster(programs, folder) as database:
        nodes = {}
        for host in lab.NODES:
            flags = ["--journal", lab.JOURNAL_URL, "--listen", f"{lab.ADDRESS[host]}:7733"]
            nodes[host] = new_server(*flags, "--insecure", prefix=lab.on_host(host)).start()
        with Traffic([node.address for node in nodes.values()], 6, pause=0.1) as traffic:
            run_faults(Site(database, nodes, traffic))

        embedded = new_server().start().client
        list(embedded.raw("IngestLogs", traffic.batches()))
        for node in nodes.values():
            traffic.check(node.client)
            assert categories(node.client) == categories(embedded)
            node.stop()
        assert traffic.answers > 0
        print(f"{traffic.acknowledged} batches, {traffic.duplicates} of them repeats")
        print(f"{traffic.answers} queries checked during ingest")
