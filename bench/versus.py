"""One build against another, such as the last release. Their runs alternate, so both meet the same machine."""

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
    """Each round starts both anew, since a process can keep a lucky or an unlucky place on the cores."""
    pairs: dict[tuple[str, float], list[tuple[float, float]]] = {}
    for turn in range(rounds):
        with fresh_stack(binary) as (ours, _), fresh_stack(other) as (theirs, _):
            sides = {gateway.url: loads(gateway) for gateway in (ours, theirs)[:: -1 if turn % 2 else 1]}
            for name, (_, connections, target) in sides[ours.url].items():
                rates = {url: wrk(url, each[name][0], seconds, connections).per_second for url, each in sides.items()}
                pairs.setdefault((name, target), []).append((rates[ours.url], rates[theirs.url]))
    for (name, target), measured in pairs.items():
        report.median_ratio(name, measured, target)
