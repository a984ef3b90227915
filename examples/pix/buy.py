"""Makes one Pix charge for an order, and cannot make two.

umavez check --profile pix -- python3 examples/pix/buy.py
"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request

TRIES = 5


def create_charge(order_id: str, attempt: int = 1) -> str:
    """Returns the charge's status. Raise `attempt` only after "failed" or "cancelled"."""
    # The key and the body depend on the order alone, so every retry and every rerun repeats them.
    request = urllib.request.Request(
        f"{os.environ['UMAVEZ_BASE_URL']}/transactions",
        headers={
            "Authorization": f"Bearer {os.environ['UMAVEZ_API_KEY']}",
            "Content-Type": "application/json",
            "Idempotency-Key": f"{order_id}-t{attempt}",
        },
        data=b'{"amount": 59.90, "payer": {"name": "Cliente Teste", "document": "12345678909"}}',
    )
    wait = 0.0
    for tried in range(TRIES):
        time.sleep(wait)
        wait = 0.25 * 2**tried
        try:
            with urllib.request.urlopen(request, timeout=10) as response:
                # 201 is new and 200 a replay. 202 is still being decided: a webhook will tell.
                return str(json.load(response)["data"]["status"])
        except urllib.error.HTTPError as error:
            if error.code < 500 and error.code != 429:
                raise
            wait = max(wait, int(error.headers.get("Retry-After", 0)))
        except (OSError, http.client.HTTPException):
            pass  # No answer, or half of one: the charge may exist.
    raise TimeoutError("The outcome is unknown. Keep the order open, and run this again later.")


if __name__ == "__main__":
    status = create_charge(os.environ["UMAVEZ_ORDER_ID"])
    print(status)
    sys.exit(0 if status in ("pending", "approved") else 1)
