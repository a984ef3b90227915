"""A shop in the `mercadopago` profile that captures separately, and fetches each payment that it is told of."""

import hmac
import json
from http.server import BaseHTTPRequestHandler

from storefront import Json, call, execute, mark_failed, mark_paid, serve, sign

CARD = {"card_number": "4235647728025682", "expiration_month": 12, "expiration_year": 2060, "security_code": "123"}
SALE = {"transaction_amount": 59.90, "installments": 1, "capture": False, "payer": {"email": "cliente@example.com"}}


def send(method: str, path: str, key: str, body: Json) -> Json:
    return call(method, f"/v1{path}", {"X-Idempotency-Key": key, "Content-Type": "application/json"}, json.dumps(body))


def token_for(reference: str) -> str:
    """A retry must repeat its body, so the first token of an attempt is saved."""
    execute("CREATE TABLE IF NOT EXISTS tokens (reference PRIMARY KEY, token)")
    execute(
        "INSERT OR IGNORE INTO tokens VALUES (?, ?)", reference, send("POST", "/card_tokens", reference, CARD)["id"]
    )
    return str(execute("SELECT token FROM tokens WHERE reference = ?", reference)[0][0])


def charge(reference: str) -> None:
    for payment in call("GET", f"/v1/payments/search?external_reference={reference}", {})["results"]:
        return follow(payment)
    follow(
        send("POST", "/payments", reference, SALE | {"token": token_for(reference), "external_reference": reference})
    )


def follow(payment: Json) -> None:
    if payment["status"] == "authorized":
        payment = send("PUT", f"/payments/{payment['id']}", f"capture-{payment['id']}", {"capture": True})
    if payment["status"] == "approved":
        mark_paid(payment["external_reference"])
    elif payment["status"] in ("rejected", "cancelled"):
        mark_failed(payment["external_reference"])


def is_signed(request: BaseHTTPRequestHandler, payment_id: str) -> bool:
    parts = dict(part.partition("=")[::2] for part in request.headers.get("x-signature", "").split(","))
    signed = f"id:{payment_id};request-id:{request.headers.get('x-request-id')};ts:{parts.get('ts')};".encode()
    return hmac.compare_digest(parts.get("v1", ""), sign(signed))


def take_event(request: BaseHTTPRequestHandler, body: bytes) -> int:
    notice = json.loads(body)
    if not is_signed(request, notice["data"]["id"]):
        return 401
    follow(call("GET", f"/v1/payments/{notice['data']['id']}", {}))
    return 200


if __name__ == "__main__":
    serve(charge, take_event)
