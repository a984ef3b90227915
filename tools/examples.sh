#!/bin/sh
# Puts the Python and TypeScript examples through `umavez check`. The Rust one is part of `make test`.
set -eu
cd "$(dirname "$0")/.."

target=${CARGO_TARGET_DIR:-target}
log=$target/examples.log
[ -x tools/node_modules/.bin/tsx ] || npm ci --silent --prefix tools
cargo build --locked --workspace --bins --tests

# Runs a check, and fails unless its last line starts with the pattern given.
ends_with() {
    wanted=$1
    shift
    "$target/debug/umavez" check "$@" >"$log" || true
    cat "$log"
    tail -n 1 "$log" | grep -q "^$wanted" || { echo "Expected: $wanted" >&2 && exit 1; }
}

ends_with "PASS: " --profile pix -- python3 examples/pix/buy.py
ends_with "PASS: " --depth 1 --profile intents -- tools/node_modules/.bin/tsx examples/intents/buy.ts
ends_with "FAIL: .* 1 cause" --depth 1 --profile pix -- python3 examples/broken/new_key_per_try.py
