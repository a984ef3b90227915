#!/bin/sh
# Builds a release binary, installs the tools that it is measured with, and runs bench/. Linux only.
set -eu
cd "$(dirname "$0")/.."

tools/install.sh wrk ip python3 venv npm
tools=target/bench
[ -x "$tools/venv/bin/localstripe" ] || {
    python3 -m venv "$tools/venv"
    "$tools/venv/bin/pip" install --quiet --disable-pip-version-check localstripe==1.15.10
}
[ -x "$tools/node_modules/.bin/stripe-stateful-mock" ] ||
    npm install --prefix "$tools" --silent --ignore-scripts @stoplight/prism-cli@5.14.2 stripe-stateful-mock@0.0.16

cargo build --locked --release --workspace --bins
exec python3 -m bench --binary "${CARGO_TARGET_DIR:-target}/release/umavez" "$@"
