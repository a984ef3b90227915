"""Whether the rates hold as the database fills. Everything in it is made through the API."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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


def scale(binary: Path, seconds: int, rounds: int) -> None:
    def empty_rates() -> dict[str, float]:
        with fresh_stack(binary) as (gateway, database):
            token = gateway.new_account()
            return rates(gateway, database, token, [token], seconds)

    def compare(name: str, tokens: list[str]) -> None:
        """Runs on a new database alternate with those on the full one, so both meet the same machine."""
        runs = [(rates(gateway, database, tokens[0], tokens, seconds), empty_rates()) for _ in range(rounds)]
        for measure in runs[0][0]:
            report.median_ratio(f"{measure}, {name}", [(full[measure], empty[measure]) for full, empty in runs], 0.85)

    with fresh_stack(binary) as (gateway, database):
        with ThreadPoolExecutor(4) as pool:
            tokens = list(pool.map(lambda _: gateway.new_account(), range(ACCOUNTS)))
        token = tokens[0]
        compare(f"{ACCOUNTS:,} accounts", tokens)

        payments = every_profile(gateway, token)
        while int(database.query("SELECT count(*) FROM operations")) < OPERATIONS:
            for payment in payments:
                payment.creates(gateway, database, [token], 10)
        database.query("ANALYZE")
        compare(f"{OPERATIONS:,} operations", [token])
        report.limit("Gateway memory, peak", gateway.peak_megabytes(), "MB", 64)
        report.show("Database size", database.query("SELECT pg_size_pretty(pg_database_size(current_database()))"))
