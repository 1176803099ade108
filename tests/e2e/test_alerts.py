"""The promises of docs/alerts.md, against the real server and the real Alertmanager."""

import itertools
import ssl
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from harness import ERRSIFT, Server, cli, need, wait_for
from incidents import STEADY, alerts_config, record, send_errors, send_history, triage
from receivers import Alertmanager, Webhook

NewServer = Callable[..., Server]


@pytest.fixture
def hook() -> Iterator[Webhook]:
    with closing(Webhook()) as receiver:
        yield receiver


def started(new_server: NewServer, config: str) -> Server:
    server = new_server(config=config).start()
    send_history(server.client)
    return server


def test_a_webhook_hears_of_each_kind_of_change(new_server: NewServer, hook: Webhook) -> None:
    receiver = {"webhook": hook.url, "headers": {"Authorization": "Bearer abc"}}
    server = started(new_server, alerts_config(receiver, labels={"site": "eu"}))
    client = server.client
    message = 'the "<b>cart</b>" of ann@example.com is \\ lost'
    client.call("IngestLogs", tenant="shop", records=[record(message, service="cart")] * 20)
    hook.await_alerts(1)
    (alert,) = hook.alerts()
    assert hook.authorization == "Bearer abc"
    assert hook.taken == [
        {"receiver": "r0", "tenant": "shop", "status": "firing", "alerts": [alert]}
    ]
    labels = {"tenant": "shop", "kind": "new", "severity": "error", "service": "cart", "site": "eu"}
    assert alert["labels"].items() >= labels.items()
    assert alert["annotations"]["summary"].startswith("New in cart: the ")
    assert alert["annotations"]["sample"].startswith('the "<b>cart</b>" of ')
    assert "ann@" not in str(alert)

    link = urlsplit(alert["generatorURL"])
    view = {key: value for key, (value,) in parse_qs(link.query).items()}
    assert (link.scheme, link.netloc, link.path) == ("http", server.http_address, "/")
    shown = client.call(
        "ShowCategory", tenant=view["tenant"], id=view["category"], window={"start": view["from"]}
    )["category"]
    assert (shown["template"], shown["count"]) == (alert["annotations"]["template"], "20")

    client.call("IngestLogs", tenant="shop", records=[record(STEADY)] * 1000)
    hook.await_alerts(2)
    triage(client, "payment", resolve=True, owner="ann")
    client.call("IngestLogs", tenant="shop", records=[record(STEADY)] * 20)
    wait_for(lambda: "regressed" in str(hook.taken), "the regression")
    fired = [a["labels"] for a in hook.alerts() if a["status"] == "firing"]
    assert [(a["kind"], a.get("owner")) for a in fired] == [
        ("new", None),
        ("spiking", None),
        ("regressed", "ann"),
    ]


@pytest.mark.threads
def test_restarts_and_reloads_repeat_nothing(new_server: NewServer, hook: Webhook) -> None:
    config = alerts_config({"webhook": hook.url})
    server = started(new_server, config)
    send_errors(server.client, "ledger")
    hook.await_alerts(1)
    server.stop()
    send_errors(server.start().client, "queue")
    hook.await_alerts(2)
    assert not server.reload(alerts_config({"webhook": "nowhere"}))
    assert server.reload(config)
    triage(server.client, "ledger", mute={})
    hook.await_alerts(3)
    assert hook.heard() == [("firing", "ledger"), ("firing", "queue"), ("resolved", "ledger")]
    start, _, end = hook.alerts()
    assert end == {**start, "status": "resolved", "endsAt": end["endsAt"]}

    with closing(Webhook()) as added:
        more = {"name": "added", "webhook": added.url}
        assert server.reload(alerts_config(more, portal_url="https://logs.example/errsift/"))
        added.await_alerts(1)
        assert added.heard() == [("firing", "queue")]
        assert added.alerts()[0]["generatorURL"].startswith("https://logs.example/errsift/?tenant=")


