"""Creates against two tools that people use as payment sandboxes."""

import json
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import report
from bench.load import HERE, Request, wrk
from bench.payments import CHARGE
from bench.stack import DIRECT, fresh_stack

TOOLS = HERE.parent / "target" / "bench"
# Each runs in a network namespace of its own, where the port is free.
PORT = 8420
URL = f"http://127.0.0.1:{PORT}"
# localstripe saves its state here, and has no option to change that.
LOCALSTRIPE_STATE = Path("/tmp/localstripe.pickle")


@contextmanager
def running(*command: str) -> Iterator[None]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not is_listening():
                if process.poll() is not None:
                    raise SystemExit(f"{command} exited with {process.returncode}")
                time.sleep(0.1)
            yield
        finally:
            process.kill()


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0


def localstripe(seconds: int) -> float:
    if LOCALSTRIPE_STATE.exists():
        raise SystemExit(f"localstripe would overwrite {LOCALSTRIPE_STATE}; move it away first")
    headers = {"Authorization": "Bearer sk_test_bench", "Content-Type": "application/x-www-form-urlencoded"}
    card = "card[number]=4242424242424242&card[exp_month]=12&card[exp_year]=2099&card[cvc]=123"

    def create(path: str, body: str) -> str:
        request = urllib.request.Request(URL + path, body.encode(), headers)
        with DIRECT.open(request) as response:
            return str(json.load(response)["id"])

    try:
        with running(str(TOOLS / "venv/bin/localstripe"), "--port", str(PORT), "--from-scratch"):
            customer = create("/v1/customers", f"source={create('/v1/tokens', card)}")
            body = f"amount=2550&currency=brl&customer={customer}"
            return wrk(URL, Request("/v1/charges", headers | {"Idempotency-Key": "{uuid}"}, body), seconds).per_second
    finally:
        LOCALSTRIPE_STATE.unlink(missing_ok=True)


def prism(seconds: int) -> float:
    """Canned answers from our own OpenAPI document, whose paths have no prefix."""
    document = str(HERE.parent / "openapi/charges.json")
    with running(str(TOOLS / "node_modules/.bin/prism"), "mock", "--port", str(PORT), document):
        request = CHARGE.request("sk_test_bench", "{uuid}")
        return wrk(URL, Request("/charges", request.headers, request.body), seconds).per_second


def in_namespace(rival: str, seconds: int) -> float:
    """localstripe binds every interface, so it gets a network with only loopback in it."""
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, "-m", "bench.rivals"]
    return float(subprocess.check_output(["unshare", "--map-root-user", "--net", *inside, rival, str(seconds)]))


def rivals(binary: Path, seconds: int) -> None:
    with fresh_stack(binary) as (gateway, database):
        ours = CHARGE.creates(gateway, database, [gateway.new_account()], seconds).per_second
    report.ratio("Creates against localstripe", ours, in_namespace("localstripe", seconds), 20)
    canned = in_namespace("prism", seconds)
    report.show(
        "Creates against Prism, which stores nothing", f"{ours / canned:.2f} ({ours:,.0f} / {canned:,.0f} a second)"
    )


if __name__ == "__main__":
    print({"localstripe": localstripe, "prism": prism}[sys.argv[1]](int(sys.argv[2])))
