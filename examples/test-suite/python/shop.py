"""Stands for your own payment code."""

import json
import urllib.request
from typing import Any


def charge_by_pix(base_url: str, api_key: str, order_id: str, tries: int = 3) -> dict[str, Any]:
    body = {"amount": 25.5, "payer": {"name": "Cliente Teste", "document": "123.456.789-09"}}
    headers = {"Authorization": f"Bearer {api_key}", "Content-Type": "application/json", "Idempotency-Key": order_id}
    request = urllib.request.Request(f"{base_url}/transactions", json.dumps(body).encode(), headers)
    for _ in range(tries):
        try:
            with urllib.request.urlopen(request, timeout=10) as response:
                return dict(json.load(response)["data"])
        except ConnectionError:
            continue
    raise RuntimeError(f"order {order_id} has no answer yet")
