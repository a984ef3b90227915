#!/bin/sh
# The long torture run, on a release build. docs/torture.md lists the variables that size it.
set -eu
cd "$(dirname "$0")/.."

export SQLX_OFFLINE=true
export UMAVEZ_TORTURE_OPERATIONS="${UMAVEZ_TORTURE_OPERATIONS:-100000}"
export UMAVEZ_TORTURE_KILLS="${UMAVEZ_TORTURE_KILLS:-100}"
export UMAVEZ_TORTURE_CLIENTS="${UMAVEZ_TORTURE_CLIENTS:-48}"

while [ $# -gt 0 ]; do
    case "$1 ${2:+VALUE}" in
    '--operations VALUE') export UMAVEZ_TORTURE_OPERATIONS="$2" ;;
    '--kills VALUE') export UMAVEZ_TORTURE_KILLS="$2" ;;
    '--clients VALUE') export UMAVEZ_TORTURE_CLIENTS="$2" ;;
    '--seed VALUE') export UMAVEZ_TORTURE_SEED="$2" ;;
    *)
        echo "usage: $0 [--operations N] [--kills N] [--clients N] [--seed N]" >&2
        exit 2
        ;;
    esac
    shift 2
done

exec cargo test --locked --release --workspace --test blackbox -- --nocapture torture::
