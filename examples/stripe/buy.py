"""Pays one order by card with Stripe's own SDK, and cannot pay it twice.

pip install stripe
umavez check --profile stripe -- python3 examples/stripe/buy.py
"""

import os
import sys
import time

import stripe

TRIES = 4


def pay(order_id: str, options: stripe.RequestOptions) -> str:
    """Returns the intent's status, or "declined"."""
    client = stripe.StripeClient(os.environ["UMAVEZ_API_KEY"], base_addresses={"api": os.environ["UMAVEZ_BASE_URL"]})
    for tried in range(TRIES):
        try:
            intent = client.v1.payment_intents.create(
                {
                    "amount": 5990,
                    "currency": "usd",
                    "payment_method": "pm_card_visa",
                    "confirm": True,
                    "automatic_payment_methods": {"enabled": True, "allow_redirects": "never"},
                    "metadata": {"order_id": order_id},
                },
                options,
            )
            return intent.status
        except stripe.CardError:
            return "declined"
        except (stripe.APIConnectionError, stripe.APIError, stripe.RateLimitError):
            # No answer, a 5xx, or the key is in use: the payment may exist.
            time.sleep(0.25 * 2**tried)
    # Stripe forgets a key after 24 hours. Later than that, look for the order among the intents.
    raise TimeoutError("The outcome is unknown. Keep the order open, and run this again later.")


def report(status: str) -> None:
    print(status)
    sys.exit(0 if status in ("succeeded", "processing", "requires_action") else 1)


if __name__ == "__main__":
    order = os.environ["UMAVEZ_ORDER_ID"]
    # The key depends on the order alone, so every retry and every rerun repeats it. Raise the
    # attempt's number only after a decline.
    report(pay(order, {"idempotency_key": f"{order}-attempt-1"}))
