"""Producers that keep sending through failures, as a client should, and know what they sent."""

import collections
import functools
import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import grpc
from harness import Client, Json, wait_for

# The first word tells each kind from the others.
KINDS = [
    "payment declined for order {n}",
    "connection to 10.2.0.{n} refused",
    "cache lookup took {n} ms and was abandoned",
    "ledger entry {n} does not balance",
    "thumbnail of upload {n} could not be decoded",
]
RECORDS_PER_BATCH = 300
VARIANTS = 16
# gRPC itself answers CANCELLED to a call that arrives just as the server stops.
RETRYABLE = {grpc.StatusCode[name] for name in ("UNAVAILABLE", "DEADLINE_EXCEEDED", "CANCELLED")}


@functools.cache
def logs(seed: int) -> tuple[bytes, collections.Counter[str]]:
    """A chunk and its counts by kind. It is spread thin over time, so that its delta is large."""
    rng = random.Random(seed)
    messages = [rng.choice(KINDS).format(n=rng.randrange(250)) for _ in range(RECORDS_PER_BATCH)]
    lines = (
        f"[ERROR][2026-03-01 {rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}]"
        f"[{rng.choice(['cart', 'pay', 'search'])}] {message}\n"
        for message in messages
    )
    return "".join(lines).encode(), collections.Counter(m.split()[0] for m in messages)


def batch(producer: str, sequence: int, tenant: str = "shop") -> Json:
    chunk = logs(sequence % VARIANTS)[0]
    return {"tenant": tenant, "producer_id": producer, "sequence": sequence, "chunk": chunk}


def total(client: Client, tenant: str = "shop") -> int:
    return int(client.call("ClusterWindow", tenant=tenant, top=1)["totalCount"])


def categories(client: Client, tenant: str = "shop") -> list[Json]:
    """Without the fields that depend on when batches arrived."""
    found = client.call("ClusterWindow", tenant=tenant)["categories"]
    return [{k: v for k, v in c.items() if k not in ("sample", "change")} for c in found]


def overview(client: Client) -> Json | None:
    """None if the call failed in a way that is worth a retry."""
    try:
        return client.call("ClusterWindow", tenant="shop")
    except grpc.RpcError as error:
        assert error.code() in RETRYABLE, error
        return None


def force_snapshot(client: Client, tenant: str = "shop") -> int:
    """Sends more than the 4 MiB of deltas that start a compaction, and returns the records sent."""
    records, batches = 1000, 40
    # Every delta spells out its names.
    filler = [{"message": KINDS[0], "release": f"{n:0120}"} for n in range(records)]
    request = Client.encode("IngestLogs", {"tenant": tenant, "records": filler})
    assert len(list(client.raw("IngestLogs", [request] * batches))) == batches
    return records * batches


class Traffic:
    """Runs inside `with`, and leaving waits until every batch sent has been acknowledged.

    Each try goes to a random one of the addresses, with the open batches in a random order. Beside
    the producers, a reader checks that no answer lacks an acknowledged batch or has one too many.
    """

    def __init__(self, addresses: Sequence[str], producers: int = 4, pause: float = 0) -> None:
        self._clients = [Client(address) for address in addresses]
        self._pause = pause
        self._sent = [0] * producers
        self._acknowledged = [0] * producers
        self._duplicates = [0] * producers
        self._stopping = threading.Event()
        self._deadline = float("inf")
        self._pool = ThreadPoolExecutor(producers + 1)
        self.answers = 0

    def __enter__(self) -> "Traffic":
        self._jobs = [self._pool.submit(self._produce, n) for n in range(len(self._sent))]
        self._jobs.append(self._pool.submit(self._read))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._deadline = time.monotonic() + (0 if failure else 60)
        self._stopping.set()
        self._pool.shutdown()
        if not failure:
            for job in self._jobs:
                job.result()

    @property
    def acknowledged(self) -> int:
        return sum(self._acknowledged)

    @property
    def duplicates(self) -> int:
        """Batches that had been counted although their sender was not told so."""
        return sum(self._duplicates)

    def progress(self, batches: int = 1) -> Callable[[], bool]:
        """A condition: that many more batches are acknowledged than now."""
        goal = self.acknowledged + batches

        def reached() -> bool:
            for job in self._jobs:
                if job.done():
                    job.result()
            return self.acknowledged >= goal

        return reached

    def batches(self) -> Iterator[Json]:
        return (batch(f"p{n}", i) for n, sent in enumerate(self._sent) for i in range(sent))

    def check(self, client: Client) -> None:
        """The server has exactly what was sent."""
        sent: collections.Counter[str] = collections.Counter()
        for request in self.batches():
            sent.update(logs(request["sequence"] % VARIANTS)[1])
        answer = wait_for(lambda: overview(client), "an answer")
        assert {c["template"].split()[0]: int(c["count"]) for c in answer["categories"]} == sent
        assert int(answer["totals"]["received"]) == sent.total() > 0

    def _produce(self, n: int) -> None:
        rng = random.Random(n)
        unanswered: list[int] = []
        while unanswered or not self._stopping.is_set():
            assert time.monotonic() < self._deadline, "batches were never acknowledged"
            while len(unanswered) < 8 and not self._stopping.is_set():
                unanswered.append(self._sent[n])
                self._sent[n] += 1
            rng.shuffle(unanswered)
            requests = [batch(f"p{n}", sequence) for sequence in unanswered]
            try:
                for reply in rng.choice(self._clients).raw("IngestLogs", requests, timeout=20):
                    unanswered.remove(reply.sequence)
                    self._acknowledged[n] += 1
                    self._duplicates[n] += reply.duplicate
            except grpc.RpcError as error:
                assert error.code() in RETRYABLE, error
                time.sleep(0.01)
            time.sleep(self._pause)

    def _read(self) -> None:
        rng = random.Random(0)
        while not self._stopping.wait(0.05):
            least = self.acknowledged * RECORDS_PER_BATCH
            if answer := overview(rng.choice(self._clients)):
                assert least <= int(answer["totalCount"]) <= sum(self._sent) * RECORDS_PER_BATCH
                self.answers += 1
