"""Every route, through the Python SDK."""

import json
import urllib.request

import mercadopago
import pytest
import requests
from mercadopago.config import RequestOptions
from mercadopago.webhook import InvalidWebhookSignatureError, WebhookSignatureValidator

from contract.sandbox import call

PAYER = {
    "email": "cliente@example.com",
    "first_name": "Ana",
    "last_name": "Lima",
    "identification": {"type": "CPF", "number": "12345678909"},
}
ADDRESS = {
    "zip_code": "01310100",
    "street_name": "Rua de Teste",
    "street_number": "100",
    "neighborhood": "Centro",
    "city": "São Paulo",
}
PIX = {"transaction_amount": 59.9, "payment_method_id": "pix", "payer": PAYER}
DATES = {"begin_date": "2020-01-01T00:00:00Z", "end_date": "2100-01-01T00:00:00Z"}


def ok(result):
    result.raise_for_status()
    return result["response"]


def state(made):
    return made["status"], made["status_detail"]


def keyed(key):
    return RequestOptions(custom_headers={"X-Idempotency-Key": key})


def token(sdk, holder="APRO", number="5031433215406351"):
    card = {"card_number": number, "expiration_month": 11, "expiration_year": 2060, "security_code": "123"}
    return ok(sdk.card_token().create({**card, "cardholder": {"name": holder}}))["id"]


def pay(sdk, card, **more):
    return sdk.payment().create({"transaction_amount": 59.9, "token": card, "installments": 1, "payer": PAYER, **more})


def order(sdk, method, **more):
    payments = [{"amount": "59.90", "payment_method": method}]
    body = {"type": "online", "total_amount": "59.90", "payer": PAYER, "transactions": {"payments": payments}}
    return sdk.order().create({**body, **more})


def by_card(sdk, holder="APRO"):
    return {"id": "master", "type": "credit_card", "token": token(sdk, holder), "installments": 1}


def test_a_card_is_approved_or_rejected_and_its_token_works_once(sdk):
    card = token(sdk)
    assert ok(sdk.card_token().get(card))["last_four_digits"] == "6351"
    paid = ok(pay(sdk, card))
    assert (*state(paid), paid["transaction_amount"]) == ("approved", "accredited", 59.9)
    assert ok(sdk.payment().get(paid["id"])) == paid
    assert pay(sdk, card).error_causes[0]["code"] == 3003
    assert state(ok(pay(sdk, token(sdk, "FUND")))) == ("rejected", "cc_rejected_insufficient_amount")


def test_a_pix_and_a_boleto_are_paid_by_their_codes(sdk, account):
    pix = ok(sdk.payment().create(PIX))
    payer = {**PAYER, "address": {**ADDRESS, "federal_unit": "SP"}}
    boleto = ok(sdk.payment().create({**PIX, "payment_method_id": "bolbradesco", "payer": payer}))
    codes = [
        pix["point_of_interaction"]["transaction_data"]["qr_code"],
        boleto["transaction_details"]["digitable_line"],
    ]
    for payment, code in zip([pix, boleto], codes, strict=True):
        assert payment["status"] == "pending"
        call(account["apiKey"], "/sandbox/v1/pay", {"code": code})
        assert ok(sdk.payment().get(payment["id"]))["status"] == "approved"


def test_a_3ds_challenge_is_passed(sdk):
    payment = ok(pay(sdk, token(sdk, number="5483928164574623"), three_d_secure_mode="optional"))
    assert state(payment) == ("pending", "pending_challenge")
    urllib.request.urlopen(payment["three_ds_info"]["external_resource_url"], b"outcome=pass").close()
    assert ok(sdk.payment().get(payment["id"]))["status"] == "approved"


def test_an_authorization_is_captured_in_part_and_refunded_or_cancelled(sdk):
    held, released = (ok(pay(sdk, token(sdk), capture=False))["id"] for _ in range(2))
    assert ok(sdk.payment().capture(held, 40.5))["transaction_amount"] == 40.5
    assert ok(sdk.payment().update(released, {"status": "cancelled"}))["status"] == "cancelled"

    refunds = [ok(sdk.refund().create(held, {"amount": 10})), ok(sdk.refund().create(held))]
    assert [refund["amount"] for refund in refunds] == [10, 30.5]
    assert ok(sdk.refund().list_all(held)) == refunds
    assert ok(sdk.refund().get(held, refunds[1]["id"])) == refunds[1]
    assert ok(sdk.payment().get(held))["status"] == "refunded"


