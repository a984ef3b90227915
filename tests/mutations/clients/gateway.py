"""What the clients in this folder share: one request, repeated until the gateway says what became of it."""

import http.client
import json
import os
import time
import urllib.error
import urllib.request
from typing import Any

Json = dict[str, Any]

TRIES = 5
ORDER = os.environ["UMAVEZ_ORDER_ID"]
CUSTOMER = {"name": "Cliente Teste", "document": "12345678909"}
NOT_REFUSALS = ("idempotency_key_in_flight", "idempotency_key.processing", "idempotency_key.create_error")


class Refused(Exception):
    """The gateway says that it did not do it."""

    def __init__(self, status: int, text: str) -> None:
        super().__init__(status, text)
        self.status, self.text = status, text


class Unknown(Exception):
    """The gateway may have done it."""


def call(path: str, key: str | None = None, body: object = None, tries: int = TRIES) -> Json:
    api_key = os.environ["UMAVEZ_API_KEY"]
    headers = {"Authorization": f"Bearer {api_key}", "api_key": api_key, "Content-Type": "application/json"}
    if key is not None:
        headers["Idempotency-Key"] = key
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["UMAVEZ_BASE_URL"] + path, data, headers)
    wait = 0.0
    for tried in range(tries):
        time.sleep(wait)
        wait = 0.25 * 2**tried
        try:
            with urllib.request.urlopen(request, timeout=3) as response:
                return dict(json.load(response))
        except urllib.error.HTTPError as error:
            text = error.read().decode()
            if error.code < 500 and error.code != 429 and not any(code in text for code in NOT_REFUSALS):
                raise Refused(error.code, text) from error
            wait = max(wait, int(error.headers.get("Retry-After", 0)))
        except (OSError, http.client.HTTPException):
            pass
    raise Unknown(path)
