"""Resources for a case to act on. A random id only ever gets a 404, which tests little."""

import os
import re
from collections.abc import Callable
from typing import Any

from contract.sandbox import call, open_account

DOCUMENT = os.environ["FUZZ_DOCUMENT"]
RECEIVER_URL = os.environ["FUZZ_RECEIVER_URL"]
API_KEY = os.environ["FUZZ_API_KEY"]

CUSTOMER = {"name": "Cliente Teste", "document": "123.456.789-09"}
CARD = {"number": "4242424242424242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2099, "cvv": "123"}
PAYER = {"email": "cliente@example.com"}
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


def stripe(path: str, **fields: object) -> dict[str, Any]:
    return call(API_KEY, f"/stripe/v1/{path}", fields)


def stripe_intent(**fields: str) -> dict[str, Any]:
    return stripe("payment_intents", amount=99_999_999, currency="brl", payment_method="pm_card_visa", **fields)


def stripe_method() -> str:
    return str(stripe("payment_methods/pm_card_visa/attach", customer=stripe("customers")["id"])["id"])


def mercadopago_token() -> str:
    card = {"card_number": CARD["number"], "expiration_month": 12, "expiration_year": 2099, "security_code": "123"}
    return str(call(API_KEY, "/mercadopago/v1/card_tokens", card | {"cardholder": {"name": "APRO"}})["id"])


def mercadopago_payment(*, capture: bool = True) -> int:
    body = {"transaction_amount": 99_999, "token": mercadopago_token(), "installments": 1, "capture": capture}
    return int(call(API_KEY, "/mercadopago/v1/payments", body | {"payer": PAYER})["id"])


def mercadopago_order(**fields: str) -> str:
    method = {"id": "visa", "type": "credit_card", "token": mercadopago_token(), "installments": 1}
    transactions = {"payments": [{"amount": "100.00", "payment_method": method}]}
    body = {"type": "online", "total_amount": "100.00", "payer": PAYER, "transactions": transactions}
    return str(call(API_KEY, "/mercadopago/v1/orders", body | fields)["id"])


Targets = dict[str, Callable[[], str | int]]

# By operation. The other documents' ids are UUIDs, and their operations' names do not clash.
OWN_TARGETS: Targets = {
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
STRIPE_TARGETS: Targets = {
    **dict.fromkeys(
        ["get_charge", "list_charge_refunds", "refund_charge"], lambda: stripe_intent(confirm="true")["latest_charge"]
    ),
    **dict.fromkeys(
        ["get_customer", "update_customer", "delete_customer", "list_customer_payment_methods"],
        lambda: stripe("customers")["id"],
    ),
    **dict.fromkeys(
        [f"{verb}_payment_intent" for verb in ["get", "update", "cancel", "confirm"]], lambda: stripe_intent()["id"]
    ),
    "capture_payment_intent": lambda: stripe_intent(confirm="true", capture_method="manual")["id"],
    "get_payment_method": stripe_method,
    "attach_payment_method": lambda: "pm_card_visa",
    "detach_payment_method": stripe_method,
    "get_refund": lambda: stripe("refunds", payment_intent=stripe_intent(confirm="true")["id"])["id"],
}
MERCADOPAGO_TARGETS: Targets = {
    **dict.fromkeys(
        ["get_payment", "list_refunds", "list_refunds_with_slash", "create_refund", "get_refund"], mercadopago_payment
    ),
    "update_payment": lambda: mercadopago_payment(capture=False),
    "get_card_token": mercadopago_token,
    "get_order": mercadopago_order,
    "refund_order": mercadopago_order,
    "capture_order": lambda: mercadopago_order(capture_mode="manual"),
    **dict.fromkeys(["process_order", "cancel_order"], lambda: mercadopago_order(processing_mode="manual")),
}
# With what an id that is not wrong on purpose looks like.
TARGETS, WELL_FORMED = {
    "stripe": (STRIPE_TARGETS, r"\w+"),
    "mercadopago": (MERCADOPAGO_TARGETS, r"(?a)\w{1,15}|ORD\w+"),
}.get(DOCUMENT, (OWN_TARGETS, r"(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"))

# The ids that the documents' examples hold, by field.
PLACEHOLDER = re.compile(r"(cus_|pi_)?0{12}[048]{20}")
IDS_IN_BODIES: Targets = {
    "customer": lambda: stripe("customers")["id"],
    "payment_intent": lambda: stripe_intent(confirm="true")["id"],
    "token": mercadopago_token,
}


def aim(operation_id: str, path_parameters: dict[str, Any]) -> None:
    """Puts a new resource, in the state that the operation needs, in place of a well-formed id."""
    if operation_id not in TARGETS or not all(re.fullmatch(WELL_FORMED, str(id)) for id in path_parameters.values()):
        return
    target = path_parameters[next(name for name in path_parameters if name != "refund_id")] = TARGETS[operation_id]()
    if "refund_id" in path_parameters:
        path_parameters["refund_id"] = call(API_KEY, f"/mercadopago/v1/payments/{target}/refunds", {})["id"]


def fill_in_ids(body: dict[str, Any]) -> None:
    for name in IDS_IN_BODIES.keys() & body.keys():
        if PLACEHOLDER.fullmatch(str(body[name])):
            body[name] = IDS_IN_BODIES[name]()
