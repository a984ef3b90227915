"""deploy/haproxy.cfg, with one gateway in the place of both."""

import json
import os
import socket
import subprocess
from http.client import HTTPConnection, RemoteDisconnected

import pytest

from contract import sandbox

GATEWAY = os.environ["UMAVEZ_URL"].removeprefix("http://")


@pytest.fixture
def proxy(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        config = (sandbox.ROOT / "deploy/haproxy.cfg").read_text().replace("bind :8080", f"bind fd@{listener.fileno()}")
        # Compose's names need its resolver.
        config = config.replace("gateway:8080", GATEWAY).replace("gateway-2:8080", GATEWAY)
        config = config.replace("parse-resolv-conf", "nameserver unused 127.0.0.1:53")
        (tmp_path / "haproxy.cfg").write_text(config)
        with subprocess.Popen(["haproxy", "-f", tmp_path / "haproxy.cfg"], pass_fds=[listener.fileno()]) as process:
            yield HTTPConnection(*listener.getsockname(), timeout=60)
            process.terminate()


def status(connection, method, path, body=None, headers=None):
    connection.request(method, path, body, headers or {})
    with connection.getresponse() as response:
        response.read()
        return response.status


@pytest.mark.parametrize("path", ["/metrics", "/metrics?all", "http://localhost/metrics"])
def test_the_metrics_are_refused(proxy, path):
    assert status(HTTPConnection(GATEWAY), "GET", path) == 200
    assert status(proxy, "GET", "/readyz") == 200
    assert status(proxy, "GET", path) == 403


def test_a_dropped_response_is_a_502_or_a_closed_connection_and_is_never_resent(proxy):
    key = sandbox.open_account()["apiKey"]
    sandbox.call(key, "/sandbox/v1/faults", {"kind": "drop_response", "times": 2})
    headers = {"api_key": key, "Content-Type": "application/json"}
    body = json.dumps({"amount": 100, "customer": {"name": "Cliente Teste", "document": "12345678909"}})
    charge = ["POST", "/v1/charges", body, headers]

    assert status(proxy, *charge) == 502
    proxy.close()
    assert status(proxy, "GET", "/readyz") == 200
    with pytest.raises(RemoteDisconnected):
        status(proxy, *charge)
    assert len(sandbox.call(key, "/sandbox/v1/requests")["data"]) == 2
