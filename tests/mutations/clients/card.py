"""Pays one order by card in the `intents` profile."""

import sys

from gateway import CUSTOMER, ORDER, Json, call

CARD = {"number": "4242424242424242", "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2060, "cvv": "123"}
ACCEPTED = ("Succeeded", "Processing", "RequiresAction")


def pay() -> Json:
    """Returns the intent that stands for the order. Each declined intent ends one attempt."""
    earlier = call(f"/paymentintents?reference={ORDER}")["data"]
    for intent in earlier:
        if intent["status"] in ACCEPTED:
            return dict(intent)
    attempt = len(earlier) + 1
    token = call("/card-tokens", f"{ORDER}-card-{attempt}", CARD)
    sale = {"amount": 5990, "customer": CUSTOMER, "reference": ORDER}
    by_card = {**sale, "paymentMethod": "CreditCard", "cardToken": token["id"]}
    return call("/paymentintents", f"{ORDER}-t{attempt}", by_card)


if __name__ == "__main__":
    sys.exit(0 if pay()["status"] in ACCEPTED else 1)
