"""Logs of the present time that raise alerts, and the config that sends them."""

import json
from datetime import UTC, datetime, timedelta

from harness import Client, Json

ERRORS = {
    "ledger": "ledger entry 17 does not balance",
    "thumbnail": "thumbnail of upload 5 could not be decoded",
    "queue": "queue is full, so the job was dropped",
}
STEADY = "payment declined for order 7"


def alerts_config(*receivers: Json, **more: object) -> str:
    """Each receiver is named by its position."""
    named = [{"name": f"r{n}", **receiver} for n, receiver in enumerate(receivers)]
    return json.dumps({"alerts": {"interval": "100ms", "receivers": named, **more}})


def record(message: str, minutes_ago: int = 0, service: str = "pay") -> Json:
    time = datetime.now(UTC) - timedelta(minutes=minutes_ago)
    return {
        "time": f"{time:%FT%T.%f}Z",
        "level": "LEVEL_ERROR",
        "service": service,
        "message": message,
    }


def send_history(client: Client, tenant: str = "shop") -> None:
    """Two steady hours, against which anything else stands out."""
    records = [record(STEADY, minutes) for minutes in range(120) for _ in range(10)]
    client.call("IngestLogs", tenant=tenant, records=records)


def send_errors(client: Client, *names: str, tenant: str = "shop") -> None:
    client.call("IngestLogs", tenant=tenant, records=[record(ERRORS[n]) for n in names] * 20)


def triage(client: Client, start: str, **change: object) -> None:
    found = client.call("ClusterWindow", tenant="shop")["categories"]
    (category,) = (c for c in found if c["template"].startswith(start))
    client.call("TriageCategory", tenant="shop", id=category["id"], **change)
