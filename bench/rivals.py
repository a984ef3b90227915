"""Creates against the tools that people use as payment sandboxes."""

import json
import os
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
from bench.payments import CHARGE, every_profile
from bench.stack import DIRECT, FORM, fresh_stack

TOOLS = HERE.parent / "target" / "bench"
# Each runs in a network namespace of its own, where the port is free.
PORT = 8420
URL = f"http://127.0.0.1:{PORT}"
# localstripe saves its state here, and has no option to change that.
LOCALSTRIPE_STATE = Path("/tmp/localstripe.pickle")
STRIPE_HEADERS = FORM | {"Authorization": "Bearer sk_test_bench"}


@contextmanager
def running(*command: str) -> Iterator[None]:
    environment = os.environ | {"PORT": str(PORT)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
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


def stripe_charges(paid_by: str, seconds: int) -> float:
    headers = STRIPE_HEADERS | {"Idempotency-Key": "{uuid}"}
    return wrk(URL, Request("/v1/charges", headers, f"amount=2550&currency=brl&{paid_by}"), seconds).per_second


def stateful_mock(seconds: int) -> float:
    """It keeps its state in memory, and has charges but no payment intents."""
    with running(str(TOOLS / "node_modules/.bin/stripe-stateful-mock")):
        return stripe_charges("source=tok_visa", seconds)


def localstripe(seconds: int) -> float:
    if LOCALSTRIPE_STATE.exists():
        raise SystemExit(f"localstripe would overwrite {LOCALSTRIPE_STATE}; move it away first")
    card = "card[number]=4242424242424242&card[exp_month]=12&card[exp_year]=2099&card[cvc]=123"

    def create(path: str, body: str) -> str:
        request = urllib.request.Request(URL + path, body.encode(), STRIPE_HEADERS)
        with DIRECT.open(request) as response:
            return str(json.load(response)["id"])

    try:
        with running(str(TOOLS / "venv/bin/localstripe"), "--port", str(PORT), "--from-scratch"):
            customer = create("/v1/customers", f"source={create('/v1/tokens', card)}")
            return stripe_charges(f"customer={customer}", seconds)
    finally:
        LOCALSTRIPE_STATE.unlink(missing_ok=True)


def prism(seconds: int) -> float:
    """Canned answers from our own OpenAPI document, whose paths have no prefix."""
    document = str(HERE.parent / "openapi/charges.json")
    with running(str(TOOLS / "node_modules/.bin/prism"), "mock", "--port", str(PORT), document):
        request = CHARGE.request("sk_test_bench", "{uuid}")
        return wrk(URL, Request("/charges", request.headers, request.body), seconds).per_second


def in_namespace(rival: str, seconds: int) -> float:
    """Some bind every interface, so each gets a network with only loopback in it."""
    inside = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, "-m", "bench.rivals"]
    return float(subprocess.check_output(["unshare", "--map-root-user", "--net", *inside, rival, str(seconds)]))


def rivals(binary: Path, seconds: int) -> None:
    with fresh_stack(binary) as (gateway, database):
        token = gateway.new_account()
        payments = every_profile(gateway, token)
        ours = {each.profile: each.creates(gateway, database, [token], seconds).per_second for each in payments}
    in_memory = in_namespace("stateful_mock", seconds)
    for profile, rate in ours.items():
        report.ratio(f"Creates, {profile}, against stripe-stateful-mock", rate, in_memory, 1)
    report.ratio("Creates, stripe, against localstripe", ours["stripe"], in_namespace("localstripe", seconds), 2)
    report.ratio("Creates, charges, against Prism's canned answers", ours["charges"], in_namespace("prism", seconds))


if __name__ == "__main__":
    print({each.__name__: each for each in (stateful_mock, localstripe, prism)}[sys.argv[1]](int(sys.argv[2])))
