"""/metrics, the alerts on it, and the probes."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import ROOT, Server, need, wait_for
from incidents import alerts_config
from web import API, fetch

METRIC = r"\b(?:errsift|process)_[a-z_]+"


def scrape(server: Server) -> dict[str, float]:
    lines = fetch(server, "/metrics").body.decode().splitlines()
    return {name: float(value) for name, value in (x.split() for x in lines if x[0] != "#")}


def promtool(*args: object, stdin: bytes = b"") -> None:
    done = subprocess.run([need("promtool"), *map(str, args)], input=stdin, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()


def test_metrics_account_for_every_record_and_request(server: Server) -> None:
    fetch(server, "/v1/ingest", b"level=error msg=stuck\nlevel=error msg=stuck\nlevel=info msg=ok")
    fetch(server, "/v1/logs", {"resourceLogs": [{"scopeLogs": [{"logRecords": [{}]}]}]})
    fetch(server, "/v1/ingest?layout=nope", b"x")
    fetch(server, "/v1/logs", {}, {"Origin": "http://other.test"})
    server.client.call("ClusterWindow")
    expected = {
        'errsift_records_accepted_total{tenant="default"}': 2,
        'errsift_records_skipped_total{reason="level",tenant="default"}': 1,
        'errsift_records_refused_total{reason="invalid",tenant="default"}': 1,
        'errsift_templates{tenant="default"}': 1,
        'errsift_table_memory_budget_bytes{tenant="default"}': 160 << 20,
        'errsift_requests_refused_total{method="IngestLogs",reason="invalid"}': 1,
        'errsift_requests_refused_total{method="ExportLogs",reason="forbidden"}': 1,
        'errsift_request_duration_seconds_count{method="ClusterWindow"}': 1,
        "errsift_in_flight_bytes": 0,
    }
    found = scrape(server)
    assert {name: found[name] for name in expected} == expected
    assert found["errsift_journal_commit_duration_seconds_count"] >= 2
    assert 0 < found['errsift_table_memory_bytes{tenant="default"}'] < 1 << 20


def test_promtool_the_alerts_and_the_manual_agree_with_the_server(
    server: Server, closed_address: str
) -> None:
    assert server.reload(alerts_config({"webhook": f"http://{closed_address}/"}))
    wait_for(lambda: 'errsift_alert_failures_total{receiver="r0"}' in scrape(server), "a round")
    fetch(server, "/v1/ingest", b"stuck")
    fetch(server, "/v1/traces", {})
    text = fetch(server, "/metrics").body
    promtool("check", "metrics", stdin=text)
    promtool("test", "rules", ROOT / "tests/e2e/prometheus-alerts-test.yaml")
    rules = (ROOT / "deploy/prometheus-alerts.yaml").read_text()
    manual = (ROOT / "docs/monitoring.md").read_text()
    assert set(re.findall(METRIC, rules)) <= set(re.findall(METRIC, text.decode()))
    assert set(re.findall(METRIC, manual)) == set(re.findall(r"# TYPE (\w+)", text.decode()))
    assert set(re.findall(r"`(Errsift\w+)`", manual)) == set(re.findall(r"alert: (\w+)", rules))


@pytest.mark.threads
def test_nothing_is_ready_until_the_whole_store_is_read(server: Server) -> None:
    for tenant in range(60):
        fetch(server, f"/v1/ingest?tenant=t{tenant}", b"stuck")
    server.stop()
    with ThreadPoolExecutor(1) as pool:
        starting = pool.submit(server.start)
        status = None
        while status != 200 and not (starting.done() and starting.exception()):
            try:
                status = fetch(server, "/readyz").status
            except ConnectionError:
                continue
            assert (status in (200, 503), fetch(server, "/healthz").status) == (True, 200)
        tenants = fetch(server, API + "ListTenants", {}).json()["tenants"]
    assert [tenant["totals"]["counted"] for tenant in tenants] == ["1"] * 60
