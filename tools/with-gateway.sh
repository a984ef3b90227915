#!/bin/sh
# Runs a command beside a fresh gateway, whose address it finds in UMAVEZ_URL, and then removes the
# gateway. It takes `umavez` from PATH, and listens on LISTEN or else on a free port.
# PROFILE_LISTEN is passed on as --profile-listen.
set -eu

# A database or a webhook URL in the developer's shell must not reach a test.
for name in $(env | sed -n 's/^\(UMAVEZ_[A-Z_]*\)=.*/\1/p'); do unset "$name"; done

scratch=$(mktemp -d)
mkfifo "$scratch/output"
UMAVEZ_PROFILE_LISTEN=${PROFILE_LISTEN:-} umavez serve --ephemeral --listen "${LISTEN:-127.0.0.1:0}" >"$scratch/output" 2>"$scratch/log" &
gateway=$!
trap 'kill "$gateway" 2>/dev/null && wait "$gateway" || true; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

if ! read -r _ _ url <"$scratch/output"; then
    cat "$scratch/log" >&2
    exit 1
fi
UMAVEZ_URL=$url "$@" || {
    status=$?
    grep -E ' (WARN|ERROR) |panicked' "$scratch/log" | tail -n 20 >&2
    exit "$status"
}
