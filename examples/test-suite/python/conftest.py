"""A pytest fixture that gives each test an Umavez account of its own. Copy it beside your tests."""

import json
import os
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pytest

URL = os.environ.get("UMAVEZ_URL", "http://localhost:8080")
ADMIN_TOKEN = os.environ.get("UMAVEZ_ADMIN_TOKEN", "admin_test_demo")


def control(token: str, method: str, path: str, body: object = None) -> dict[str, Any]:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"{URL}/sandbox/v1{path}", data, headers, method=method)
    try:
        with urllib.request.urlopen(request, timeout=60) as response:
            return dict(json.loads(response.read() or "{}"))
    except urllib.error.HTTPError as error:
        raise RuntimeError(f"{method} {path} answered {error.code}: {error.read().decode()}") from None


@dataclass
class Sandbox:
    url: str
    api_key: str
    webhook_secret: str

    def get(self, path: str) -> dict[str, Any]:
        return control(self.api_key, "GET", path)

    def post(self, route: str, /, **body: object) -> dict[str, Any]:
        return control(self.api_key, "POST", route, body)

    def patch(self, route: str, /, **body: object) -> dict[str, Any]:
        return control(self.api_key, "PATCH", route, body)

    def assert_verdict_passes(self, expect: Sequence[str] = (), deny: Sequence[str] = ()) -> None:
        """Fails the test with the verdict's own words. Each of `expect` is written as "payment=5990"."""
        verdict = self.get("/verdict?" + urllib.parse.urlencode({"expect": ",".join(expect), "deny": ",".join(deny)}))
        findings = [f"{each['rule']}: {each['explanation']} {each['advice']}" for each in verdict["findings"]]
        assert verdict["result"] == "pass", "\n".join(findings + verdict["notes"])


@pytest.fixture
def sandbox() -> Iterator[Sandbox]:
    account = control(ADMIN_TOKEN, "POST", "/accounts", {"clockFrozen": True})
    yield Sandbox(URL, account["apiKey"], account["webhookSecret"])
    control(ADMIN_TOKEN, "DELETE", f"/accounts/{account['id']}")
