"""Makes one call with the official SDK that its argument names, and prints how that ended."""

import os
import sys
from typing import Any

KEY = os.environ["UMAVEZ_API_KEY"]
DIRECT_URL = os.environ.get("DIRECT_URL")
INTENT: Any = {"amount": 2550, "currency": "brl", "payment_method": "pm_card_visa", "payment_method_types": ["card"]}
INTENT["confirm"] = True


def with_stripe_module() -> str:
    import stripe

    stripe.api_base = DIRECT_URL or stripe.api_base
    return stripe.PaymentIntent.create(api_key=KEY, **INTENT).status


def with_stripe_client() -> str:
    import stripe

    client = stripe.StripeClient(KEY, base_addresses={"api": DIRECT_URL} if DIRECT_URL else {})
    return client.v1.payment_intents.create(INTENT).status


def with_stripe_async() -> str:
    import asyncio

    import stripe

    stripe.api_base = DIRECT_URL or stripe.api_base
    return asyncio.run(stripe.PaymentIntent.create_async(api_key=KEY, **INTENT)).status


def with_mercadopago() -> str:
    mercadopago: Any = __import__("mercadopago")
    if DIRECT_URL:
        mercadopago.config.Config.api_base_url = DIRECT_URL
    payment = {"transaction_amount": 25.5, "payment_method_id": "pix", "payer": {"email": "cliente@example.com"}}
    return str(mercadopago.SDK(KEY).payment().create(payment)["response"]["status"])


try:
    print(globals()[f"with_{sys.argv[1]}"]())
except Exception as error:  # noqa: BLE001 Each SDK has errors of its own.
    print("error", type(error).__name__)
