"""Charges the queued orders, one at a time."""

import http.client
import json
import os
import threading
import time
import urllib.request
from typing import Any

import orders

TRIES = 4
PAUSE_SECONDS = 1
TIMEOUT_SECONDS = 3

# A real checkout gets the buyer's token from the browser, and never sees the card.
CARD = {"number": "4242424242424242", "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2060, "cvv": "123"}

wake = threading.Event()


def run() -> None:
    while True:
        wake.clear()
        while order := orders.next_job():
            work_on(order)
            orders.end_job(order)
        wake.wait()


def work_on(order: orders.Order) -> None:
    """An order whose outcome stays unknown stays pending, until an event comes or it is placed again."""
    for tried in range(TRIES):
        time.sleep(PAUSE_SECONDS if tried else 0)
        try:
            orders.record(charge(order))
        except (OSError, http.client.HTTPException) as error:
            # No error says that the payment was not made, so none may fail the order.
            print(f"order {order.id}: {error}", flush=True)
        if orders.find(order.id) != order:
            return


def charge(order: orders.Order) -> dict[str, Any]:
    # The gateway forgets a key after a day, and a replay shows only the first answer. A lookup has neither limit.
    for intent in call(f"/paymentintents?reference={order.reference}")["data"]:
        return dict(intent)
    token = call("/card-tokens", f"{order.reference}.card", CARD)
    payment = {
        "amount": orders.PRICE_CENTS,
        "paymentMethod": "CreditCard",
        "cardToken": token["id"],
        "customer": {"name": "Cliente Teste", "document": "12345678909"},
        "reference": order.reference,
    }
    return call("/paymentintents", order.reference, payment)


def call(path: str, key: str | None = None, body: object = None) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {os.environ['UMAVEZ_API_KEY']}", "Content-Type": "application/json"}
    if key is not None:
        headers["Idempotency-Key"] = key
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["UMAVEZ_BASE_URL"] + path, data, headers)
    with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
        return dict(json.load(response))
