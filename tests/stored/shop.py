"""A client of all the profiles, which remembers the requests that it sent with a key."""

import http.client
import itertools
import json
import re
import urllib.parse
import uuid
from typing import Any

Json = dict[str, Any]

API_KEY = "sk_test_stored"
CONTROL = "/sandbox/v1"
BUYER = {"name": "João D'Ávila 🛒", "document": "123.456.789-09", "email": "joao@example.com"}
APPROVED = "4242424242424242"
FORM = "application/x-www-form-urlencoded"


def takes_forms(path: str) -> bool:
    return path.startswith("/stripe/")


def encode(path: str, body: object) -> str:
    """In a form, a name such as `card__number` stands for `card[number]`."""
    if takes_forms(path) and isinstance(body, dict):
        return urllib.parse.urlencode(
            {re.sub(r"__(\w+?)(?=__|$)", r"[\1]", name): value for name, value in body.items()}
        )
    return "" if body is None else json.dumps(body)


class Shop:
    def __init__(self, url: str, receiver_url: str) -> None:
        self.address = url.removeprefix("http://")
        self.receiver_url = receiver_url
        self.keyed: list[Json] = []
        # Requests that go on from the stored state, to be sent once the leases have ended.
        self.sequels: list[Json] = []
        self.tokens: dict[str, str] = {}
        # No two purchases cost the same, so none looks like a repeat of another.
        self.amounts = itertools.count(1001, 37)

    def send(
        self, path: str, body: str | None, headers: dict[str, str], method: str | None = None
    ) -> tuple[int, bytes]:
        """The status is 0 if no whole response came."""
        connection = http.client.HTTPConnection(self.address)
        try:
            connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        except (ConnectionError, http.client.IncompleteRead):
            return 0, b""
        finally:
            connection.close()

    def exchange(self, request: Json) -> Json:
        """The request, with its `status` and `answer`. It has a `path`, and may have a `method`, `body` and `key`."""
        path = request["path"]
        headers = {"api_key": API_KEY, "Authorization": f"Bearer {API_KEY}"}
        headers["Content-Type"] = FORM if takes_forms(path) else "application/json"
        key_header = "X-Idempotency-Key" if path.startswith("/mercadopago/") else "Idempotency-Key"
        headers |= {key_header: request["key"]} if request.get("key") else {}
        status, text = self.send(path, request.get("body"), headers, request.get("method"))
        return request | {"status": status, "answer": json.loads(text) if text.startswith(b"{") else None}

    def get(self, path: str) -> Json:
        return dict(self.exchange({"path": path})["answer"])

    def post(self, path: str, body: object = None, key: str | None = None, expect: int | None = None) -> Json:
        request = {"path": path, "body": encode(path, body), "key": key}
        if key or (isinstance(body, dict) and "idempotencyKey" in body):
            self.keyed.append(request)
        reply = self.exchange(request)
        assert reply["status"] in ([200, 201, 202, 204] if expect is None else [expect]), reply
        return dict(reply["answer"] or {})

    def create(self, path: str, body: object, expect: int | None = None) -> Json:
        return self.post(path, body, str(uuid.uuid4()), expect)

    def operations(self) -> list[Json]:
        return list(self.get(f"{CONTROL}/operations")["data"])

    def configure(self, **settings: object) -> None:
        connection = http.client.HTTPConnection(self.address)
        headers = {"Authorization": f"Bearer {API_KEY}", "Content-Type": "application/json"}
        connection.request("PATCH", f"{CONTROL}/account", json.dumps(settings), headers)
        assert connection.getresponse().status == 200

    def advance(self, seconds: int) -> None:
        self.post(f"{CONTROL}/clock/advance", {"seconds": seconds})

    def settle(self, operation_id: str, outcome: str) -> None:
        self.post(f"{CONTROL}/operations/{operation_id}/settle", {"outcome": outcome})

    def arm(self, kind: str, **plan: object) -> str:
        return str(self.post(f"{CONTROL}/faults", {"kind": kind} | plan)["id"])

    def fill_in(self, page_url: str, **fields: str) -> None:
        form = {"Content-Type": FORM}
        assert self.send(urllib.parse.urlsplit(page_url).path, urllib.parse.urlencode(fields), form)[0] == 303

    def payment(self, method: str, number: str | None = None, **more: object) -> Json:
        card = {"number": number, "holder_name": "JOAO D AVILA", "exp_month": 12, "exp_year": 2099, "cvv": "123"}
        return {"method": method, "amount": next(self.amounts)} | ({"card": card} if number else {}) | more

    def charge(self, *payments: Json, unpaid: int = 0, expect: int | None = None, **more: object) -> Json:
        amount = unpaid + sum(payment["amount"] for payment in payments)
        body = {"amount": amount, "customer": BUYER} | ({"payments": payments} if payments else {})
        return self.create("/v1/charges", body | more, expect)

    def token(self, number: str) -> str:
        if number not in self.tokens:
            card = {"number": number, "holderName": "JOAO D AVILA", "expMonth": 12, "expYear": 2099, "cvv": "123"}
            self.tokens[number] = self.create("/api/v1/card-tokens", card)["id"]
        return self.tokens[number]

    def intent(self, method: str, number: str | None = None, expect: int | None = None, **more: object) -> Json:
        body = {"amount": next(self.amounts), "paymentMethod": method, "customer": BUYER}
        card = {"cardToken": self.token(number)} if number else {}
        return self.create("/api/v1/paymentintents", body | card | more, expect)

    def refund(self, intent: Json, **body: object) -> Json:
        path = f"/api/v1/paymentintents/{intent['id']}/refund-requests"
        return self.post(path, body | {"idempotencyKey": str(uuid.uuid4())})

    def withdrawal(self, pix_key: str, expect: int | None = None, **more: object) -> Json:
        return self.create("/api/v1/withdrawals", {"amount": next(self.amounts), "pixKey": pix_key} | more, expect)

    def pix_charge(self, expect: int | None = None, **more: object) -> Json:
        body = {"amount": next(self.amounts) / 100, "payer": BUYER}
        return dict(self.create("/pix/v1/transactions", body | more, expect).get("data", {}))

    def transfer(self, to: str, kind: str = "pix_key", expect: int | None = None, **more: object) -> Json:
        body = {"amount": next(self.amounts) / 100, "destination": {"type": kind, "value": to}}
        return dict(self.create("/pix/v1/transfers", body | more, expect).get("data", {}))
