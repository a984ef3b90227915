"""A shop in the `stripe` profile that captures separately, and listens to the events of payment intents."""

import hmac
import json
import os
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlencode

from storefront import Json, call, mark_failed, mark_paid, serve, sign

CARD = {"amount": 5990, "currency": "brl", "payment_method": "pm_card_visa", "capture_method": "manual"}


def post(path: str, key: str, form: Json) -> Json:
    headers = {"Idempotency-Key": key, "Content-Type": "application/x-www-form-urlencoded"}
    answer = call("POST", f"/v1/payment_intents{path}", headers, urlencode(form))
    return dict(answer["error"]["payment_intent"]) if "error" in answer else answer


def charge(reference: str) -> None:
    # The provider forgets a key after a day, and a replay shows only the first answer. A list has neither limit.
    for intent in call("GET", "/v1/payment_intents?limit=100", {})["data"]:
        if intent["metadata"]["reference"] == reference:
            return follow(intent)
    follow(post("", reference, CARD | {"confirm": "true", "metadata[reference]": reference}))


def follow(intent: Json) -> None:
    reference = intent["metadata"]["reference"]
    if intent["status"] == "requires_capture":
        intent = capture(intent)
    if intent["status"] == "succeeded":
        mark_paid(reference)
    elif intent["last_payment_error"] is not None:
        mark_failed(reference)


def capture(intent: Json) -> Json:
    # An intent can be captured only once, so each try may have a key of its own. An old key would replay a 500.
    present = call("GET", f"/v1/payment_intents/{intent['id']}", {})
    if present["status"] != "requires_capture":
        return present
    return post(f"/{intent['id']}/capture", os.urandom(8).hex(), {})


def is_signed(header: str, body: bytes) -> bool:
    parts = dict(part.partition("=")[::2] for part in header.split(","))
    signed = f"{parts.get('t')}.".encode() + body
    return hmac.compare_digest(parts.get("v1", ""), sign(signed))


def take_event(request: BaseHTTPRequestHandler, body: bytes) -> int:
    if not is_signed(request.headers.get("Stripe-Signature", ""), body):
        return 400
    event = json.loads(body)
    if event["type"].startswith("payment_intent."):
        follow(event["data"]["object"])
    return 200


if __name__ == "__main__":
    serve(charge, take_event)
