#!/bin/sh
# Builds dist/umavez-VERSION-TARGET.tar.gz: the release binary, the manual, the OpenAPI documents
# and the licences. It prints the archive's path.
#
#   tools/dist.sh                   build the binary
#   tools/dist.sh BINARY [FOLDER]   pack one that is already built, into FOLDER
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

binary=${1:-$stage/bin/umavez}
out=${2:-$root/dist}
# cargo install finds the binary wherever the target directory is configured to be.
[ $# -gt 0 ] || cargo install --locked --path "$root/crates/cli" --root "$stage" --no-track
version=$("$binary" --version)
name="umavez-${version##* }-$(rustc --print host-tuple)"

mkdir -p "$stage/$name" "$out"
cp "$binary" "$stage/$name/umavez"
(cd "$root" && cp -R README.md docs openapi LICENSE-MIT LICENSE-APACHE "$stage/$name/")
tar -czf "$out/$name.tar.gz" -C "$stage" "$name"
echo "$out/$name.tar.gz"
