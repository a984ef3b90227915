"""What the shops in this folder share: their orders, their pages, and one call to the provider.

Each shop authorizes a card, captures it, and follows the payment by webhook. A payment's reference is its order's id
and the number of the attempt, as in `ORDER_2`.
"""

import hmac
import http.client
import json
import os
import sqlite3
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]

TRIES = 4
PAUSE_SECONDS = 1
TIMEOUT_SECONDS = 3

lock = threading.Lock()
db = sqlite3.connect(os.path.join(os.environ["UMAVEZ_APP_DIR"], "shop.sqlite"), check_same_thread=False)
db.executescript("""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS orders (id PRIMARY KEY, status DEFAULT 'pending', attempt DEFAULT 1, shipped DEFAULT 0);
""")


def execute(statement: str, *values: object) -> list[Any]:
    with lock, db:
        return db.execute(statement, values).fetchall()


def mark_paid(reference: str) -> None:
    order_id, _ = reference.split("_")
    execute("UPDATE orders SET status = 'paid', shipped = shipped + 1 WHERE id = ? AND status != 'paid'", order_id)


def mark_failed(reference: str) -> None:
    order_id, attempt = reference.split("_")
    execute(
        "UPDATE orders SET status = 'failed' WHERE id = ? AND attempt = ? AND status = 'pending'",
        order_id,
        int(attempt),
    )


def call(method: str, path: str, headers: dict[str, str], body: str | None = None) -> Json:
    """Gives the body of a success or a decline. Anything else raises OSError, since the outcome is then unknown."""
    headers = headers | {"Authorization": f"Bearer {os.environ['UMAVEZ_API_KEY']}"}
    data = None if body is None else body.encode()
    request = urllib.request.Request(os.environ["UMAVEZ_BASE_URL"] + path, data, headers, method=method)
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return dict(json.load(response))
    except urllib.error.HTTPError as error:
        if error.code != 402:
            raise
        return dict(json.load(error))
    except http.client.HTTPException as error:
        raise OSError(error) from error


def sign(message: bytes) -> str:
    return hmac.digest(os.environ["UMAVEZ_WEBHOOK_SECRET"].encode(), message, "sha256").hex()


def serve(charge: Callable[[str], None], take_event: Callable[[BaseHTTPRequestHandler, bytes], int]) -> None:
    """`charge` takes an attempt as far as it can go, and `take_event` gives the status to answer a webhook with."""

    def work_on(order_id: str) -> None:
        for (attempt,) in execute("SELECT attempt FROM orders WHERE id = ? AND status = 'pending'", order_id):
            for tried in range(TRIES):
                time.sleep(PAUSE_SECONDS if tried else 0)
                try:
                    return charge(f"{order_id}_{attempt}")
                except OSError as error:
                    print(f"order {order_id}: {error}", flush=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            orders = execute("SELECT status, shipped FROM orders WHERE id = ?", self.path.removeprefix("/orders/"))
            status, shipped = orders[0] if orders else ("none", 0)
            self.answer(200, {"status": status, "fulfilled": shipped})

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.startswith("/webhooks"):
                try:
                    return self.answer(take_event(self, body))
                except OSError:
                    return self.answer(503)
            order_id = self.path.removeprefix("/orders/")
            execute(
                """INSERT INTO orders (id) VALUES (?) ON CONFLICT DO UPDATE
                   SET attempt = attempt + 1, status = 'pending' WHERE status = 'failed'""",
                order_id,
            )
            work_on(order_id)
            self.answer(202)

        def answer(self, status: int, body: object = None) -> None:
            text = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

    # A crash may have left an order half done.
    for (order_id,) in execute("SELECT id FROM orders WHERE status = 'pending'"):
        threading.Thread(target=work_on, args=[order_id], daemon=True).start()
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["UMAVEZ_APP_PORT"])), Handler).serve_forever()
