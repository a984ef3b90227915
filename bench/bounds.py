"""More than the gateway can take, under a memory cap. Each trial says what the clients met."""

import asyncio
import json
import resource
import time
import uuid
from collections import Counter
from dataclasses import replace
from pathlib import Path

from bench import report
from bench.load import Request
from bench.payments import PIX
from bench.stack import Gateway, fresh_stack, serve

CAP_MEGABYTES = 256
CROWD = 2000
CLOSED = "closed"


async def send(gateway: Gateway, request: bytes) -> str:
    """The status of the answer. A 503 must say when to come back."""
    reader, writer = await asyncio.open_connection(*gateway.address)
    try:
        writer.write(request)
        head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
    except (asyncio.IncompleteReadError, ConnectionError):
        return CLOSED
    finally:
        writer.transport.abort()
    status = head.split()[1]
    return "503 with no Retry-After" if status == "503" and "retry-after" not in head else status


async def all_at_once(gateway: Gateway, requests: list[bytes]) -> Counter[str]:
    return Counter(await asyncio.gather(*(send(gateway, request) for request in requests)))


def trials(token: str) -> list[tuple[str, list[bytes], set[str]]]:
    """Each with the answers that are right for it."""
    clean = json.dumps(PIX.body)

    def create(body: str = clean) -> bytes:
        return replace(PIX.request(token, str(uuid.uuid4())), body=body).encode().encode()

    large = json.dumps(PIX.body | {"extra": [["x" * 22] * 100] * 96}, separators=(",", ":"))
    centuries = Request("/sandbox/v1/clock/advance", PIX.credential(token), '{"seconds": 10000000000}')
    return [
        (f"{CROWD:,} connections, a create on each", [create() for _ in range(CROWD)], {"201", "503"}),
        (f"{CROWD:,} slow headers", [create()[:40]] * CROWD, {CLOSED}),
        (f"{CROWD:,} slow bodies", [create()[:-1]] * CROWD, {"408"}),
        (f"{CROWD:,} slow bodies of 240 KB", [create(large)[:-1]] * CROWD, {"408", "503"}),
        (f"{CROWD:,} bodies of 240 KB", [create(large) for _ in range(CROWD)], {"201", "503"}),
        ("A body of 100 MB", [create(" " * 10**8)], {"413"}),
        ("Nesting 10,000 deep", [create("[" * 10_000 + "]" * 10_000)], {"400"}),
        ("1e999999 as an amount", [create(clean.replace("25", "1e999999", 1))], {"400"}),
        ("A clock moved by three centuries", [centuries.encode().encode()], {"400"}),
    ]


def bounds(binary: Path) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with (
        fresh_stack(binary) as (_, database),
        serve(binary, "--database-url", database.url, cap_megabytes=CAP_MEGABYTES) as gateway,
    ):
        token, made = gateway.new_account(), 0
        for name, requests, right in trials(token):
            started = time.perf_counter()
            answers = asyncio.run(all_at_once(gateway, requests))
            seen = ", ".join(f"{count:,} x {answer}" for answer, count in sorted(answers.items()))
            figure = f"{seen} in {time.perf_counter() - started:.2f} s"
            report.show(name, figure, " or ".join(sorted(right)), set(answers) <= right)
            PIX.pay(gateway, token)
            made += answers["201"] + 1
        stored = PIX.stored(database)
        report.show("Stored, of those answered 201", f"{stored:,} of {made:,}", "all", stored == made)
        report.limit("Gateway memory, peak", gateway.peak_megabytes(), "MB", CAP_MEGABYTES)
