"""Makes one Pix payment for an order with Mercado Pago's official SDK, and cannot make two.

pip install mercadopago==3.6.0
umavez check --profile mercadopago --intercept -- python3 examples/mercadopago/pay.py
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any

from mercadopago import SDK, MPServerError  # type: ignore[import-untyped]
from mercadopago.config import RequestOptions  # type: ignore[import-untyped]

TRIES = 5


def until_answered(call: Callable[[], Any]) -> dict[str, Any]:
    for tried in range(TRIES):
        time.sleep(tried)
        try:
            result = call()
        except (OSError, MPServerError):
            continue  # No answer, half of one or a proxy's page: the payment may exist.
        # The SDK returns an error as it returns a payment. 423 says that the first try still runs.
        if result["status"] < 500 and result["status"] not in (423, 429):
            result.raise_for_status()
            return dict(result["response"])
    raise TimeoutError("The outcome is unknown. Keep the order open, and run this again later.")


def pay(order_id: str, attempt: int = 1) -> str:
    """Returns the payment's status. Raise `attempt` only after "rejected" or "cancelled"."""
    payments = SDK(os.environ["UMAVEZ_API_KEY"]).payment()
    reference = f"{order_id}-{attempt}"
    options = RequestOptions(connection_timeout=10.0)

    # A key is forgotten in the end, so a rerun first looks for what an earlier run made.
    if found := until_answered(lambda: payments.search({"external_reference": reference}, options))["results"]:
        return str(found[0]["status"])

    # The key and the body depend on the order alone, so every retry and every rerun repeats them.
    options.custom_headers = {"x-idempotency-key": f"{reference}-pay"}
    payment = {
        "transaction_amount": 59.90,
        "payment_method_id": "pix",
        "external_reference": reference,
        "payer": {"email": "cliente@example.com"},
    }
    return str(until_answered(lambda: payments.create(payment, options))["status"])


if __name__ == "__main__":
    status = pay(os.environ["UMAVEZ_ORDER_ID"])
    print(status)
    sys.exit(0 if status in ("pending", "in_process", "approved") else 1)
