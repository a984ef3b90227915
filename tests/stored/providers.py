"""Takes Stripe's and Mercado Pago's objects to every state that they can be in."""

import json
import urllib.parse
import uuid

from stored.shop import CONTROL, Json, Shop

STRIPE, MERCADO_PAGO = "/stripe/v1", "/mercadopago/v1"
INTENTS, PAYMENTS, ORDERS = f"{STRIPE}/payment_intents", f"{MERCADO_PAGO}/payments", f"{MERCADO_PAGO}/orders"
CHALLENGED = "pm_card_authenticationRequired"
PAYER = {
    "email": "joao@example.com",
    "first_name": "João",
    "last_name": "D'Ávila",
    "identification": {"type": "CPF", "number": "12345678909"},
}


def intent(shop: Shop, expect: int | None = None, **fields: object) -> Json:
    made = shop.create(INTENTS, {"amount": next(shop.amounts), "currency": "brl"} | fields, expect)
    return dict(made["error"].get("payment_intent", {})) if "error" in made else made


def paid_intent(shop: Shop, expect: int | None = None, **fields: object) -> Json:
    return intent(shop, expect, **{"payment_method": "pm_card_visa", "confirm": "true"} | fields)


def token(shop: Shop, holder: str = "APRO") -> str:
    card = {"card_number": "5031433215406351", "expiration_month": 11, "expiration_year": 2060, "security_code": "123"}
    return str(shop.post(f"{MERCADO_PAGO}/card_tokens", card | {"cardholder": {"name": holder}})["id"])


def payment(shop: Shop, method: str, holder: str = "APRO", expect: int | None = None, **more: object) -> Json:
    body = {"transaction_amount": next(shop.amounts) / 100, "payment_method_id": method, "payer": PAYER}
    card = {"token": token(shop, holder), "installments": 1} if method == "master" else {}
    return shop.create(PAYMENTS, body | card | more, expect)


def order(shop: Shop, holder: str | None, expect: int | None = None, **more: object) -> Json:
    """With no holder it is paid by Pix."""
    method: Json = {"id": "pix", "type": "bank_transfer"}
    if holder:
        method = {"id": "master", "type": "credit_card", "token": token(shop, holder), "installments": 1}
    amount = f"{next(shop.amounts) / 100:.2f}"
    transactions = {"payments": [{"amount": amount, "payment_method": method}]}
    body = {"type": "online", "total_amount": amount, "payer": PAYER, "transactions": transactions}
    return shop.create(ORDERS, body | more, expect)


def waiting_payments(shop: Shop) -> list[str]:
    """One of each kind of payment that waits for something, and their ids."""
    boleto = {"payment_method_data__type": "boleto", "payment_method_data__boleto__tax_id": "12345678909"}
    waiting = [intent(shop, None, confirm="true", **data) for data in [{"payment_method_data__type": "pix"}, boleto]]
    waiting += [paid_intent(shop, payment_method=CHALLENGED), paid_intent(shop, capture_method="manual")]
    shop.arm("undecided")
    waiting += [paid_intent(shop), payment(shop, "pix"), payment(shop, "bolbradesco"), payment(shop, "master", "CONT")]
    waiting += [payment(shop, "master", capture=False)]
    waiting += [payment(shop, "master", "APRO-CHOK", three_d_secure_mode="optional")]
    waiting += [order(shop, None), order(shop, "CONT"), order(shop, "APRO", capture_mode="manual")]
    return [str(each["id"]) for each in waiting]


def stripe_objects(shop: Shop) -> None:
    words = {"metadata__order_id": "pedido-8", "description": 'Dois "cartões"', "receipt_email": "joao@example.com"}
    dollars = paid_intent(shop, None, currency="usd", expand__0="latest_charge", **words)
    shop.create(f"{STRIPE}/refunds", {"payment_intent": dollars["id"], "amount": 300, "metadata__why": "defeito"})
    shop.create(f"{STRIPE}/refunds", {"payment_intent": paid_intent(shop)["id"]})
    declined = paid_intent(shop, 402, payment_method="pm_card_chargeDeclined")
    shop.create(f"{INTENTS}/{declined['id']}/confirm", {"payment_method": "pm_card_mastercard"})
    shop.create(f"{INTENTS}/{declined['id']}/confirm", {}, expect=400)
    shop.create(f"{INTENTS}/{paid_intent(shop, capture_method='manual')['id']}/capture", {"amount_to_capture": 600})
    shop.create(f"{INTENTS}/{intent(shop)['id']}/cancel", {"cancellation_reason": "abandoned"})
    paid_intent(shop, statement_descriptor="LOJA")
    shop.arm("fail")
    paid_intent(shop, 500)

    customer = shop.create(f"{STRIPE}/customers", {"email": "joao@example.com", "name": "João", "metadata__a": "1"})
    card = {"type": "card", "card__number": "4242424242424242", "card__exp_month": 12, "card__exp_year": 2060}
    saved, detached, unused = (shop.create(f"{STRIPE}/payment_methods", card)["id"] for _ in range(3))
    for method in [saved, detached]:
        shop.create(f"{STRIPE}/payment_methods/{method}/attach", {"customer": customer["id"]})
    shop.create(f"{STRIPE}/payment_methods/{detached}/detach", {})
    shop.create(f"{STRIPE}/customers/{customer['id']}", {"invoice_settings__default_payment_method": saved})
    paid_intent(shop, payment_method=saved, customer=customer["id"])
    paid_intent(shop, customer=customer["id"], setup_future_usage="off_session")
    paid_intent(shop, payment_method=CHALLENGED, customer=customer["id"], setup_future_usage="on_session")
    gone = shop.create(f"{STRIPE}/customers", {})["id"]
    shop.exchange({"method": "DELETE", "path": f"{STRIPE}/customers/{gone}"})
    for method in [unused, detached]:
        form = urllib.parse.urlencode({"payment_method": method})
        shop.sequels.append({"path": f"{INTENTS}/{intent(shop)['id']}/confirm", "body": form})


