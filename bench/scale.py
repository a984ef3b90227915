"""Whether the rates hold as the database fills. Everything in it is made through the API."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench import report
from bench.load import Request, wrk
from bench.payments import CHARGE, every_profile
from bench.stack import Database, Gateway, fresh_stack

ACCOUNTS = 10_000
OPERATIONS = 1_000_000


def rates(gateway: Gateway, database: Database, token: str, tokens: list[str], seconds: int) -> dict[str, float]:
    """Creates are spread over `tokens`. Lookups pick from all that `token` has stored."""
    CHARGE.creates(gateway, database, [token], 1)
    owner = gateway.call("/sandbox/v1/account", token)["id"]
    sample = (
        f"SELECT id FROM charges WHERE account_id = '{owner}' AND profile = 'charges' ORDER BY random() LIMIT 100000"
    )
    lookup = Request(CHARGE.path + "/{item}", CHARGE.credential(token), items=database.query(sample).split())
    return {
        "Creates": CHARGE.creates(gateway, database, tokens, seconds).per_second,
        "Replays": CHARGE.replays(gateway, database, token, seconds).per_second,
        "Creates on one connection": wrk(gateway.url, CHARGE.request(token, "{uuid}"), seconds, 1).per_second,
        "Lookups": wrk(gateway.url, lookup, seconds).per_second,
        "Lists": wrk(gateway.url, Request(CHARGE.path, CHARGE.credential(token)), seconds).per_second,
    }


def compare(name: str, full: list[dict[str, float]], empty: list[dict[str, float]]) -> None:
    for measure in empty[0]:
        now, then = median(each[measure] for each in full), median(each[measure] for each in empty)
        report.ratio(f"{measure}, {name}", now, then, 0.85)


def scale(binary: Path, seconds: int, rounds: int) -> None:
    empty = []
    for _ in range(rounds):
        with fresh_stack(binary) as (gateway, database):
            token = gateway.new_account()
            empty.append(rates(gateway, database, token, [token], seconds))

    with fresh_stack(binary) as (gateway, database):
        with ThreadPoolExecutor(4) as pool:
            tokens = list(pool.map(lambda _: gateway.new_account(), range(ACCOUNTS)))
        token = tokens[0]
        compare(
            f"{ACCOUNTS:,} accounts", [rates(gateway, database, token, tokens, seconds) for _ in range(rounds)], empty
        )

        payments = every_profile(gateway, token)
        while int(database.query("SELECT count(*) FROM operations")) < OPERATIONS:
            for payment in payments:
                payment.creates(gateway, database, [token], 10)
        database.query("ANALYZE")
        full = [rates(gateway, database, token, [token], seconds) for _ in range(rounds)]
        compare(f"{OPERATIONS:,} operations", full, empty)
        report.limit("Gateway memory, peak", gateway.peak_megabytes(), "MB", 64)
        report.show("Database size", database.query("SELECT pg_size_pretty(pg_database_size(current_database()))"))
