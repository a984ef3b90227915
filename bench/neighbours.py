"""Whether one account slows another: a quiet account's time beside a noisy one, over its time alone."""

import json
import resource
import socket
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import mean
from threading import Event
from urllib.error import HTTPError

from bench import report
from bench.load import Request
from bench.payments import PIX, Payment, card_intent
from bench.speed import milliseconds
from bench.stack import Database, Gateway, fresh_stack

OPERATIONS = 100_000
EXPIRIES = 2_000
VERDICTS = 12
# More than the gateway has connections.
LONG_WAITS = 2_100
LARGE_BODIES = 32
ADVANCE = "/sandbox/v1/clock/advance"
DAY_SECONDS = 86_400

# Does one thing in the quiet account, and says how many milliseconds it took.
Probe = Callable[[], float]
# While it is open, a neighbour is at work. It gives a function that says whether that work goes on.
Noise = AbstractContextManager[Callable[[], bool]]


def pay(gateway: Gateway, token: str, payment: Payment) -> float:
    return milliseconds(partial(payment.pay, gateway, token))


def advance(gateway: Gateway, token: str, seconds: int) -> float:
    return milliseconds(partial(gateway.call, ADVANCE, token, {"seconds": seconds}))


def advance_over_a_withdrawal(gateway: Gateway, token: str) -> float:
    gateway.call("/api/v1/withdrawals", token, {"amount": 100, "pixKey": "loja@example.com"}, str(uuid.uuid4()))
    return advance(gateway, token, 1)


def fill(gateway: Gateway, token: str, payments: list[Payment]) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(partial(pay, gateway, token), payments))


def sample(probe: Probe, seconds: float, goes_on: Callable[[], bool] = lambda: True) -> float:
    """The mean, since a median would hide one long stall among many quick answers."""
    deadline, times = time.monotonic() + seconds, [probe()]
    while time.monotonic() < deadline and goes_on():
        times.append(probe())
    return mean(times)


def compare(name: str, probe: Probe, noise: Noise, seconds: int, at_most: float) -> None:
    probe()
    alone = sample(probe, seconds)
    with noise as goes_on:
        try:
            report.slowdown(name, sample(probe, seconds, goes_on), alone, at_most)
        except OSError as error:
            report.show(name, str(error), f"<= {at_most}", met=False)


@contextmanager
def large_account(gateway: Gateway, database: Database, token: str, operations: int) -> Iterator[Callable[[], bool]]:
    intent = card_intent(gateway, token)
    while intent.stored(database) < operations:
        intent.creates(gateway, database, [token], 1)
    database.query("ANALYZE")
    yield lambda: True


@contextmanager
def verdicts(gateway: Gateway, token: str) -> Iterator[Callable[[], bool]]:
    stop = Event()

    def ask_until_stopped() -> None:
        while not stop.is_set():
            try:
                gateway.call("/sandbox/v1/verdict", token)
            except HTTPError as refusal:
                stop.wait(int(refusal.headers.get("Retry-After", 1)))

    with ThreadPoolExecutor(VERDICTS) as pool:
        clients = [pool.submit(ask_until_stopped) for _ in range(VERDICTS)]
        try:
            yield lambda: True
        finally:
            stop.set()
    for client in clients:
        client.result()


@contextmanager
def expiries(gateway: Gateway, count: int) -> Iterator[Callable[[], bool]]:
    token = gateway.new_account(clockFrozen=True)
    fill(gateway, token, [PIX] * count)
    with ThreadPoolExecutor(1) as pool:
        advancing = pool.submit(advance, gateway, token, DAY_SECONDS)
        while not advancing.done() and not gateway.call("/sandbox/v1/events?limit=1", token)["data"]:
            time.sleep(0.005)
        yield advancing.running
        advancing.result()


@contextmanager
def unanswered(gateway: Gateway, requests: list[Request]) -> Iterator[Callable[[], bool]]:
    """Sends each on a connection of its own. One that the gateway refuses is closed, and the rest wait."""
    with ExitStack() as connections:
        for request in requests:
            connection = connections.enter_context(socket.create_connection(gateway.address))
            with suppress(ConnectionError):
                connection.sendall(
                    replace(request, headers=request.headers | {"Connection": "close"}).encode().encode()
                )
        # Long enough for the gateway to refuse those that it will.
        time.sleep(3)
        yield lambda: True


