"""How much of the database each payment takes, with its key, journal entry, jobs and indexes."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import report
from bench.payments import every_profile
from bench.stack import Database, fresh_stack

PAYMENTS = 4000
TARGET_KILOBYTES = 5


def stored_bytes(database: Database) -> int:
    tables = "SELECT oid FROM pg_class WHERE relkind = 'r' AND relnamespace = 'umavez'::regnamespace"
    return int(database.query(f"SELECT sum(pg_total_relation_size(oid)) FROM ({tables}) tables"))


def storage(binary: Path) -> None:
    with fresh_stack(binary) as (gateway, database), ThreadPoolExecutor(8) as pool:
        token = gateway.new_account()
        for payment in every_profile(gateway, token):
            before = stored_bytes(database)
            calls = [
                pool.submit(gateway.call, payment.path, token, payment.body, str(uuid.uuid4())) for _ in range(PAYMENTS)
            ]
            for call in calls:
                call.result()
            kilobytes = (stored_bytes(database) - before) / PAYMENTS / 1000
            report.limit(f"a payment in {payment.profile}", kilobytes, "KB", TARGET_KILOBYTES)