def mercado_pago_objects(shop: Shop) -> None:
    words: Json = {"external_reference": "pedido-9", "description": "Livro", "metadata": {"orderId": 9, "z": [1]}}
    paid = payment(shop, "master", notification_url=shop.receiver_url, **words)
    shop.create(f"{PAYMENTS}/{paid['id']}/refunds", {"amount": 3})
    shop.create(f"{PAYMENTS}/{payment(shop, 'master')['id']}/refunds", {})
    payment(shop, "master", "FUND")
    payment(shop, "pix", additional_info={"items": [{"id": "1", "title": "Livro", "quantity": 1, "unit_price": 5}]})
    for change in [{"capture": True, "transaction_amount": 6}, {"status": "cancelled"}]:
        path = f"{PAYMENTS}/{payment(shop, 'master', capture=False)['id']}"
        assert shop.exchange({"method": "PUT", "path": path, "body": json.dumps(change)})["status"] == 200
    shop.create(f"{ORDERS}/{order(shop, 'APRO', external_reference='pedido nº 10')['id']}/refund", None)
    shop.create(f"{ORDERS}/{order(shop, None)['id']}/cancel", None)
    order(shop, "OTHE", expect=402)
    created = order(shop, "APRO", processing_mode="manual")["id"]
    shop.sequels.append({"path": f"{ORDERS}/{created}/process", "body": "", "key": str(uuid.uuid4())})


def still_open(shop: Shop) -> None:
    for outcome in ["succeeded", "failed"]:
        for operation_id in waiting_payments(shop):
            shop.exchange(
                {"path": f"{CONTROL}/operations/{operation_id}/settle", "body": f'{{"outcome": "{outcome}"}}'}
            )
    stripe_objects(shop)
    mercado_pago_objects(shop)
    waiting_payments(shop)
    refunded = [paid_intent(shop)["id"], paid_intent(shop, currency="usd")["id"]]
    for fault, intent_id in zip(["undecided", "decline"], refunded, strict=True):
        shop.arm(fault)
        shop.create(f"{STRIPE}/refunds", {"payment_intent": intent_id, "amount": 200})

    # Keys in flight.
    unconfirmed = intent(shop, payment_method="pm_card_visa")["id"]
    shop.arm("crash", times=4)
    paid_intent(shop, 0)
    shop.create(f"{INTENTS}/{unconfirmed}/confirm", {}, expect=0)
    payment(shop, "master", expect=0)
    order(shop, "APRO", expect=0)
    shop.sequels += shop.keyed[-4:]


def lookup_paths(shop: Shop) -> list[str]:
    paths = [f"{STRIPE}/balance", f"{PAYMENTS}/search?limit=100", f"{PAYMENTS}/search?external_reference=pedido-9"]
    paths += [f"{ORDERS}?begin_date=2020-01-01T00:00:00Z&end_date=2099-01-01T00:00:00Z&limit=100"]
    paths += [f"{STRIPE}/{noun}?limit=100" for noun in ["charges", "refunds", "customers", "payment_methods"]]
    paths += [f"{INTENTS}?limit=100", f"{INTENTS}?limit=100&expand[]=data.latest_charge&expand[]=data.customer"]
    for customer in shop.get(f"{STRIPE}/customers")["data"]:
        paths.append(f"{STRIPE}/customers/{customer['id']}/payment_methods")
    routes = {("stripe", "charge"): INTENTS, ("mercadopago", "charge"): ORDERS}
    routes[("mercadopago", "payment_intent")] = PAYMENTS
    for each in shop.operations():
        if route := routes.get((each["profile"], each["kind"])):
            paths.append(f"{route}/{each['publicId']}")
    return paths
