"""Makes a charge and then pays it by card, in the `charges` profile, as examples/charges/buy.rs does."""

import uuid

from gateway import CUSTOMER, ORDER, Json, call

CARD = {"number": "4242424242424242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2060, "cvv": "123"}
SALE = {"amount": 5990, "reference": ORDER, "customer": CUSTOMER}
PAYMENTS = [{"method": "credit_card", "amount": 5990, "card": CARD}]


def key(step: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{ORDER}/{step}"))


def buy() -> Json:
    charge = call("/charges", key("create"), SALE)
    return call(f"/charges/{charge['uuid']}/pay", key("pay"), PAYMENTS)


if __name__ == "__main__":
    charge = buy()
    if all(payment["status"] == "declined" for payment in charge["transactions"]):
        raise SystemExit("declined")
