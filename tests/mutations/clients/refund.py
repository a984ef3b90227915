"""Pays one order by card in the `intents` profile, and gives R$ 10,00 of it back."""

import sys

from card import ACCEPTED, pay
from gateway import ORDER, Json, call


def refund(intent: str) -> Json:
    earlier = [made for made in call("/refund-requests")["data"] if made["paymentIntentId"] == intent]
    for made in earlier:
        if made["status"] != "Failed":
            return dict(made)
    key = f"{ORDER}-refund-{len(earlier) + 1}"
    return call(f"/paymentintents/{intent}/refund-requests", body={"amount": 1000, "idempotencyKey": key})


if __name__ == "__main__":
    payment = pay()
    outcome = refund(payment["id"]) if payment["status"] == "Succeeded" else payment
    sys.exit(0 if outcome["status"] in ACCEPTED else 1)
