#!/bin/sh
# Tests the console and the payer's pages in headless Chromium, and installs what that needs.
# CHROMIUM names another browser of that family.
#
#   tools/browser-tests.sh
#   tools/browser-tests.sh --screenshots DIRECTORY    saves a picture of every page instead
set -eu
screenshots=
if [ "${1:-}" = --screenshots ]; then
    mkdir -p "${2:?give the directory for the screenshots}"
    screenshots=$(cd "$2" && pwd)
fi
cd "$(dirname "$0")/.."

tools/install.sh postgres npm curl
[ -n "${CHROMIUM:-}" ] || tools/install.sh chromium
npm ci --silent --prefix tests/browser
SQLX_OFFLINE=true cargo build --locked --workspace --bins --tests
PATH="${CARGO_TARGET_DIR:-$PWD/target}/debug:$PATH"

[ -z "$screenshots" ] || exec node tests/browser/screenshots.js "$screenshots"

node --test --test-concurrency=1 --test-reporter=spec tests/browser/*.test.js
