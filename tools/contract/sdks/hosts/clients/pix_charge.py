"""Charges with the library that its argument names, trying three times under one key. It prints how each try ended."""

import json
import os
import sys

URL = os.environ.get("DIRECT_URL", "https://api.nyxpag.com.br") + "/v1/transactions"
BODY = json.dumps({"amount": 25.5, "payer": {"name": "Cliente Teste", "document": "12345678909"}}).encode()
HEADERS = {
    "Authorization": f"Bearer {os.environ['UMAVEZ_API_KEY']}",
    "Idempotency-Key": os.environ["UMAVEZ_ORDER_ID"],
    "Content-Type": "application/json",
}


def with_urllib() -> int:
    from urllib.request import Request, urlopen

    with urlopen(Request(URL, BODY, HEADERS)) as response:
        response.read()
        return int(response.status)


def with_requests() -> int:
    """Its adapter resends when it takes a failure for one of connecting, as it may behind a proxy."""
    import requests

    session = requests.Session()
    session.mount(URL, requests.adapters.HTTPAdapter(max_retries=3))
    return session.post(URL, data=BODY, headers=HEADERS).status_code


def with_httpx() -> int:
    import httpx

    return httpx.post(URL, content=BODY, headers=HEADERS).status_code


def with_async_httpx() -> int:
    """With a transport of its own it ignores proxies, and keeps only the address from a lookup."""
    import asyncio

    import httpx

    client = httpx.AsyncClient(transport=httpx.AsyncHTTPTransport())
    return asyncio.run(client.post(URL, content=BODY, headers=HEADERS)).status_code


def with_aiohttp() -> int:
    """It ignores proxies, and asks only for the kinds of address that this machine has."""
    import asyncio

    import aiohttp

    async def post() -> int:
        async with aiohttp.ClientSession() as session, session.post(URL, data=BODY, headers=HEADERS) as response:
            await response.read()
            return response.status

    return asyncio.run(post())


for _ in range(3):
    try:
        status = globals()[f"with_{sys.argv[1]}"]()
    except Exception as error:  # noqa: BLE001 Each library has errors of its own.
        print("error", type(error).__name__)
        continue
    print(status)
    if status < 300:
        sys.exit(0)
sys.exit(1)
