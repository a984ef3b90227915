"""The same client, broken: it leaves the key to the SDK, which makes a new one for each call.

umavez check --profile stripe --scenario response_lost -- python3 examples/stripe/sdk_key.py
"""

import os

from buy import pay, report

report(pay(os.environ["UMAVEZ_ORDER_ID"], {}))
