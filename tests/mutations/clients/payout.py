"""Pays a seller for one order by Pix transfer, in the `pix` profile."""

import sys

from gateway import ORDER, call

TRANSFER = {"amount": 25.00, "destination": {"type": "pix_key", "value": "vendedor@example.com"}}


def pay_out(attempt: int = 1) -> str:
    key = f"{ORDER}-t{attempt}"
    return str(call("/transfers", key, TRANSFER)["data"]["status"])


if __name__ == "__main__":
    sys.exit(0 if pay_out() in ("pending", "approved") else 1)
