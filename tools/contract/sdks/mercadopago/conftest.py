"""An account, and Mercado Pago's Python SDK pointed at it."""

import os
from collections.abc import Iterator
from typing import Any

import pytest
from mercadopago import SDK  # type: ignore[import-untyped]
from mercadopago.config import Config  # type: ignore[import-untyped]

from contract.sandbox import Receiver, open_account, receiver


@pytest.fixture
def inbox() -> Iterator[Receiver]:
    with receiver() as listening:
        yield listening


@pytest.fixture
def account(inbox: Receiver) -> dict[str, Any]:
    return open_account(webhookUrl=inbox.url, clockFrozen=True)


@pytest.fixture
def sdk(account: dict[str, Any], monkeypatch: pytest.MonkeyPatch) -> SDK:
    monkeypatch.setattr(Config, "api_base_url", os.environ["UMAVEZ_URL"] + "/mercadopago")
    return SDK(account["apiKey"])
