#!/usr/bin/python3
"""Sends standard input to errsiftd, one record a line, and prints the tenant's categories.

    apt install python3-grpcio python3-protobuf protobuf-compiler-grpc
    protoc -I proto --python_out=. --grpc_out=. \\
        --plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin proto/errsift/v1/*.proto
    PYTHONPATH=. examples/python/send_logs.py 127.0.0.1:7733 < app.log
"""

import itertools
import sys
import time
import uuid
from typing import Any

import grpc
from errsift.v1 import categories_pb2, errsift_pb2_grpc, logs_pb2


def send(stub: Any, batch: Any) -> None:
    """A batch keeps its sequence when it is sent again, so it counts once."""
    for pause in (0.1, 0.5, 2, 5, None):
        try:
            list(stub.IngestLogs(iter([batch]), timeout=60))
            return
        except grpc.RpcError as error:
            if pause is None or error.code() != grpc.StatusCode.UNAVAILABLE:
                raise
            time.sleep(pause)


def main() -> None:
    stub = errsift_pb2_grpc.ErrsiftStub(grpc.insecure_channel(sys.argv[1]))
    producer = str(uuid.uuid4())
    lines = (line.decode(errors="replace").rstrip("\r\n") for line in sys.stdin.buffer)
    batches = iter(lambda: list(itertools.islice(lines, 1000)), [])
    for sequence, batch in enumerate(batches):
        send(stub, logs_pb2.IngestLogsRequest(lines=batch, producer_id=producer, sequence=sequence))

    for reply in stub.ClusterWindow(categories_pb2.ClusterWindowRequest()):
        for category in reply.categories:
            print(category.count, repr(category.template))


if __name__ == "__main__":
    main()
