#!/bin/sh
# The long torture run, on a release build. docs/torture.md lists the variables that size it.
set -eu
cd "$(dirname "$0")/.."

export SQLX_OFFLINE=true
export UMAVEZ_TORTURE_OPERATIONS="${UMAVEZ_TORTURE_OPERATIONS:-100000}"
export UMAVEZ_TORTURE_KILLS="${UMAVEZ_TORTURE_KILLS:-100}"
export UMAVEZ_TORTURE_CLIENTS="${UMAVEZ_TORTURE_CLIENTS:-48}"

exec cargo test --locked --release --workspace --test blackbox -- --nocapture torture::
