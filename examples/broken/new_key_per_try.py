"""A Pix client that passes every ordinary test, and can charge twice. Do not copy it.

umavez check --profile pix -- python3 examples/broken/new_key_per_try.py
"""

import http.client
import json
import os
import sys
import time
import urllib.request
import uuid

for _ in range(3):
    request = urllib.request.Request(
        f"{os.environ['UMAVEZ_BASE_URL']}/transactions",
        headers={
            "Authorization": f"Bearer {os.environ['UMAVEZ_API_KEY']}",
            "Content-Type": "application/json",
            "Idempotency-Key": uuid.uuid4().hex[:12],
        },
        data=b'{"amount": 59.90, "payer": {"name": "Cliente Teste", "document": "12345678909"}}',
    )
    try:
        with urllib.request.urlopen(request, timeout=10) as response:
            sys.exit(0 if json.load(response)["data"]["status"] == "pending" else 1)
    except (OSError, http.client.HTTPException):
        time.sleep(1)
sys.exit(1)
