"""An account, and Stripe's Python SDK pointed at it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pytest
from stripe import StripeClient

from contract.sandbox import Receiver, call, open_account, receiver


@dataclass
class Shop:
    api_key: str
    webhook_secret: str
    inbox: Receiver

    def client(self, api_key: str | None = None, retries: int = 0) -> StripeClient:
        base = os.environ["UMAVEZ_URL"] + "/stripe"
        return StripeClient(api_key or self.api_key, base_addresses={"api": base}, max_network_retries=retries)

    def control(self, path: str, body: object = None) -> dict[str, Any]:
        return call(self.api_key, "/sandbox/v1" + path, body)

    def advance(self, seconds: int) -> None:
        """Returns once every job and webhook that falls due has run."""
        self.control("/clock/advance", {"seconds": seconds})


@pytest.fixture
def shop() -> Iterator[Shop]:
    with receiver() as inbox:
        account = open_account(webhookUrl=inbox.url, clockFrozen=True)
        yield Shop(account["apiKey"], account["webhookSecret"], inbox)


@pytest.fixture
def api(shop: Shop) -> object:
    return shop.client().v1
