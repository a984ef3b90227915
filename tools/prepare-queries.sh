#!/usr/bin/env bash
# Checks every SQL statement against the migrations and rewrites crates/postgres/.sqlx, the data
# that lets a build check them with no database.
#
# It uses a throwaway server from Debian's pg_virtualenv, or the one that the PG* variables name
# when PGHOST is set. It touches only the schema umavez_prepare.
set -euo pipefail
cd "$(dirname "$0")/.."
[ -n "${PGHOST:-}" ] || exec pg_virtualenv -t tools/prepare-queries.sh

export PGOPTIONS='-c search_path=umavez_prepare -c client_min_messages=warning'
{
    echo 'DROP SCHEMA IF EXISTS umavez_prepare CASCADE; CREATE SCHEMA umavez_prepare;'
    cat migrations/*.sql
} | psql --quiet --no-psqlrc --set ON_ERROR_STOP=1 --single-transaction --file -

rm -rf crates/postgres/.sqlx
mkdir crates/postgres/.sqlx
touch crates/postgres/build.rs
UMAVEZ_PREPARE_URL=postgres:// cargo clippy --workspace --all-targets
