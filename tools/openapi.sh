#!/bin/sh
# Generates the OpenAPI documents, then writes them to openapi/ or compares them with it.
set -eu
cd "$(dirname "$0")/.."

mode=${1:-}
case "$mode" in
    write | check) ;;
    *) echo "usage: $0 write|check" >&2 && exit 2 ;;
esac

# Generated aside, so that a failed build leaves the checked-in documents whole.
fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
# With the tests' features, so that nothing is compiled twice.
cargo build --locked --workspace --bins --tests
umavez=${CARGO_TARGET_DIR:-target}/debug/umavez
names=$("$umavez" documents)
for name in $names; do
    "$umavez" openapi "$name" >"$fresh/$name.json"
done

if [ "$mode" = write ]; then
    mkdir -p openapi
    cp "$fresh"/*.json openapi/
elif ! diff -ru openapi "$fresh"; then
    echo "openapi/ differs from the code. Run make openapi and commit the result." >&2
    exit 1
fi