def long_waits(gateway: Gateway) -> Noise:
    token = gateway.new_account()
    fault = gateway.call("/sandbox/v1/faults", token, {"kind": "reject"})["id"]
    return unanswered(gateway, [Request(f"/sandbox/v1/faults/{fault}?wait=60", PIX.credential(token))] * LONG_WAITS)


def held_bodies(gateway: Gateway, large: Payment) -> Noise:
    token = gateway.new_account()
    gateway.call("/sandbox/v1/faults", token, {"kind": "hold", "times": LARGE_BODIES, "ms": 120_000})
    return unanswered(gateway, [large.request(token, str(uuid.uuid4())) for _ in range(LARGE_BODIES)])


def advance_over_expiries(gateway: Gateway, count: int) -> float:
    """Each charge expires at a time of its own, so the advance takes one step for each."""
    token = gateway.new_account(clockFrozen=False)
    fill(gateway, token, [replace(PIX, body=PIX.body | {"expiresIn": 3_600 + 30 * n}) for n in range(count)])
    took = advance(gateway, token, DAY_SECONDS)
    if gateway.call("/sandbox/v1/operations?limit=1", token)["data"][0]["standing"] != "expired":
        raise SystemExit("the advance left a charge unexpired")
    return took


def advance_beside_a_hanging_receiver(gateway: Gateway) -> float:
    # The kernel accepts connections for it, and nothing ever reads them.
    with socket.create_server(("127.0.0.1", 0)) as receiver:
        token = gateway.new_account(clockFrozen=True, webhookUrl=f"http://127.0.0.1:{receiver.getsockname()[1]}/")
        pay(gateway, token, PIX)
        return advance(gateway, token, 3 * DAY_SECONDS)


def neighbours(binary: Path, seconds: int, size_percent: int) -> None:
    """A neighbour that only waits should cost nothing. One that computes takes its share of the cores."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    operations, due = OPERATIONS * size_percent // 100, EXPIRIES * size_percent // 100

    with fresh_stack(binary) as (gateway, database):
        quiet, noisy = gateway.new_account(), gateway.new_account()
        compare(
            f"An empty list, beside {operations:,} operations",
            partial(milliseconds, partial(gateway.call, "/sandbox/v1/operations", quiet)),
            large_account(gateway, database, noisy, operations),
            seconds,
            2,
        )
        paying = partial(pay, gateway, quiet, PIX)
        compare(f"A payment, beside {VERDICTS} verdicts over them", paying, verdicts(gateway, noisy), seconds, 5)

    with fresh_stack(binary) as (gateway, _):
        quiet = gateway.new_account(clockFrozen=True, balanceCents=10**9)
        advancing = partial(advance_over_a_withdrawal, gateway, quiet)
        compare(f"An advance, beside {due:,} expiries", advancing, expiries(gateway, due), seconds, 5)
        paying = partial(pay, gateway, quiet, PIX)
        compare(f"A payment, beside {LONG_WAITS:,} long waits", paying, long_waits(gateway), seconds, 2)

    with fresh_stack(binary) as (gateway, _):
        large = replace(PIX, body=PIX.body | {"padding": "x" * 10_000})
        paying = partial(pay, gateway, gateway.new_account(), large)
        name = f"A payment of {len(json.dumps(large.body)) // 1000} KB, beside {LARGE_BODIES} held ones"
        compare(name, paying, held_bodies(gateway, large), seconds, 2)

    with fresh_stack(binary) as (gateway, _):
        few, many = (advance_over_expiries(gateway, count) for count in (due // 4, due))
        report.slowdown(f"An advance over {due:,} expiries, over {due // 4:,}", many, few, 5)
        hanging = advance_beside_a_hanging_receiver(gateway) / 1000
        report.limit("An advance of 3 days, with a hanging receiver", hanging, "s", 11)
