#!/bin/sh
# Builds dist/umavez-VERSION-TARGET.tar.gz and its checksum: the release binary, the manual, the OpenAPI
# documents and the licences. It prints the archive's path. The names are those that cargo-binstall
# and action.yml look for.
#
#   tools/dist.sh                   build the binary
#   tools/dist.sh BINARY [FOLDER]   pack one that is already built, into FOLDER
#
# CARGO_BUILD_TARGET names the target, such as x86_64-unknown-linux-musl. This machine must run it.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

binary=${1:-$stage/bin/umavez}
out=${2:-$root/dist}
# cargo install finds the binary wherever the target directory is configured to be.
[ $# -gt 0 ] || cargo install --locked --path "$root/crates/cli" --root "$stage" --no-track
version=$("$binary" --version)
name="umavez-${version##* }-${CARGO_BUILD_TARGET:-$(rustc --print host-tuple)}"

mkdir -p "$stage/$name" "$out"
cp "$binary" "$stage/$name/umavez"
(cd "$root" && cp -R README*.md CHANGELOG.md docs openapi LICENSE-MIT LICENSE-APACHE "$stage/$name/")
tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
(cd "$out" && shasum --algorithm 256 "$name.tar.gz" >"$name.tar.gz.sha256")
echo "$out/$name.tar.gz"
