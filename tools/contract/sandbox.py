"""An account and a webhook receiver, on the gateway that tools/with-gateway.sh started."""

import json
import os
import threading
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parents[2]
REPORTS = ROOT / "target" / "reports"
DEMO_ADMIN_TOKEN = "admin_test_demo"


def call(token: str, path: str, body: object = None) -> dict[str, Any]:
    """A GET, or a POST when there is a body. The token goes in the headers of all the profiles."""
    headers = {"Authorization": f"Bearer {token}", "api_key": token, "Content-Type": "application/json"}
    headers["X-Idempotency-Key"] = str(uuid.uuid4())
    data = None if body is None else json.dumps(body).encode()
    if path.startswith("/stripe/") and isinstance(body, dict):
        headers["Content-Type"], data = "application/x-www-form-urlencoded", urlencode(body).encode()
    with urllib.request.urlopen(urllib.request.Request(os.environ["UMAVEZ_URL"] + path, data, headers)) as response:
        return dict(json.load(response))


def open_account(**settings: object) -> dict[str, Any]:
    return call(DEMO_ADMIN_TOKEN, "/sandbox/v1/accounts", settings)


@dataclass
class Delivery:
    headers: dict[str, str]
    body: bytes


@dataclass
class Receiver:
    url: str
    deliveries: list[Delivery] = field(default_factory=list)


@contextmanager
def receiver() -> Iterator[Receiver]:
    """A server on loopback that acknowledges and keeps every webhook."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            inbox.deliveries.append(Delivery(dict(self.headers), body))
            self.send_response(204)
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        inbox = Receiver(f"http://127.0.0.1:{server.server_port}/webhooks")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield inbox
        finally:
            server.shutdown()
