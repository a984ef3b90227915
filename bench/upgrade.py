"""Times the upgrade of a large database from release 0.1.0: `python3 -m bench.upgrade --binary PATH`."""

import argparse
import gzip
import math
import tempfile
from dataclasses import replace
from pathlib import Path

from bench.report import show
from bench.stack import Database, fresh_stack, serve

DUMP = Path(__file__).parent.parent / "tests/stored/0.1.0-whole.sql.gz"
OPERATIONS = "SELECT count(*) FROM resources WHERE status <> ''"


def multiply(database: Database, copies: int) -> None:
    """Copies the accounts with all their rows. Every id begins with the time of the recording, and each copy has its
    number in that place."""
    time = database.query("SELECT DISTINCT left(id::text, 6) FROM resources")
    tables = database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'umavez' AND tablename !~ '^_'")
    for table in tables.split():
        row = f"replace(original::text, '{time}', lpad(to_hex(n), 6, '0'))"
        if table == "accounts":
            row = f"replace({row}, encode(api_key_hash, 'hex'), md5(n || id::text))"
        database.query(
            f"INSERT INTO {table} SELECT copy.* "
            f"FROM {table} original, generate_series(1, {copies}) n, unnest(ARRAY[{row}::{table}]) copy"
        )
    database.query("VACUUM ANALYZE")


def upgrade(binary: Path, operations: int = 100_000) -> None:
    with fresh_stack(binary) as (_, server), tempfile.NamedTemporaryFile() as dump:
        server.query("CREATE DATABASE released")
        database = replace(server, url=server.url.replace("/postgres?", "/released?"))
        dump.write(gzip.decompress(DUMP.read_bytes()))
        dump.flush()
        database.run("psql", "--no-psqlrc", "--quiet", "--set", "ON_ERROR_STOP=1", "--file", dump.name)
        multiply(database, math.ceil(operations / int(database.query(OPERATIONS))) - 1)
        count = int(database.query(OPERATIONS))
        size = database.query("SELECT pg_size_pretty(pg_database_size(current_database()))")
        # The clocks are frozen and no webhook is due, so the gateway calls nobody.
        with serve(binary, "--database-url", database.url) as gateway:
            show(f"Upgrade of {count:,} operations ({size})", f"{gateway.ready_seconds:.1f} s until ready")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True)
    parser.add_argument("--operations", type=int, default=100_000)
    upgrade(**vars(parser.parse_args()))
