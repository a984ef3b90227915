#!/bin/sh
# Builds dist/umavez-VERSION-TARGET.tar.gz: the release binary, the README and the licences.
set -eu
cd "$(dirname "$0")/.."

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# cargo install finds the binary wherever the target directory is configured to be.
cargo install --locked --path crates/cli --root "$stage" --no-track
version=$("$stage/bin/umavez" --version)
name="umavez-${version##* }-$(rustc --print host-tuple)"

mkdir -p "$stage/$name" dist
cp "$stage/bin/umavez" README.md LICENSE-MIT LICENSE-APACHE "$stage/$name/"
tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
echo "dist/$name.tar.gz"
