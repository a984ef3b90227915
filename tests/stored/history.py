"""Takes one account to every state that an operation, a key, an event, a job or a fault can be in."""

import binascii
import json
from collections.abc import Callable

from stored import providers
from stored.shop import APPROVED, BUYER, CONTROL, Json, Shop

DAY = 86_400
REFERENCE = "pedido-7"
DECLINED, CHALLENGED, UNDECIDED = "4000000000009995", "4000000000003220", "4000000000000119"
SUPPLIER, FAILING, RECONCILING = "fornecedor@example.com", "fail@umavez.test", "reconcile@umavez.test"
PIX_KEYS = ["12345678909", "11.222.333/0001-81", "+5511987654321", "123e4567-e89b-42d3-a456-426614174000"]
SPLIT = [{"recipient": SUPPLIER, "percentage": 33.33}, {"recipient": PIX_KEYS[0], "amount": 1.5}]
RETURN_URL = "https://loja.example/volta?a=1"


def br_code(amount: str | None) -> str:
    """A static code of some other bank."""

    def field(tag: str, value: str | None) -> str:
        return f"{tag}{len(value):02}{value}" if value else ""

    account = field("00", "br.gov.bcb.pix") + field("01", SUPPLIER)
    code = "000201" + field("26", account) + "520400005303986" + field("54", amount) + "5802BR"
    code += field("59", "Fornecedor") + field("60", "Recife") + field("62", field("05", "***")) + "6304"
    return f"{code}{binascii.crc_hqx(code.encode(), 0xFFFF):04X}"


def transaction(shop: Shop, payment: Json) -> Json:
    return dict(shop.charge(payment)["transactions"][0])


def waiting_payments(shop: Shop) -> list[str]:
    """One of each kind of payment that waits for something, and their ids."""
    payments = [shop.payment(method) for method in ["pix", "boleto"]]
    payments += [shop.payment("smart_form", return_url=RETURN_URL), shop.payment("debit_card", CHALLENGED)]
    payments += [shop.payment("credit_card", APPROVED, capture=False), shop.payment("credit_card", UNDECIDED)]
    ids = [transaction(shop, payment)["uuid"] for payment in payments]
    ids += [shop.intent(method)["id"] for method in ["Pix", "Boleto"]]
    ids += [
        shop.intent("CreditCard", CHALLENGED, returnUrl=RETURN_URL)["id"],
        shop.intent("DebitCard", UNDECIDED)["id"],
    ]
    return [*ids, shop.pix_charge(coverFee=True, split=SPLIT, expiresIn=600, description="Pão")["id"]]


def payouts(shop: Shop) -> None:
    for key in [SUPPLIER, FAILING, RECONCILING]:
        shop.withdrawal(key, reference=REFERENCE)
        shop.transfer(key, coverFee=True, description="Aluguel")
    shop.transfer(br_code(None), "br_code")
    cents = next(shop.amounts)
    shop.transfer(br_code(f"{cents / 100:.2f}"), "br_code", amount=cents / 100)


def refunds(shop: Shop) -> None:
    for body in [{"amount": 300}, {}]:
        shop.post(f"/v1/transactions/{transaction(shop, shop.payment('credit_card', APPROVED))['uuid']}/refund", body)
        shop.refund(
            shop.intent("CreditCard", APPROVED, reference=REFERENCE, description="Livro"), reason="Defeito", **body
        )
    for fault in ["decline", "undecided"]:
        intent = shop.intent("CreditCard", APPROVED)
        shop.arm(fault)
        shop.refund(intent, amount=200)


def long_ago(shop: Shop) -> None:
    """What time ends: expiries, settled payouts, forgotten keys and webhooks that ran out of retries."""
    waiting_payments(shop)
    payouts(shop)
    refunds(shop)
    shop.charge(shop.payment("credit_card", APPROVED), webhook_url=f"{shop.receiver_url}/down")
    # It reads `refunded`, though most of it was never paid.
    part = shop.charge(shop.payment("credit_card", APPROVED), unpaid=7000)["transactions"][0]
    shop.post(f"/v1/transactions/{part['uuid']}/refund", {})
    for key in PIX_KEYS:
        shop.transfer(key)
    shop.withdrawal(PIX_KEYS[2], pixKeyType="Phone")
    own = shop.pix_charge()
    shop.transfer(own["pix"]["copyPaste"], "br_code", amount=own["amount"])
    providers.waiting_payments(shop)
    shop.advance(8 * DAY)
    shop.keyed = [request for request in shop.keyed if request["path"].startswith(("/v1/", "/pix/"))]


def ended_by_hand(shop: Shop) -> None:
    for outcome in ["succeeded", "failed"]:
        for operation_id in waiting_payments(shop):
            shop.settle(operation_id, outcome)
    shop.post(f"/v1/charges/{shop.charge(shop.payment('pix'), shop.payment('boleto'))['uuid']}/cancel")
    shop.post(f"/api/v1/paymentintents/{shop.intent('Pix')['id']}/cancel")
    for number in [APPROVED, CHALLENGED]:
        form = transaction(shop, shop.payment("smart_form"))["smart_form"]["url"]
        shop.fill_in(form, number=number, holder_name="JOAO", exp_month="12", exp_year="2040", cvv="123")
    shop.create(f"/v1/transactions/{transaction(shop, shop.payment('boleto'))['uuid']}/pay", None)


