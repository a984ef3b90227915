import os

import pytest
import stripe

CARD = {"number": "5555555555554444", "exp_month": 12, "exp_year": 2060, "cvc": "123"}
ADDRESS = {"line1": "Rua Um, 1", "city": "Recife", "state": "PE", "postal_code": "50000-000", "country": "BR"}
BUYER = {"name": "Cliente Teste", "email": "cliente@example.com", "address": ADDRESS}


def pay(api, method="pm_card_visa", **more):
    return api.payment_intents.create(
        {"amount": 2000, "currency": "usd", "payment_method": method, "confirm": True, **more}
    )


def test_a_card_pays_in_steps(api):
    method = api.payment_methods.create({"type": "card", "card": CARD})
    intent = api.payment_intents.create({"amount": 1000, "currency": "eur", "metadata": {"order_id": "7", "a": "b"}})
    assert intent.status == "requires_payment_method"

    intent = api.payment_intents.update(intent.id, {"amount": 1500, "payment_method": method.id, "metadata": {"a": ""}})
    assert (intent.status, intent.metadata.to_dict()) == ("requires_confirmation", {"order_id": "7"})

    api.payment_intents.confirm(intent.id)
    intent = api.payment_intents.retrieve(intent.id, {"expand": ["latest_charge.balance_transaction"]})
    assert (intent.status, intent.amount_received) == ("succeeded", 1500)
    assert isinstance(intent.latest_charge, stripe.Charge)
    assert intent.latest_charge.balance_transaction.net == 1485
    card = api.charges.retrieve(intent.latest_charge.id).payment_method_details.card
    assert (card.brand, card.last4) == ("mastercard", "4444")


def test_the_module_level_api_needs_only_its_base(shop, monkeypatch):
    monkeypatch.setattr(stripe, "api_base", os.environ["UMAVEZ_URL"] + "/stripe")
    monkeypatch.setattr(stripe, "api_key", shop.api_key)
    intent = stripe.PaymentIntent.create(amount=900, currency="usd", payment_method="pm_card_visa")
    assert intent.confirm().status == "succeeded"
    assert stripe.Refund.create(payment_intent=intent.id).amount == 900


def test_a_decline_raises_and_another_card_pays_the_same_intent(api):
    with pytest.raises(stripe.CardError) as raised:
        pay(api, "pm_card_visa_chargeDeclinedInsufficientFunds")
    error = raised.value.error
    assert (error.code, error.decline_code) == ("card_declined", "insufficient_funds")
    assert error.payment_intent.status == "requires_payment_method"

    intent = api.payment_intents.confirm(error.payment_intent.id, {"payment_method": "pm_card_visa"})
    assert (intent.status, intent.last_payment_error) == ("succeeded", None)
    assert [charge.status for charge in api.charges.list({"payment_intent": intent.id})] == ["succeeded", "failed"]


@pytest.mark.parametrize(("outcome", "status"), [("succeeded", "succeeded"), ("failed", "requires_payment_method")])
def test_3ds_waits_for_the_buyer(api, shop, outcome, status):
    intent = pay(api, "pm_card_authenticationRequired", return_url="http://127.0.0.1/back")
    assert (intent.status, intent.next_action.type) == ("requires_action", "redirect_to_url")
    shop.control(f"/operations/{intent.id}/settle", {"outcome": outcome})
    assert api.payment_intents.retrieve(intent.id).status == status


@pytest.mark.parametrize(
    ("data", "action", "code"),
    [
        ({"type": "pix"}, "pix_display_qr_code", "data"),
        ({"type": "boleto", "boleto": {"tax_id": "000.000.000-00"}}, "boleto_display_details", "number"),
    ],
)
def test_a_pix_or_boleto_is_paid_by_its_code(api, shop, data, action, code):
    method = {**data, "billing_details": BUYER}
    intent = api.payment_intents.create(
        {"amount": 5990, "currency": "brl", "payment_method_data": method, "confirm": True}
    )
    assert (intent.status, intent.next_action.type) == ("requires_action", action)
    shop.control("/pay", {"code": intent.next_action[action][code]})
    shop.advance(7 * 86_400)
    intent = api.payment_intents.retrieve(intent.id, {"expand": ["latest_charge"]})
    assert (intent.status, intent.latest_charge.payment_method_details.type) == ("succeeded", data["type"])


