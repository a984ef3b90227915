"""What the load asks of each profile, and the count of what it stored."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bench.load import CONNECTIONS, Request, Run, wrk
from bench.stack import Database, Gateway

BUYER = {"name": "Cliente Teste", "document": "123.456.789-09"}
NUMBER = "4242424242424242"


@dataclass(frozen=True)
class Payment:
    """A card payment that is approved, posted and announced, or a Pix charge with its QR image."""

    profile: str
    path: str
    kind: str
    body: dict[str, Any]

    def request(self, token: str, key: str, items: Sequence[str] = ()) -> Request:
        return Request(self.path, self.credential(token) | {"Idempotency-Key": key}, json.dumps(self.body), items)

    def credential(self, token: str) -> dict[str, str]:
        return {"api_key": token} if self.profile == "charges" else {"Authorization": f"Bearer {token}"}

    def stored(self, database: Database) -> int:
        return int(database.query(f"SELECT count(*) FROM operations WHERE kind = '{self.kind}'"))

    def creates(self, gateway: Gateway, database: Database, tokens: Sequence[str], seconds: int) -> Run:
        before = self.stored(database)
        run = wrk(gateway.url, self.request("{item}", "{uuid}", tokens), seconds)
        added = self.stored(database) - before
        # wrk hangs up on its last requests, and those still commit.
        if not run.successes <= added <= run.successes + CONNECTIONS:
            raise SystemExit(f"{self.profile}: {run.successes} successes stored {added} rows")
        return run

    def replays(self, gateway: Gateway, database: Database, token: str, seconds: int) -> Run:
        keys = [str(uuid.uuid4()) for _ in range(500)]
        for key in keys:
            gateway.call(self.path, token, self.body, key)
        before = self.stored(database)
        run = wrk(gateway.url, self.request(token, "{item}", keys), seconds)
        if self.stored(database) != before:
            raise SystemExit(f"{self.profile}: a replay stored a row")
        return run


CARD = {"number": NUMBER, "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2099, "cvv": "123"}
CHARGE = Payment(
    "charges",
    "/v1/charges",
    "charge",
    {"amount": 2550, "customer": BUYER, "payments": [{"method": "credit_card", "amount": 2550, "card": CARD}]},
)
PIX = Payment("pix", "/pix/v1/transactions", "pix_charge", {"amount": 25, "payer": BUYER})


def every_profile(gateway: Gateway, token: str) -> list[Payment]:
    card = {"number": NUMBER, "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2099, "cvv": "123"}
    card_token = gateway.call("/api/v1/card-tokens", token, card, "bench-card")["id"]
    intent = {"amount": 2550, "paymentMethod": "CreditCard", "cardToken": card_token, "customer": BUYER}
    return [CHARGE, Payment("intents", "/api/v1/paymentintents", "payment_intent", intent), PIX]
