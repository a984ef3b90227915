"""Resources for a case to act on. A random id only ever gets a 404, which tests little."""

import os
import uuid
from collections.abc import Callable
from typing import Any

from contract.sandbox import call, open_account

RECEIVER_URL = os.environ["FUZZ_RECEIVER_URL"]
API_KEY = os.environ["FUZZ_API_KEY"]

CUSTOMER = {"name": "Cliente Teste", "document": "123.456.789-09"}
CARD = {"number": "4242424242424242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2099, "cvv": "123"}
MAX_CENTS = 9_999_999_999


def charge(*payments: dict[str, Any]) -> dict[str, Any]:
    whole = [payment | {"amount": MAX_CENTS} for payment in payments]
    return call(API_KEY, "/v1/charges", {"amount": MAX_CENTS, "customer": CUSTOMER, "payments": whole})


def transaction(**payment: object) -> str:
    return str(charge(payment)["transactions"][0]["uuid"])


def card_token() -> str:
    card = {"number": CARD["number"], "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2099, "cvv": "123"}
    return str(call(API_KEY, "/api/v1/card-tokens", card | {"idempotencyKey": "card-of-the-fuzzer"})["id"])


def intent(method: str, **fields: object) -> dict[str, Any]:
    body = {"amount": MAX_CENTS, "customer": CUSTOMER, "paymentMethod": method}
    return call(API_KEY, "/api/v1/paymentintents", body | fields)


def event() -> str:
    intent("CreditCard", cardToken=card_token(), webhookUrl=RECEIVER_URL)
    return str(call(API_KEY, "/sandbox/v1/events?limit=1")["data"][0]["id"])


TARGETS: dict[str, Callable[[], str]] = {
    "pay_charge": lambda: charge()["uuid"],
    "cancel_charge": lambda: charge({"method": "boleto"})["uuid"],
    "pay_transaction": lambda: transaction(method="pix"),
    "refund_transaction": lambda: transaction(method="credit_card", card=CARD),
    "cancel_payment_intent": lambda: intent("Pix")["id"],
    "create_refund_request": lambda: intent("CreditCard", cardToken=card_token())["id"],
    "settle_operation": lambda: intent("Boleto")["id"],
    "forge_event": lambda: intent("Pix", webhookUrl=RECEIVER_URL)["id"],
    "resend_event": event,
    "delete_account": lambda: open_account()["id"],
}


def aim(operation_id: str, path_parameters: dict[str, Any]) -> None:
    """Puts a new resource, in the state that the operation needs, in place of a well-formed id."""
    for name, value in path_parameters.items():
        try:
            uuid.UUID(str(value))
        except ValueError:
            continue
        if operation_id in TARGETS:
            path_parameters[name] = TARGETS[operation_id]()