def test_an_authorization_is_captured_in_part_or_canceled(api):
    first, second = pay(api, capture_method="manual"), pay(api, capture_method="manual")
    assert (first.status, first.amount_capturable) == ("requires_capture", 2000)
    first = api.payment_intents.capture(first.id, {"amount_to_capture": 1200})
    assert (first.status, first.amount, first.amount_received) == ("succeeded", 2000, 1200)
    second = api.payment_intents.cancel(second.id, {"cancellation_reason": "abandoned"})
    assert (second.status, second.cancellation_reason) == ("canceled", "abandoned")


def test_a_payment_is_refunded_in_parts(api, shop):
    intent = pay(api)
    first = api.refunds.create({"payment_intent": intent.id, "amount": 500, "reason": "duplicate"})
    second = api.refunds.create({"charge": intent.latest_charge, "amount": 300})
    rest = shop.client().raw_request("post", f"/v1/charges/{intent.latest_charge}/refunds").data
    assert (first.status, rest["amount"]) == ("succeeded", 1200)
    assert api.refunds.retrieve(first.id).reason == "duplicate"
    assert [each.id for each in api.refunds.list({"payment_intent": intent.id})] == [rest["id"], second.id, first.id]
    assert api.charges.retrieve(intent.latest_charge).refunded


def test_a_customer_keeps_a_card(api):
    customer = api.customers.create({"email": "a@example.com", "name": "Ana"})
    method = api.payment_methods.attach("pm_card_visa", {"customer": customer.id})
    api.customers.update(customer.id, {"invoice_settings": {"default_payment_method": method.id}, "name": ""})
    customer = api.customers.retrieve(customer.id)
    assert (customer.invoice_settings.default_payment_method, customer.name) == (method.id, None)
    for _ in range(2):
        assert pay(api, method.id, customer=customer.id, off_session=True).status == "succeeded"
    assert [each.id for each in api.payment_methods.list({"customer": customer.id, "type": "card"})] == [method.id]
    assert [each.id for each in api.customers.payment_methods.list(customer.id)] == [method.id]
    assert [each.id for each in api.customers.list({"email": "a@example.com"})] == [customer.id]

    api.payment_methods.detach(method.id)
    assert api.payment_methods.retrieve(method.id).customer is None
    assert api.customers.delete(customer.id).deleted
    assert not api.customers.list().data


def test_lists_page_by_themselves_in_both_directions(api):
    ids = [api.payment_intents.create({"amount": 100, "currency": "usd"}).id for _ in range(5)]
    assert [each.id for each in api.payment_intents.list({"limit": 2}).auto_paging_iter()] == ids[::-1]
    later = api.payment_intents.list({"limit": 2, "ending_before": ids[0]})
    assert [each.id for each in later.auto_paging_iter()] == ids[1:]


def test_the_sdks_verifier_accepts_our_events_and_no_other(api, shop):
    shop.advance(31 * 86_400)
    intent = pay(api)
    shop.advance(0)
    events = {}
    for delivery in shop.inbox.deliveries:
        signature = {name.lower(): value for name, value in delivery.headers.items()}["stripe-signature"]
        event = stripe.Webhook.construct_event(delivery.body, signature, shop.webhook_secret)
        events[event.type] = event.data.object
        with pytest.raises(stripe.SignatureVerificationError):
            stripe.Webhook.construct_event(delivery.body + b" ", signature, shop.webhook_secret)
    assert events["payment_intent.succeeded"].id == intent.id
    assert events["charge.succeeded"].id == intent.latest_charge
