#!/bin/sh
# `make sdks`: runs the providers' own SDKs against a fresh gateway, with no network but loopback.
# Each folder of tools/contract/sdks is a suite, with test_*.py for pytest and *.test.mjs for Node.
# Name some to run only those:
#
#   tools/sdks.sh stripe
set -eu
cd "$(dirname "$0")/.."

if [ "${1:-}" != --inside ]; then
    # Stripe's Node SDK takes a host and a port, and no path.
    export PROFILE_LISTEN=stripe=127.0.0.1:0
    exec tools/without-network.sh tools/with-gateway.sh tools/sdks.sh --inside "$@"
fi
shift

suites=$(for name in "${@:-}"; do echo "tools/contract/sdks/$name"; done)
# shellcheck disable=SC2086 # Each word is a path.
{
    pytest --config-file tools/pyproject.toml --quiet --import-mode importlib $suites
    find $suites -name '*.test.mjs' -exec node --test --test-reporter=spec {} +
}
