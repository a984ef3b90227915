"""How much of the database a Pix charge takes, with its key, journal entry, jobs and indexes."""

from pathlib import Path

from bench import report
from bench.payments import PIX
from bench.stack import Database, fresh_stack

# Under the journal's bound, so that no entry has been deleted.
CHARGES = 80_000
TARGET_KILOBYTES = 5


def stored_bytes(database: Database) -> int:
    tables = "SELECT oid FROM pg_class WHERE relkind = 'r' AND relnamespace = 'umavez'::regnamespace"
    return int(database.query(f"SELECT sum(pg_total_relation_size(oid)) FROM ({tables}) tables"))


def storage(binary: Path) -> None:
    with fresh_stack(binary) as (gateway, database):
        token = gateway.new_account()
        while PIX.stored(database) < CHARGES:
            PIX.creates(gateway, database, [token], seconds=3)
        stored = PIX.stored(database)
        report.limit(f"each of {stored:,} Pix charges", stored_bytes(database) / stored / 1000, "KB", TARGET_KILOBYTES)
