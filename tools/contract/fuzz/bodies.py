"""The rules of a body that JSON Schema cannot state: check digits, and fields that depend on others.

Random data would break them nearly always, so that every request got a 400 and the checks proved
nothing. A value that already breaks its own schema is left alone, since its refusal is the test.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jsonschema_rs

from contract.fuzz.targets import CARD, card_token, intent

Json = Any

DOCUMENTS = ["123.456.789-09", "52998224725", "11.222.333/0001-81", "12.ABC.345/01DE-35"]
CARDS = ["4242 4242 4242 4242", "5555555555554444", "4000000000000002", "4000000000003220", "4000000000000119"]
PIX_KEYS = {
    "cpf": "123.456.789-09",
    "cnpj": "11222333000181",
    "email": "loja@example.com",
    "phone": "+5511912345678",
    "evp": "0f8fad5b-d9cb-469f-a165-70867728950e",
}
ANY_PIX_KEY = [*PIX_KEYS.values(), "fail@umavez.test", "reconcile@umavez.test"]


@dataclass
class Fields:
    """An object of a body, through which only the fields that fit their own schema are seen or changed."""

    value: dict[str, Json]
    schema: Json
    components: Json

    def fits(self, name: str) -> bool:
        if name not in self.value:
            return name in self.schema["properties"] and name not in self.schema.get("required", [])
        schema = {"allOf": [self.schema["properties"].get(name, False)], "components": self.components}
        return jsonschema_rs.is_valid(schema, self.value[name], validate_formats=True)

    def get(self, name: str) -> Json:
        value = self.value.get(name) if self.fits(name) else None
        # An optional field that is empty counts as absent.
        return None if value == "" and name not in self.schema.get("required", []) else value

    def set(self, name: str, value: Json) -> None:
        if self.fits(name):
            self.value[name] = value

    def change(self, name: str, how: Callable[[Json], Json]) -> None:
        if self.get(name) is not None:
            self.value[name] = how(self.value[name])

    def choose(self, name: str, choices: list[str]) -> None:
        """The generated text decides which, so that a seed gives one run."""
        self.change(name, lambda text: text if text in choices else choices[sum(map(ord, text)) % len(choices)])


def customer(fields: Fields) -> None:
    fields.choose("document", DOCUMENTS)


def card(fields: Fields) -> None:
    fields.choose("number", CARDS)
    fields.change("cvv", lambda code: code.strip()[:3])
    for name in ["exp_year", "expYear"]:
        fields.change(name, lambda year: year if int(year) >= 2000 else int(year) % 100)


def payment(fields: Fields) -> None:
    if fields.get("method") not in ("credit_card", "smart_form"):
        fields.change("installments", lambda _: 1)
    if fields.get("method") in ("credit_card", "debit_card") and fields.get("card") is None:
        fields.set("card", dict(CARD))


def charge(fields: Fields) -> None:
    if (payments := fields.get("payments")) and (amount := fields.get("amount")):
        for each in payments:
            each["amount"] = max(1, min(each["amount"], amount // len(payments)))
        fields.set("amount", max(amount, len(payments)))


def payment_intent(fields: Fields) -> None:
    if fields.get("paymentMethod") != "CreditCard":
        fields.change("installments", lambda _: 1)
    if fields.get("paymentMethod") in ("CreditCard", "DebitCard") and fields.get("cardToken") is None:
        fields.set("cardToken", card_token())


def three_ds_session(fields: Fields) -> None:
    fields.change("cardToken", lambda _: card_token())


def withdrawal(fields: Fields) -> None:
    stated = fields.get("pixKeyType")
    fields.choose("pixKey", [PIX_KEYS[stated.lower()]] if stated else ANY_PIX_KEY)


def two_decimals(number: float) -> float:
    return round(number, 2)


def share(fields: Fields) -> None:
    fields.choose("recipient", ANY_PIX_KEY)
    fields.change("amount", two_decimals)
    fields.change("percentage", two_decimals)
    if fields.get("percentage") is not None:
        fields.set("amount", None)
    elif fields.value.get("amount") in (None, ""):
        fields.set("percentage", 1)


def pix_charge(fields: Fields) -> None:
    fields.change("amount", two_decimals)
    if (split := fields.get("split")) and (amount := fields.get("amount")):
        fields.set("amount", max(amount, 1))
        for each in split:
            for name, whole in [("amount", max(amount, 1)), ("percentage", 100)]:
                if each.get(name):
                    each[name] = min(each[name], int(whole * 100 / len(split)) / 100)


def destination(fields: Fields) -> None:
    if fields.get("type") == "br_code":
        fields.set("type", "pix_key")
    if all(fields.value.get(name) in (None, "") for name in ["key", "value"]):
        fields.set("value", "any")
    if fields.get("value") is not None:
        fields.set("key", None)
    for name in ["value", "key"]:
        fields.choose(name, [PIX_KEYS[fields.get("type")]] if fields.get("type") in PIX_KEYS else ANY_PIX_KEY)


def transfer(fields: Fields) -> None:
    fields.change("amount", two_decimals)
    if (place := fields.get("destination")) and (stated := fields.get("pixKeyType")):
        place["type"] = "pix_key" if place["type"] == "pix_key" else stated
        place["value" if place.get("value") else "key"] = PIX_KEYS[stated]


def fault(fields: Fields) -> None:
    kind = fields.get("kind") or ""
    if not kind.startswith("webhook_"):
        fields.set("event", None)
    if kind not in ("reject", "error_after_commit"):
        fields.set("status", None)
    if kind not in ("hold", "drop_in_flight", "delay_response"):
        fields.set("ms", None)
    if kind not in ("reject", "drop_request", "drop_response", "truncate_response", "delay_response"):
        fields.change("method", lambda _: "POST")
    # The path must be that of a route with this method, and the rare methods need one.
    rare = {"PUT": ["/mercadopago/v1/payments/*"], "DELETE": ["/stripe/v1/customers/*"]}
    if fields.get("method") in rare and fields.get("path") is None:
        fields.set("path", "any")
    fields.choose("path", rare.get(str(fields.get("method")), ["/v1/charges", "/pix/v1/*", "/api/v1/paymentintents"]))


def advance(fields: Fields) -> None:
    # The steps of a run add up, and the limit of 50 years is on their sum.
    fields.change("seconds", lambda seconds: seconds % 86_400)


def code_payment(fields: Fields) -> None:
    fields.change("code", lambda _: intent("Pix")["pix"]["copyPaste"])


RULES: dict[str, list[Callable[[Fields], None]]] = {
    "CustomerInput": [customer],
    "CardInput": [card],
    "CardTokenInput": [card],
    "PaymentInput": [payment],
    # `charges` and `pix` each have one by this name, and a rule passes over fields that it does not find.
    "ChargeInput": [charge, pix_charge],
    "PaymentIntentInput": [payment_intent],
    "ThreeDsSessionInput": [three_ds_session],
    "WithdrawalInput": [withdrawal],
    "SplitInput": [share],
    "DestinationInput": [destination],
    "TransferInput": [transfer],
    "FaultInput": [fault],
    "Advance": [advance],
    "CodePayment": [code_payment],
}


def mend(value: Json, schema: Json, components: Json) -> None:
    """From the leaves up, so that a rule finds its children mended."""
    for choice in schema.get("oneOf", []):
        mend(value, choice, components)
    name = schema.get("$ref", "").rpartition("/")[2]
    schema = components["schemas"][name] if name else schema
    if isinstance(value, list) and "items" in schema:
        for item in value:
            mend(item, schema["items"], components)
    elif isinstance(value, dict) and "properties" in schema:
        for field, child in schema["properties"].items():
            mend(value.get(field), child, components)
        for rule in RULES.get(name, []):
            rule(Fields(value, schema, components))
