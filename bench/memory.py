"""The gateway's memory while it judges a large account. It follows how many purchases look like one in doubt."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from bench import report
from bench.load import wrk
from bench.payments import card_intent
from bench.speed import milliseconds
from bench.stack import fresh_stack

OPERATIONS = 100_000
VERDICTS = 3


def judge(binary: Path, name: str, amount: str) -> None:
    with fresh_stack(binary) as (gateway, database):
        token = gateway.new_account()
        intent = card_intent(gateway, token)
        request = intent.request(token, "{uuid}")
        request = replace(request, body=request.body.replace(f": {intent.body['amount']},", f": {amount},"))
        # wrk hangs up at the end of each run, so some answers are lost.
        while (stored := intent.stored(database)) < OPERATIONS:
            wrk(gateway.url, request, 5)
        with ThreadPoolExecutor(VERDICTS) as pool:
            times = pool.map(milliseconds, [lambda: gateway.call("/sandbox/v1/verdict", token)] * VERDICTS)
            report.show(f"A verdict over {stored:,} payments, {name}", f"{min(times):,.0f} ms")
        report.limit(f"  the gateway's peak, with {VERDICTS} at once", gateway.peak_megabytes(), "MB", 64)


def memory(binary: Path) -> None:
    judge(binary, "of varied amounts", "{nn}")
    judge(binary, "all alike", "2550")