@pytest.mark.parametrize("failure", [503, None], ids=["refusing", "hanging"])
def test_a_dead_receiver_holds_nobody_up_and_gets_what_still_holds(
    new_server: NewServer, hook: Webhook, closed_address: str, failure: int | None
) -> None:
    with closing(Webhook()) as dead:
        urls = [f"http://{closed_address}/s3cret", dead.url, hook.url]
        server = started(new_server, alerts_config(*({"webhook": url} for url in urls)))
        send_errors(server.client, "ledger")
        dead.await_alerts(1)
        dead.status = failure
        send_errors(server.client, "queue")
        hook.await_alerts(2)
        wait_for(lambda: dead.tries > 1, "a failing try")
        send_errors(server.client, "thumbnail")
        for word in "ledger", "queue":
            triage(server.client, word, mute={})
        hook.await_alerts(5)
        dead.recover()
        dead.await_alerts(3)
        assert sorted(dead.heard()[1:]) == [("firing", "thumbnail"), ("resolved", "ledger")]
    assert "alerts for r0 are held back" in server.log() and "s3cret" not in server.log()


def test_a_receiver_gets_only_what_it_matches(new_server: NewServer, hook: Webhook) -> None:
    match = {"tenant": ["shop"], "service": ["cart"]}
    with closing(Webhook()) as everything:
        config = alerts_config({"webhook": hook.url, "match": match}, {"webhook": everything.url})
        client = started(new_server, config).client
        send_history(client, "other")
        send_errors(client, "ledger")
        client.call("IngestLogs", tenant="other", records=[record("oven cold", 0, "cart")] * 20)
        everything.await_alerts(2)
        client.call("IngestLogs", tenant="shop", records=[record("basket lost", 0, "cart")] * 20)
        hook.await_alerts(1)
    assert hook.heard() == [("firing", "basket")]


def test_a_deleted_tenants_alerts_leave_the_disk(new_server: NewServer, hook: Webhook) -> None:
    server = started(new_server, alerts_config({"webhook": hook.url}))
    hook.status = None
    send_errors(server.client, "thumbnail")
    wait_for(lambda: hook.tries, "a post")
    cli("tenants", "delete", "shop", "--server", server.address)
    hook.recover(late_status=200)
    server.stop()
    assert all(b"thumbnail" not in path.read_bytes() for path in server.data_dir.iterdir())
    assert server.start().client.call("ListTenants")["tenants"] == []


def test_a_receivers_certificate_is_verified(new_server: NewServer, tmp_path: Path) -> None:
    make = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout key -out cert"
    subprocess.run(
        [need("openssl"), *make.split(), "-subj", "/CN=127.0.0.1"], cwd=tmp_path, check=True
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with closing(Webhook(tls)) as hook:
        trusting = {"webhook": hook.url, "ca_file": str(tmp_path / "cert")}
        server = started(new_server, alerts_config(trusting, {"webhook": hook.url}))
        send_errors(server.client, "ledger")
        hook.await_alerts(1)
        wait_for(lambda: "r1 are held back: SSL certificate" in server.log(), "the refusal")
        assert [body["receiver"] for body in hook.taken] == ["r0"]


def test_alertmanager_makes_one_notification_of_an_outage(
    new_server: NewServer, hook: Webhook, tmp_path: Path
) -> None:
    things = "ledger invoice basket voucher parcel receipt coupon wallet refund catalog".split()
    faults = ["is corrupt", "cannot be locked now", "was rejected by its owner", "timed out"]
    faults.append("has no matching entry in the index")
    outage = [
        record(f"{thing} {fault} in the {thing} step", service=thing)
        for thing, fault in itertools.product(things, faults)
    ]
    with closing(Alertmanager(tmp_path, hook)) as manager:
        # So long that only errsift's own word can resolve an alert.
        server = started(new_server, alerts_config({"alertmanager": manager.url}))
        server.client.call("IngestLogs", tenant="shop", records=outage * 10)
        hook.await_alerts(1)
        assert [len(body["alerts"]) for body in hook.taken] == [50]
        assert all(
            "category=" + a["labels"]["category"] in a["generatorURL"] for a in hook.alerts()
        )

        triage(server.client, "ledger timed", mute={})
        wait_for(lambda: ("resolved", "ledger") in hook.heard(), "the resolution")
        assert len(manager.active()) == 49

        # A restart empties Alertmanager, and only a re-send fills it again.
        assert server.reload(alerts_config({"alertmanager": manager.url}, resend_interval="500ms"))
        for _ in range(2):
            manager.close()
            manager.start()
            wait_for(lambda: len(manager.active()) == 49, "a re-send")


def test_the_cli_does_not_load_libcurl() -> None:
    libraries = subprocess.check_output(["ldd", ERRSIFT], text=True)
    assert "libc.so" in libraries and "libcurl" not in libraries
