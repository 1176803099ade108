"""Receivers of alerts on loopback ports: a webhook that can fail, and a real Alertmanager."""

import contextlib
import json
import ssl
import subprocess
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import Json, need, reserve_port, wait_for


class Webhook:
    """Answers with `status`, and takes a notification only with 200. None means no answer."""

    def __init__(self, tls: ssl.SSLContext | None = None) -> None:
        self.status: int | None = 200
        self.tries = 0
        self.taken: list[Json] = []
        self.authorization: str | None = None
        self._recovered = threading.Event()
        self._late_status = 503
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = hook.status
                hook.tries += 1
                hook.authorization = self.headers["Authorization"]
                if status is None:
                    hook._recovered.wait()
                    status = hook._late_status
                if status == 200:
                    hook.taken.append(body)
                self.send_response(status)
                self.end_headers()

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}/s3cret"
        threading.Thread(target=self._server.serve_forever, args=(0.02,)).start()

    def recover(self, late_status: int = 503) -> None:
        """Also answers the posts that hang."""
        self.status, self._late_status = 200, late_status
        self._recovered.set()

    def close(self) -> None:
        self.recover()
        self._server.shutdown()
        self._server.server_close()

    def alerts(self) -> list[Json]:
        return [alert for body in self.taken for alert in body["alerts"]]

    def await_alerts(self, count: int) -> None:
        wait_for(lambda: len(self.alerts()) >= count, f"{count} alerts")

    def heard(self) -> list[tuple[str, str]]:
        """Each alert's status and the first word of its template, in order."""
        return [(a["status"], a["annotations"]["template"].split()[0]) for a in self.alerts()]


class Alertmanager:
    """Groups as docs/alerts.md advises, and notifies a webhook."""

    def __init__(self, folder: Path, notify: Webhook) -> None:
        address = f"127.0.0.1:{reserve_port()}"
        self.url = f"http://{address}"
        route = {"group_by": ["tenant", "incident"], "group_wait": "1s", "group_interval": "1s"}
        config = {
            "route": {"receiver": "hook", **route},
            "receivers": [{"name": "hook", "webhook_configs": [{"url": notify.url}]}],
        }
        (folder / "alertmanager.yaml").write_text(json.dumps(config))
        self._command = [
            need("prometheus-alertmanager"),
            f"--config.file={folder}/alertmanager.yaml",
            f"--storage.path={folder}/alertmanager",
            f"--web.listen-address={address}",
            "--cluster.listen-address=",
        ]
        self.start()

    def start(self) -> None:
        self._process = subprocess.Popen(self._command)

        def ready() -> bool:
            assert self._process.poll() is None
            with contextlib.suppress(OSError):
                self.active()
                return True
            return False

        wait_for(ready, "Alertmanager")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def active(self) -> list[Json]:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"{self.url}/api/v2/alerts", timeout=10) as response:
            return list(json.load(response))