def every_field(shop: Shop) -> None:
    words: Json = {"reference": REFERENCE, "description": 'Dois "cartões"\\\n\tà vista'}
    cards = [shop.payment("credit_card", "5555555555554444", installments=3), shop.payment("debit_card", DECLINED)]
    charge = shop.charge(*cards, shop.payment("pix"), unpaid=9000, webhook_url=shop.receiver_url, **words)
    shop.create(f"/v1/charges/{charge['uuid']}/pay", [shop.payment("credit_card", "4389350000000002")])
    shop.charge(unpaid=next(shop.amounts), customer={"name": "Loja", "document": "12.ABC.345/01DE-35"}, unknown=1)
    shop.intent("CreditCard", DECLINED)
    amount = next(shop.amounts)
    session = {"cardToken": shop.token("5555555555554444"), "amount": amount}
    used, unused = (shop.post("/api/v1/three-ds-sessions", session)["id"] for _ in range(2))
    metadata = {"z": "último", "a": "", "pedido": "7"}
    more = {"installments": 12, "metadata": metadata, "webhookUrl": shop.receiver_url}
    shop.intent("CreditCard", None, None, threeDsSessionId=used, **session, **more, **words)
    for session_id in [used, unused]:
        body = session | {"paymentMethod": "CreditCard", "customer": BUYER, "threeDsSessionId": session_id}
        shop.sequels.append({"path": "/api/v1/paymentintents", "body": json.dumps(body)})
    shop.post("/pix/v1/transactions", {"amount": 7.77, "payer": BUYER, "webhookUrl": shop.receiver_url}, REFERENCE)


def keys_and_faults(shop: Shop) -> None:
    unpaid = shop.charge(unpaid=next(shop.amounts) + 9000)["uuid"]
    shop.create(f"/v1/charges/{unpaid}/pay", [shop.payment("credit_card", DECLINED)], expect=402)
    shop.exchange(shop.keyed[-1])
    shop.exchange({"path": f"/v1/charges/{unpaid}/cancel", "body": "", "key": "ignored"})
    shop.arm("crash")
    shop.intent("Pix", expect=0)
    for seconds, status in [(0, 409), (30, 201)]:
        shop.advance(seconds)
        assert shop.exchange(shop.keyed[-1])["status"] == status
    shop.arm("fail")
    shop.charge(shop.payment("pix"), expect=500)
    shop.withdrawal(SUPPLIER, amount=10**9, expect=422)
    shop.intent("Cheque", expect=400)
    shop.post("/v1/charges", {"amount": next(shop.amounts), "customer": BUYER})
    for amount, status in [(1.11, 201), (1.11, 200), (2.22, 409)]:
        shop.post("/pix/v1/transactions", {"amount": amount, "payer": BUYER}, "pix-mismatch", status)
    shop.get("/pix/v1/transactions/pix-mismatch")
    shop.get(f"/v1/charges?reference={REFERENCE}")
    for fault, status in [("drop_response", 0), ("truncate_response", 0), ("error_after_commit", 504)]:
        shop.arm(fault)
        shop.intent("CreditCard", APPROVED, expect=status)
    for fault in ["webhook_duplicate", "webhook_drop", "webhook_early", "webhook_hold"]:
        armed = shop.arm(fault, event="payment_intent.succeeded")
        shop.intent("CreditCard", APPROVED)
    shop.sequels.append({"path": f"{CONTROL}/faults/{armed}/release", "body": ""})
    shop.intent("CreditCard", APPROVED, webhookUrl=f"{shop.receiver_url}/down")


def still_open(shop: Shop) -> None:
    waiting_payments(shop)
    payouts(shop)
    refunds(shop)
    shop.arm("undecided", times=3)
    shop.pix_charge()
    shop.intent("Boleto")
    shop.charge(shop.payment("pix"))
    for code in [shop.pix_charge()["pix"]["copyPaste"], shop.intent("Boleto")["boleto"]["line"]]:
        shop.sequels.append({"path": f"{CONTROL}/pay", "body": json.dumps({"code": code})})

    # Keys in flight. Those of `pix` hold their request, and a job finishes it.
    shop.arm("crash", times=7)
    shop.charge(shop.payment("credit_card", APPROVED), expect=0)
    shop.intent("CreditCard", APPROVED, expect=0)
    shop.withdrawal(SUPPLIER, expect=0)
    shop.pix_charge(expect=0, coverFee=True, split=SPLIT, description="Órfã", expiresIn=60)
    shop.transfer(SUPPLIER, expect=0, description="Órfã")
    shop.transfer(br_code(None), "br_code", expect=0, coverFee=True)
    shop.transfer(FAILING, expect=0)
    shop.sequels += shop.keyed[-7:-4]


def play(shop: Shop, stop_workers: Callable[[], object]) -> None:
    shop.post(f"{CONTROL}/account/reset")
    shop.configure(webhookUrl=shop.receiver_url, balanceCents=2_000_000)
    long_ago(shop)
    shop.configure(feeBps=100)
    for part in [ended_by_hand, every_field, keys_and_faults, providers.still_open, still_open]:
        part(shop)
    shop.advance(0)

    # A capture and a void fall due at once. Their events get no receiver, or those would be due too.
    stop_workers()
    shop.configure(webhookUrl=None)
    for outcome in ["succeeded", "expired"]:
        shop.settle(transaction(shop, shop.payment("credit_card", APPROVED, capture=False))["uuid"], outcome)
    shop.configure(webhookUrl=shop.receiver_url)

    for kind in ["drop_request", "store_unavailable", "lose_result", "delay_response", "hold", "drop_in_flight"]:
        shop.arm(kind, skip=1000)
    shop.arm("reject", path="/v1/charges/*/cancel", status=429, skip=1)
    cancel = {"path": f"/v1/charges/{shop.charge(unpaid=next(shop.amounts))['uuid']}/cancel", "body": ""}
    shop.sequels += [cancel] * 3
