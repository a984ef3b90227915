"""A small shop that cannot charge twice or ship what is unpaid. Run `umavez check` in this folder.

POST /orders/ID places an order, GET /orders/ID shows it, and POST /webhooks takes the gateway's events.
"""

import base64
import hashlib
import hmac
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import orders
import worker

OLDEST_EVENT_SECONDS = 300


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        order = orders.find(self.path.removeprefix("/orders/"))
        if order is None:
            self.answer(404)
        else:
            self.answer(200, {"status": order.status, "fulfilled": orders.shipments(order.id)})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.startswith("/orders/"):
            orders.place(self.path.removeprefix("/orders/"))
            worker.wake.set()
            self.answer(202)
        elif self.is_signed(body):
            # The event is saved before it is acknowledged, so a crash makes the gateway send it again.
            event = json.loads(body)
            if event["type"].startswith("payment_intent."):
                orders.record(event["data"])
            self.answer(200)
        else:
            self.answer(401)

    def is_signed(self, body: bytes) -> bool:
        sent_at = self.headers.get("webhook-timestamp", "")
        secret = base64.b64decode(os.environ["UMAVEZ_WEBHOOK_SECRET"].removeprefix("whsec_"))
        signed = f"{self.headers.get('webhook-id')}.{sent_at}.".encode() + body
        expected = b"v1," + base64.b64encode(hmac.digest(secret, signed, hashlib.sha256))
        given = self.headers.get("webhook-signature", "").encode().split()
        is_recent = sent_at.isdecimal() and abs(time.time() - int(sent_at)) < OLDEST_EVENT_SECONDS
        return is_recent and any(hmac.compare_digest(expected, signature) for signature in given)

    def answer(self, status: int, body: object = None) -> None:
        text = b"" if body is None else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)


if __name__ == "__main__":
    threading.Thread(target=worker.run, daemon=True).start()
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["UMAVEZ_APP_PORT"])), Handler).serve_forever()
