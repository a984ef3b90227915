"""The shop's database. Every change to an order is one transaction."""

import os
import sqlite3
import threading
from typing import Any, NamedTuple

PRICE_CENTS = 5990

lock = threading.Lock()
db = sqlite3.connect(os.path.join(os.environ.get("UMAVEZ_APP_DIR", "."), "shop.sqlite"), check_same_thread=False)
db.executescript("""
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS orders (
        id      TEXT PRIMARY KEY,
        status  TEXT NOT NULL DEFAULT 'pending',
        -- It goes up only after the gateway has said that the attempt before it failed.
        attempt INTEGER NOT NULL DEFAULT 1,
        -- The queue. A job leaves it only once it is done, so a crash cannot lose one.
        queued  INTEGER NOT NULL DEFAULT 1
    );
    CREATE TABLE IF NOT EXISTS shipments (order_id TEXT NOT NULL);
""")


class Order(NamedTuple):
    id: str
    status: str
    attempt: int

    @property
    def reference(self) -> str:
        """Names this attempt, and is also its idempotency key."""
        return f"{self.id}.{self.attempt}"


def place(order_id: str) -> None:
    """Placing an order again is safe: a pending one goes on with its attempt, and a paid one is left alone."""
    with lock, db:
        db.execute(
            """INSERT INTO orders (id) VALUES (?) ON CONFLICT DO UPDATE
               SET queued = 1, attempt = attempt + (status = 'failed'), status = 'pending' WHERE status != 'paid'""",
            [order_id],
        )


def record(intent: dict[str, Any]) -> None:
    """Takes news of a payment from an answer, a lookup or an event, in any order and any number of times."""
    order_id, attempt = intent["reference"].rsplit(".", 1)
    with lock, db:
        if intent["status"] == "Succeeded":
            paid = db.execute("UPDATE orders SET status = 'paid' WHERE id = ? AND status != 'paid'", [order_id])
            if paid.rowcount == 1:
                db.execute("INSERT INTO shipments VALUES (?)", [order_id])
        elif intent["status"] in ("Failed", "Canceled"):
            db.execute(
                "UPDATE orders SET status = 'failed' WHERE id = ? AND attempt = ? AND status = 'pending'",
                [order_id, int(attempt)],
            )


def find(order_id: str) -> Order | None:
    with lock:
        row = db.execute("SELECT id, status, attempt FROM orders WHERE id = ?", [order_id]).fetchone()
    return None if row is None else Order(*row)


def shipments(order_id: str) -> int:
    with lock:
        return int(db.execute("SELECT count(*) FROM shipments WHERE order_id = ?", [order_id]).fetchone()[0])


def next_job() -> Order | None:
    with lock:
        row = db.execute("SELECT id, status, attempt FROM orders WHERE queued AND status = 'pending'").fetchone()
    return None if row is None else Order(*row)


def end_job(order: Order) -> None:
    with lock, db:
        db.execute("UPDATE orders SET queued = 0 WHERE id = ? AND attempt = ?", [order.id, order.attempt])
