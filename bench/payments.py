"""What the load asks of each profile, and the count of what it stored."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from bench.load import CONNECTIONS, Request, Run, wrk
from bench.stack import FORM, JSON, Database, Gateway, credential

BUYER = {"name": "Cliente Teste", "document": "123.456.789-09"}
NUMBER = "4242424242424242"
REPLAYED_KEYS = 500


@dataclass(frozen=True)
class Payment:
    """A card payment that is approved, posted and announced, or a Pix charge with its QR image."""

    profile: str
    path: str
    body: dict[str, Any]
    key_header: str = "Idempotency-Key"
    is_form: bool = False

    def request(self, token: str, key: str, items: Sequence[str] = ()) -> Request:
        headers = self.credential(token) | {self.key_header: key} | (FORM if self.is_form else JSON)
        return Request(self.path, headers, urlencode(self.body) if self.is_form else json.dumps(self.body), items)

    def credential(self, token: str) -> dict[str, str]:
        return credential(self.path, token)

    def pay(self, gateway: Gateway, token: str, key: str = "") -> dict[str, Any]:
        request = self.request(token, key or str(uuid.uuid4()))
        return dict(json.loads(gateway.send(request.path, request.headers, request.body)))

    def used_keys(self, gateway: Gateway, token: str) -> list[str]:
        keys = [str(uuid.uuid4()) for _ in range(REPLAYED_KEYS)]
        for key in keys:
            self.pay(gateway, token, key)
        return keys

    def stored(self, database: Database) -> int:
        made_by_this = f"profile = '{self.profile}' AND parent_id IS NULL"
        return int(database.query(f"SELECT count(*) FROM operations WHERE {made_by_this}"))

    def creates(self, gateway: Gateway, database: Database, tokens: Sequence[str], seconds: int) -> Run:
        before = self.stored(database)
        run = wrk(gateway.url, self.request("{item}", "{uuid}", tokens), seconds)
        added = self.stored(database) - before
        # wrk hangs up on its last requests, and those still commit.
        if not run.successes <= added <= run.successes + CONNECTIONS:
            raise SystemExit(f"{self.profile}: {run.successes} successes stored {added} rows")
        return run

    def replays(self, gateway: Gateway, database: Database, token: str, seconds: int) -> Run:
        keys = self.used_keys(gateway, token)
        before = self.stored(database)
        run = wrk(gateway.url, self.request(token, "{item}", keys), seconds)
        if self.stored(database) != before:
            raise SystemExit(f"{self.profile}: a replay stored a row")
        return run


CARD = {"number": NUMBER, "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2099, "cvv": "123"}
CHARGE = Payment(
    "charges",
    "/v1/charges",
    {"amount": 2550, "customer": BUYER, "payments": [{"method": "credit_card", "amount": 2550, "card": CARD}]},
)
PIX = Payment("pix", "/pix/v1/transactions", {"amount": 25, "payer": BUYER})
STRIPE = Payment(
    "stripe",
    "/stripe/v1/payment_intents",
    {"amount": 2550, "currency": "brl", "payment_method": "pm_card_visa", "confirm": "true"},
    is_form=True,
)
# A Pix, since a card token there pays only once.
MERCADO_PAGO = Payment(
    "mercadopago",
    "/mercadopago/v1/payments",
    {"transaction_amount": 25, "payment_method_id": "pix", "payer": {"email": "cliente@example.com"}},
    key_header="X-Idempotency-Key",
)


def card_intent(gateway: Gateway, token: str) -> Payment:
    card = {"number": NUMBER, "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2099, "cvv": "123"}
    card_token = gateway.call("/api/v1/card-tokens", token, card, "bench-card")["id"]
    intent = {"amount": 2550, "paymentMethod": "CreditCard", "cardToken": card_token, "customer": BUYER}
    return Payment("intents", "/api/v1/paymentintents", intent)


def every_profile(gateway: Gateway, token: str) -> list[Payment]:
    return [CHARGE, card_intent(gateway, token), PIX, STRIPE, MERCADO_PAGO]
