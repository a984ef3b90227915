"""Creates and replays against the baseline, and how long it takes to get going."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from bench import report
from bench.load import Run, baseline
from bench.payments import PIX, every_profile
from bench.stack import fresh_stack, serve


def throughput(binary: Path, seconds: int, rounds: int) -> None:
    """Each round has a new database, so that none inherits the checkpoints of the one before."""
    references: list[float] = []
    creates: dict[str, list[Run]] = {}
    replays: dict[str, list[Run]] = {}
    peak = 0.0
    for _ in range(rounds):
        with fresh_stack(binary) as (gateway, database):
            token = gateway.new_account()
            for payment in every_profile(gateway, token):
                references.append(baseline(database, seconds))
                creates.setdefault(payment.profile, []).append(payment.creates(gateway, database, [token], seconds))
                replays.setdefault(payment.profile, []).append(payment.replays(gateway, database, token, seconds))
            peak = max(peak, gateway.peak_megabytes())

    report.show("Baseline", f"{min(references):,.0f} to {max(references):,.0f} a second")
    for name, runs_by_profile, target in [("Creates", creates, 1.0), ("Replays", replays, 2.0)]:
        for profile, runs in runs_by_profile.items():
            report.ratio(f"{name}, {profile}", median(run.per_second for run in runs), median(references), target)
            middle, tail = median(run.median_ms for run in runs), median(run.p99_ms for run in runs)
            report.limit("  p99 over the median", tail / middle, f"({tail:.1f} / {middle:.1f} ms)", 5)
    report.limit("Gateway memory, peak", peak, "MB", 64)


def startup(binary: Path) -> None:
    def ready_seconds(*options: str) -> float:
        with serve(binary, *options) as gateway:
            return gateway.ready_seconds

    report.limit("Ready, from nothing", median(ready_seconds("--ephemeral") for _ in range(5)), "s", 2.5)
    with fresh_stack(binary) as (gateway, database):
        running = median(ready_seconds("--database-url", database.url) for _ in range(5))
        report.limit("Ready, on a running database", running, "s", 0.3)
        report.limit("New account", median(milliseconds(gateway.new_account) for _ in range(50)), "ms", 10)
        token, resets = gateway.new_account(), []
        for _ in range(20):
            for _ in range(20):
                PIX.pay(gateway, token)
            resets.append(milliseconds(partial(gateway.call, "/sandbox/v1/account/reset", token, {})))
        report.limit("Reset of an account with 20 operations", median(resets), "ms", 50)


def milliseconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return (time.perf_counter() - started) * 1000