def test_searches_are_paged(sdk):
    payments = [ok(sdk.payment().create({**PIX, "external_reference": f"n{n % 2}"}))["id"] for n in range(5)]
    assert [each["id"] for each in sdk.payment().search_auto_paging_iter(limit=2)] == payments
    assert ok(sdk.payment().search({"external_reference": "n1"}))["paging"]["total"] == 2

    orders = [ok(order(sdk, {"id": "pix", "type": "bank_transfer"}))["id"] for _ in range(3)]
    assert [each["id"] for each in sdk.order().search_auto_paging_iter(DATES, limit=2)] == orders[::-1]


def test_an_order_is_processed_captured_and_refunded_or_canceled(sdk):
    made = ok(order(sdk, by_card(sdk), processing_mode="manual", capture_mode="manual"))
    part = {"transactions": [{"id": made["transactions"]["payments"][0]["id"], "amount": "9.90"}]}
    assert state(made) == ("created", "created")
    assert state(ok(sdk.order().process(made["id"]))) == ("action_required", "waiting_capture")
    assert state(ok(sdk.order().capture(made["id"]))) == ("processed", "accredited")
    assert state(ok(sdk.order().refund(made["id"], part))) == ("processed", "partially_refunded")
    assert ok(sdk.order().refund(made["id"])) == ok(sdk.order().get(made["id"]))

    boleto = ok(order(sdk, {"id": "boleto", "type": "ticket"}, payer={**PAYER, "address": {**ADDRESS, "state": "SP"}}))
    assert ok(sdk.order().cancel(boleto["id"]))["status"] == "canceled"


def test_each_error_has_its_type(sdk, account):
    def after(fault, call_sdk):
        call(account["apiKey"], "/sandbox/v1/faults", fault)
        return call_sdk()

    def create(key, **more):
        return sdk.payment().create({**PIX, **more}, keyed(key))

    assert ok(create("used")) == ok(create("used"))
    with pytest.raises(requests.ConnectionError):
        after({"kind": "crash"}, lambda: create("crashed"))
    for result, error in [
        (create("new", transaction_amount=0), mercadopago.MPBadRequestError),
        (mercadopago.SDK("TEST-stranger").payment().get(1), mercadopago.MPAuthenticationError),
        (order(sdk, by_card(sdk, "OTHE")), mercadopago.MPPaymentError),
        (sdk.payment().get(1), mercadopago.MPNotFoundError),
        (sdk.preference().create({}), mercadopago.MPNotFoundError),
        (create("used", transaction_amount=1), mercadopago.MPIdempotencyError),
        (create("crashed"), mercadopago.MPResourceLockedError),
        (after({"kind": "reject", "status": 429}, lambda: create("new")), mercadopago.MPRateLimitError),
        (after({"kind": "reject"}, lambda: create("new")), mercadopago.MPServerError),
    ]:
        with pytest.raises(error):
            result.raise_for_status()


def test_its_validator_accepts_our_notifications(sdk, account, inbox):
    ids = {str(ok(pay(sdk, token(sdk)))["id"]), ok(order(sdk, by_card(sdk)))["id"]}
    call(account["apiKey"], "/sandbox/v1/clock/advance", {"seconds": 0})

    assert {json.loads(delivery.body)["data"]["id"] for delivery in inbox.deliveries} == ids
    for delivery in inbox.deliveries:
        signed = delivery.headers["x-signature"], delivery.headers["x-request-id"]
        data_id = json.loads(delivery.body)["data"]["id"]
        WebhookSignatureValidator.validate(*signed, data_id, account["webhookSecret"], tolerance_seconds=300)
        with pytest.raises(InvalidWebhookSignatureError):
            WebhookSignatureValidator.validate(*signed, "1", account["webhookSecret"])
