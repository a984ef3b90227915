import json
from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

from contract.sandbox import call, open_account, receiver

CUSTOMER = {"name": "Cliente Teste da Conceição", "document": "123.456.789-09"}
MONTH = timedelta(days=31)

PIX_PAYMENTS = {
    "/v1/charges": {"amount": 100, "customer": CUSTOMER, "payments": [{"method": "pix", "amount": 100}]},
    "/api/v1/paymentintents": {"amount": 100, "customer": CUSTOMER, "paymentMethod": "Pix"},
}


@pytest.mark.parametrize("path", PIX_PAYMENTS)
def test_standardwebhooks_accepts_our_signature_after_the_clock_has_moved_a_month(path):
    with receiver() as inbox:
        account = open_account(webhookUrl=inbox.url)
        key = account["apiKey"]
        call(key, "/sandbox/v1/clock/advance", {"seconds": int(MONTH.total_seconds())})
        made = call(key, path, PIX_PAYMENTS[path])
        call(key, f"/sandbox/v1/operations/{made.get('id') or made['uuid']}/settle", {"outcome": "succeeded"})
        call(key, "/sandbox/v1/clock/advance", {"seconds": 0})

    assert inbox.deliveries
    for delivery in inbox.deliveries:
        event = Webhook(account["webhookSecret"]).verify(delivery.body, delivery.headers)
        assert event == json.loads(delivery.body)
        assert datetime.fromisoformat(event["timestamp"]) > datetime.now(UTC) + MONTH - timedelta(hours=1)

        with pytest.raises(WebhookVerificationError):
            Webhook(account["webhookSecret"]).verify(delivery.body + b" ", delivery.headers)
        with pytest.raises(WebhookVerificationError):
            Webhook(open_account()["webhookSecret"]).verify(delivery.body, delivery.headers)
