"""One build against another, such as the last release. Their runs alternate, so both meet the same machine."""

from contextlib import ExitStack
from pathlib import Path

from bench import report
from bench.load import CONNECTIONS, Request, wrk
from bench.payments import CHARGE, PIX, card_intent
from bench.stack import Gateway, fresh_stack

# A request, its number of connections, and the least that its rate should be over the other build's.
Load = tuple[Request, int, float]


def loads(gateway: Gateway) -> dict[str, Load]:
    """On the profiles that every release has. Reads come first, while both databases hold the same."""
    token, named = gateway.new_account(), {}
    ids = [CHARGE.pay(gateway, token)["uuid"] for _ in range(100)]
    named["Lookups"] = (Request(CHARGE.path + "/{item}", CHARGE.credential(token), items=ids), CONNECTIONS, 1.0)
    named["Lists"] = (Request(CHARGE.path, CHARGE.credential(token)), CONNECTIONS, 1.0)
    for payment in (CHARGE, card_intent(gateway, token), PIX):
        create, keys = payment.request(token, "{uuid}"), payment.used_keys(gateway, token)
        named[f"Creates, {payment.profile}"] = (create, CONNECTIONS, 1.0)
        named[f"Creates on one connection, {payment.profile}"] = (create, 1, 1.5)
        named[f"Replays, {payment.profile}"] = (payment.request(token, "{item}", keys), CONNECTIONS, 1.0)
    return named


def versus(binary: Path, other: Path, seconds: int, rounds: int) -> None:
    with ExitStack() as stacks:
        gateways = [stacks.enter_context(fresh_stack(each))[0] for each in (binary, other)]
        sides = [(gateway.url, loads(gateway)) for gateway in gateways]
        for name, (_, _, target) in sides[0][1].items():
            rates: dict[str, list[float]] = {url: [] for url, _ in sides}
            for turn in range(rounds):
                for url, named in sides[:: -1 if turn % 2 else 1]:
                    request, connections, _ = named[name]
                    rates[url].append(wrk(url, request, seconds, connections).per_second)
            report.median_ratio(name, list(zip(*rates.values(), strict=True)), target)
