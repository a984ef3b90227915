"""Each feature, one call at a time, on a small account and on a large one that the API has filled."""

import subprocess
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from threading import Semaphore, Thread

from bench import report
from bench.load import HERE
from bench.payments import CHARGE, STRIPE, card_intent, every_profile
from bench.speed import milliseconds
from bench.stack import ADMIN_TOKEN, Gateway, credential, fresh_stack

OPERATIONS = 100_000
CALLS = 15
EVENTS = 1_000
# The order that each account has paid twice.
ORDER = "order-paid-twice"

# Each path, with text that its answer must have, so that a quick but wrong one does not count.
READS = {
    "/v1/charges": "paid",
    f"/v1/charges?reference={ORDER}": ORDER,
    "/api/v1/paymentintents": "Succeeded",
    "/pix/v1/transactions": "pending",
    "/stripe/v1/payment_intents": "succeeded",
    "/mercadopago/v1/payments/search": "pending",
    "/api/v1/balance": "available",
    "/sandbox/v1/operations": "standing",
    "/sandbox/v1/requests": "decision",
    "/sandbox/v1/events": "paid",
    "/sandbox/v1/ledger": '"balanced":true',
    "/sandbox/v1/verdict": "duplicate_payment",
}
PAGES = {
    "": "Double payment",
    f"?q={ORDER}": "Double payment",
    "?q=missing": "Nothing found",
    "/operations": ORDER,
    "/ledger": "Payment",
    "/webhooks": "charge.paid",
    "/verdict": "Double payment",
}


def typical(action: Callable[[], object]) -> float:
    """The median, of fewer calls where they are slow."""
    times: list[float] = []
    while len(times) < 3 or len(times) < CALLS and sum(times) < 1000:
        times.append(milliseconds(action))
    return median(times)


@contextmanager
def receiver() -> Iterator[tuple[str, Semaphore]]:
    """Its URL, and a semaphore that is released for each event."""
    arrivals = Semaphore(0)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(204)
            self.end_headers()
            arrivals.release()

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", arrivals
        server.shutdown()


def webhooks(gateway: Gateway, token: str) -> dict[str, float]:
    intent = card_intent(gateway, token)
    with receiver() as (url, arrivals), ThreadPoolExecutor(4) as pool:

        def pay_and_hear(count: int) -> None:
            list(pool.map(lambda _: intent.pay(gateway, token), range(count)))
            if not all(arrivals.acquire(timeout=30) for _ in range(count)):
                raise SystemExit("an event was not delivered")

        gateway.call("/sandbox/v1/account", token, {"webhookUrl": url}, method="PATCH")
        times = {
            "A payment, until its webhook arrives": typical(partial(pay_and_hear, 1)),
            f"{EVENTS:,} of those": milliseconds(partial(pay_and_hear, EVENTS)),
        }
        gateway.call("/sandbox/v1/account", token, {"webhookUrl": None}, method="PATCH")
    return times


def measure(gateway: Gateway, token: str) -> dict[str, float]:
    def read(path: str, wanted: str) -> None:
        if wanted not in gateway.send(path, credential(path, token)):
            raise SystemExit(f"{path} lacks {wanted}")

    def post(path: str, body: object) -> None:
        gateway.call(path, token, body, str(uuid.uuid4()))

    for payment in every_profile(gateway, token) * 20:
        payment.pay(gateway, token)
    for _ in range(2):
        post(CHARGE.path, CHARGE.body | {"reference": ORDER})
    home = f"/console/accounts/{gateway.call('/sandbox/v1/account', token)['id']}"
    times = {
        f"Console, {page or 'timeline'}": typical(partial(read, home + page, wanted)) for page, wanted in PAGES.items()
    }
    times |= {path: typical(partial(read, path, wanted)) for path, wanted in READS.items()}

    intent = card_intent(gateway, token)
    paid = [intent.pay(gateway, token)["id"] for _ in range(CALLS)]
    to_pix_key = {"amount": 1, "destination": {"type": "pix_key", "value": "loja@example.com"}}
    writes: dict[str, Callable[[], object]] = {
        "A card payment": partial(CHARGE.pay, gateway, token),
        "A card payment in stripe": partial(STRIPE.pay, gateway, token),
        "A refund": lambda: post(f"{intent.path}/{paid.pop()}/refund-requests", {"amount": 100}),
        "A withdrawal": partial(post, "/api/v1/withdrawals", {"amount": 100, "pixKey": "loja@example.com"}),
        "A Pix transfer": partial(post, "/pix/v1/transfers", to_pix_key),
        "An advance of a second": partial(post, "/sandbox/v1/clock/advance", {"seconds": 1}),
    }
    times |= {name: typical(write) for name, write in writes.items()}
    return times | webhooks(gateway, token)


def command_seconds(binary: Path, *arguments: str) -> str:
    started = time.perf_counter()
    subprocess.run([binary, *arguments], check=True, capture_output=True)
    return f"{time.perf_counter() - started:.1f} s"


def features(binary: Path, size_percent: int) -> None:
    operations = OPERATIONS * size_percent // 100
    with fresh_stack(binary) as (gateway, database):
        tokens = small, large = gateway.new_account(), gateway.new_account()
        on_small = measure(gateway, small)
        payments = every_profile(gateway, large)
        while int(database.query("SELECT count(*) FROM operations")) < operations:
            for payment in payments:
                payment.creates(gateway, database, [large], 1)
        database.query("ANALYZE")
        on_large = measure(gateway, large)
        resets = [milliseconds(partial(gateway.call, "/sandbox/v1/account/reset", each, {})) for each in tokens]
        on_small["A reset"], on_large["A reset"] = resets

        report.show("Milliseconds", f"{'small':>10}{f'{operations:,} operations':>24}")
        for name, taken in on_small.items():
            report.show(name, f"{taken:>10,.1f}{on_large[name]:>24,.1f}")
        contract = ["--profile", "all", "--payouts", "--base-url", gateway.url, "--admin-token", ADMIN_TOKEN]
        report.show("umavez contract, on every profile", command_seconds(binary, "contract", *contract))
    client = [sys.executable, str(HERE.parent / "examples/pix/buy.py")]
    report.show("umavez check, on examples/pix", command_seconds(binary, "check", "--profile", "pix", "--", *client))
